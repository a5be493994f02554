/** Parses a shell line and walks its syntax tree, to list the commands that would run. */
import * as bash from "unbash";
import { LIMITS } from "../../base/limits.ts";
import { Command, type FileWord, type Passed, type Word } from "./command.ts";
import { type Visit, walkChain, walkFor, walkIf, walkSequence } from "./control_flow.ts";
import {
  fieldsOf,
  inputOf,
  type SourceOrigin,
  type SourceWord,
  spanIn,
  valueOf,
  wordOf,
} from "./expansion.ts";
import { foundBy } from "./find.ts";
import { EMPTY_FRAME, type Frame, inSubshell, type Outcome, surroundingsOf } from "./frame.ts";
import { outputOf } from "./output.ts";
import { asBash, canonicalWords } from "./powershell.ts";
import { type Redirect, takesOutput, targetFile, textWritten } from "./redirects.ts";
import { eitherOf, ShellState } from "./state.ts";
import { finishesWithin } from "./time_limit.ts";
import { type Inner, unwrap } from "./wrappers.ts";

export interface ParsedLine {
  readonly commands: readonly Command[];
  readonly redirects: readonly Redirect[];
  /** The commands that have succeeded if the line has. */
  readonly passed: Passed;
  /** Why the lists may be incomplete. */
  readonly fault: string | undefined;
}

/**
 * The parser is slow on thousands of open brackets, and its steps cannot be counted. So a line that
 * is longer than this has a time limit.
 */
const LONGEST_UNTIMED_LINE = 2048;
const TIME_LIMIT_MS = 800;
const TOO_COMPLEX = "it is too long or nested too deeply";

/** Wrappers that start no process, so that a `cd` inside them lasts. */
const IN_SAME_SHELL = ["eval", "builtin", "command"];
/** Such a word means the same to a second shell. */
const PLAIN_WORD = /^[\w./:@+-]+$/;

export const RARELY_FAILING: ReadonlySet<string> = new Set(
  "cd pushd popd mkdir export set echo printf true :".split(" "),
);

interface ShellFunction {
  readonly body: bash.SyntaxNode;
  readonly origin: SourceOrigin;
  /** True while the body is being walked, which keeps recursion out. */
  isRunning: boolean;
  wasCalled: boolean;
}

type Substitution = bash.SyntaxNode & { script: bash.ParsedScript | undefined };

class TooComplex extends Error {}

class Walker implements ParsedLine {
  readonly commands: Command[] = [];
  readonly redirects: Redirect[] = [];
  passed: Passed;
  fault: string | undefined;
  readonly #line: string;
  readonly #wrappers: readonly string[];
  readonly #functions = new Map<string, ShellFunction>();
  /** The work that is left. Nested scripts are parsed again at each level, so it is capped. */
  #budget: number;

  constructor(line: string, wrappers: readonly string[]) {
    this.#line = line;
    this.#wrappers = wrappers;
    this.#budget = 16 * line.length + 1_000_000;
  }

  walk(isPowerShell: boolean, directory: string): void {
    const frame: Frame = {
      offset: 0,
      container: { start: 0, end: this.#line.length },
      quoting: "",
      state: ShellState.startingIn(directory),
      printed: new Map(),
      spend: (work) => this.#spend(work),
      depth: 0,
      rounds: 1,
      isPowerShell,
      ...EMPTY_FRAME,
    };
    try {
      this.passed = this.#walkSource(this.#line, frame).passed;
      this.#walkUncalledFunctions(frame);
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      this.fault = TOO_COMPLEX;
    }
  }

  #spend(work: number, depth = 0): void {
    this.#budget -= work;
    if (this.#budget < 0 || depth > LIMITS.nesting) throw new TooComplex();
  }

  #walkSource(source: string, frame: Frame): Outcome {
    const script = bash.parse(frame.isPowerShell ? asBash(source) : source);
    return this.#visit(script, frame);
  }

  /** A function that is named a second time may be called in a way that cannot be followed. */
  #walkUncalledFunctions(frame: Frame): void {
    for (const [name, definition] of this.#functions) {
      this.#spend(this.#line.length / 16);
      if (definition.wasCalled) continue;
      const isNamedAgain = this.#line.indexOf(name) !== this.#line.lastIndexOf(name);
      if (isNamedAgain) this.#callFunction(definition, frame);
    }
  }

  readonly #visit: Visit = (node, frame) => {
    switch (node.type) {
      case "Script":
        this.fault ??= node.errors?.[0]?.message;
        return walkSequence(node.commands, frame, this.#visit);
      case "CompoundList":
        return walkSequence(node.commands, frame, this.#visit);
      case "BraceGroup":
        return this.#visit(node.body, frame);
      case "Subshell":
        return { ...this.#visit(node.body, inSubshell(frame)), exits: undefined };
      case "AndOr":
        return walkChain(node, frame, this.#visit);
      case "Pipeline":
        return this.#walkPipeline(node, frame);
      case "Command":
        return this.#walkSimpleCommand(node, frame);
      case "Redirected":
        for (const redirect of node.redirects) this.#visit(redirect, frame);
        return this.#redirected(node.redirects, frame, (inner) => this.#visit(node.command, inner));
      case "If":
        walkIf(node, frame, this.#visit);
        break;
      case "For":
        walkFor(node, frame, this.#visit);
        break;
      case "Function":
        this.#functions.set(node.name.value, {
          body: node.body,
          origin: frame,
          isRunning: false,
          wasCalled: false,
        });
        break;
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution":
        this.#walkSubstitution(node, frame);
        break;
      default: {
        // The body of a loop or a case may not run, so a `cd` in it may not happen.
        const before = frame.state.directories;
        this.#visitChildren(node, frame);
        frame.state.directories = eitherOf(frame.state.directories, before);
      }
    }
    return { passed: frame.passed };
  };

  #visitChildren(node: bash.SyntaxNode, frame: Frame): void {
    // A callback that returned a value would end the loop.
    bash.forEachChild(node, (child) => {
      this.#visit(child, frame);
    });
  }

  #walkPipeline({ commands: stages, prefixes }: bash.Pipeline, frame: Frame): Outcome {
    const outcome = stages.length === 1
      ? this.#visit(stages[0], frame)
      : this.#walkStages(stages, frame);
    const isNegated = prefixes.some(({ type }) => type === "Negation");
    return isNegated ? { passed: frame.passed } : outcome;
  }

  #walkStages(stages: readonly bash.SyntaxNode[], frame: Frame): Outcome {
    const order = frame.order ?? this.commands.length;
    // All stages share this list, and each one's pipe says where its own readers begin.
    const readers: Command[] = [];
    let previous: Outcome = { passed: frame.passed, output: frame.stdin, listed: frame.listed };
    for (const [index, stage] of stages.entries()) {
      const firstOfStage = this.commands.length;
      const pipe = { readers, from: 0, outer: frame.pipe };
      previous = this.#visit(stage, {
        ...inSubshell(frame),
        order,
        passed: frame.state.hasPipefail ? previous.passed : frame.passed,
        stdin: previous.output,
        listed: previous.listed,
        pipe: index < stages.length - 1 ? pipe : frame.pipe,
      });
      for (const command of this.commands.slice(firstOfStage)) readers.push(command);
      pipe.from = readers.length;
    }
    return { ...previous, exits: undefined };
  }

  #walkSubstitution(node: Substitution, frame: Frame): void {
    if (!node.script) return;
    const depth = frame.depth + 1;
    this.#spend(0, depth);
    // Positions inside escaped backticks index the unescaped text, and not the line.
    const hasOwnSource = node.script.source !== undefined;
    const { output } = this.#visit(node.script, {
      ...inSubshell(frame),
      depth,
      pipe: { readers: frame.capturers ?? [], from: 0 },
      capturers: undefined,
      stdin: undefined,
      offset: hasOwnSource ? undefined : frame.offset,
      container: hasOwnSource ? spanIn(frame, node) : frame.container,
    });
    if (node.type === "CommandExpansion") frame.printed.set(node, output?.value.trimEnd());
  }

  /** Calls `walk` with the input and output that the redirects give, and lists their files. */
  #redirected(
    redirects: readonly bash.Redirection[],
    frame: Frame,
    walk: (frame: Frame) => Outcome,
  ): Outcome {
    if (redirects.length === 0) return walk(frame);
    const { directories } = frame.state;
    const firstInside = this.commands.length;
    const heredoc = redirects.findLast((redirect) => redirect.type !== "Redirect");
    const isOutputTaken = redirects.some(takesOutput);
    const outcome = walk({
      ...frame,
      stdin: heredoc ? inputOf(heredoc, frame) : frame.stdin,
      pipe: isOutputTaken ? undefined : frame.pipe,
    });

    const inside = this.commands.slice(firstInside);
    const command = inside.findLast(({ around }) => !around.isBehindRunner);
    const order = command?.around.order ?? frame.order ?? firstInside;
    for (const redirect of redirects) {
      if (redirect.type !== "Redirect") continue;
      const target = targetFile(redirect);
      if (!target) continue;
      const opened = { word: wordOf(target, frame), directories, order, command };
      this.#spend(directories.join().length);
      if (redirect.operator.includes("<")) this.redirects.push({ ...opened, writes: false });
      if (redirect.operator.includes(">")) {
        const appends = redirect.operator.endsWith(">>");
        const text = textWritten(redirect, command, outcome.output);
        this.redirects.push({ ...opened, writes: true, appends, text });
      }
    }
    return isOutputTaken ? { ...outcome, output: undefined, listed: undefined } : outcome;
  }

  #walkSimpleCommand(node: bash.Command, frame: Frame): Outcome {
    // Substitutions run first. The command that takes their output joins this list below.
    const capturers: Command[] = [];
    this.#visitChildren(node, { ...frame, capturers });

    const written = node.name ? [node.name, ...node.args] : [];
    const words: SourceWord[] = [];
    for (const argument of written) {
      for (const word of fieldsOf(argument, frame)) words.push(word);
    }
    const variables = [...frame.variables ?? [], ...applyAssignments(node, frame)];
    const ownFrame = variables.length > 0 ? { ...frame, variables } : frame;
    const index = this.commands.length;
    const outcome = this.#redirected(node.redirects, ownFrame, (inner) => this.#run(words, inner));
    if (index < this.commands.length) capturers.push(this.commands[index]);
    return outcome;
  }

  /** Lists the command with these words, and then what it runs in turn. */
  #run(
    written: readonly SourceWord[],
    frame: Frame,
    order = frame.order ?? this.commands.length,
  ): Outcome {
    if (written.length === 0) return { passed: frame.passed, rarelyFails: true };
    const words = frame.isPowerShell ? canonicalWords(written) : written;
    // Any word may have to be resolved against each directory.
    this.#spend(words.length * (1 + frame.state.directories.join().length), frame.depth);
    const command = new Command(words, surroundingsOf(frame, order));
    this.commands.push(command);

    const { program } = command;
    frame.state.apply(command);
    if (program === "shift") frame.parameters?.splice(0, Number(words[1]?.value ?? 1));

    let inside: Outcome | undefined;
    const definition = this.#functions.get(words[0].value);
    if (definition && !definition.isRunning) {
      command.handsOn = "always";
      const parameters = words.slice(1);
      inside = this.#callFunction(definition, { ...frame, wrapper: command, parameters });
    } else {
      inside = this.#walkWrapped(command, frame);
    }

    const exitsWithFailure = (program === "exit" || program === "return") &&
      words[1]?.value !== "0";
    return {
      passed: { command, before: inside?.passed ?? frame.passed },
      output: outputOf(command) ?? inside?.output,
      listed: namesListedBy(command, frame),
      rarelyFails: RARELY_FAILING.has(program),
      exits: exitsWithFailure ? "always" : undefined,
    };
  }

  #callFunction(definition: ShellFunction, frame: Frame): Outcome {
    const { body, origin: { offset, container, quoting } } = definition;
    this.#spend(body.end - body.pos, frame.depth);
    definition.wasCalled = true;
    definition.isRunning = true;
    const depth = frame.depth + 1;
    const outcome = this.#visit(body, { ...frame, offset, container, quoting, depth });
    definition.isRunning = false;
    return outcome;
  }

  /** Walks what a command such as `sudo` runs. Undefined when its status tells of nothing else. */
  #walkWrapped(command: Command, frame: Frame): Outcome | undefined {
    const input = command.program === "xargs" ? frame.listed ?? namesIn(frame.stdin) : [];
    let last: Outcome | undefined;
    for (const inner of unwrap(command, this.#wrappers, input)) {
      const countBefore = this.commands.length;
      const passed = last?.passed ?? frame.passed;
      const outcome = this.#walkInner(inner, command, { ...frame, passed });
      if (!inner.isDetached) last = outcome;
      if (!inner.isExtra && this.commands.length > countBefore) {
        command.handsOn = inner.isBehindRunner ? "as a runner" : "always";
      }
    }
    return last;
  }

  #walkInner(inner: Inner, wrapper: Command, outer: Frame): Outcome {
    const frame = frameInside(inner, wrapper, outer);
    let words: readonly SourceWord[] = inner.words;
    if (inner.kind === "stdin") words = outer.stdin ? [outer.stdin] : [];
    // A script of plain words is not parsed again, so that they keep their places in the line.
    const isPlain = inner.kind === "script" && words.every(({ value }) => PLAIN_WORD.test(value));
    if (inner.kind === "command" || isPlain || words.length === 0) {
      return this.#run(words, frame, wrapper.around.order);
    }

    if (frame.state !== outer.state) frame.state.startShell(wrapper);
    const source = words.map(({ value }) => value).join(" ");
    this.#spend(source.length, frame.depth);
    const [first] = words;
    const isVerbatim = words.length === 1 && first.quoting !== undefined;
    return this.#walkSource(source, {
      ...frame,
      offset: isVerbatim ? first.offset : undefined,
      container: { start: first.span.start, end: words.at(-1)!.span.end },
      quoting: frame.quoting + (first.innerQuote ?? ""),
      parameters: inner.parameters ? [...inner.parameters] : frame.parameters,
    });
  }
}

/** Sets the shell's variables, and returns the `NAME=value` prefixes that only the command gets. */
function applyAssignments(node: bash.Command, frame: Frame): string[] {
  const prefixes: string[] = [];
  for (const part of [...node.prefix, ...node.args]) {
    if (part.type !== "Assignment") continue;
    let value: string | undefined;
    if (part.value.type === "Word" && !part.append) value = valueOf(part.value, frame);
    const isPrefix = node.name && part.pos < node.name.pos;
    if (isPrefix) prefixes.push(value === undefined ? part.text : `${part.name}=${value}`);
    else frame.state.set(part.name, value);
  }
  return prefixes;
}

function frameInside(inner: Inner, wrapper: Command, outer: Frame): Frame {
  const isCommand = inner.kind === "command";
  const fed = inner.fed ?? outer.fed;
  const isInputUsedUp = inner.kind === "stdin" || wrapper.program === "xargs";
  const shell = IN_SAME_SHELL.includes(wrapper.program) ? outer : inSubshell(outer);
  return {
    ...shell,
    depth: outer.depth + 1,
    wrapper,
    variables: [...outer.variables ?? [], ...inner.variables ?? []],
    isBehindRunner: outer.isBehindRunner || inner.isBehindRunner,
    isScriptFile: inner.isScriptFile,
    isPowerShell: inner.isPowerShell ?? (outer.isPowerShell && isCommand),
    // Files reach the commands of a script only through a placeholder such as `{}`.
    fed: isCommand || fed?.placeholder ? fed : undefined,
    stdin: isInputUsedUp ? undefined : outer.stdin,
  };
}

function namesListedBy(command: Command, frame: Frame): readonly FileWord[] | undefined {
  if (command.program === "find") return foundBy(command);
  return command.program === "sort" ? frame.listed : undefined;
}

function namesIn(text: Word | undefined): FileWord[] {
  const names = text?.value.split(/\s+/).filter(Boolean) ?? [];
  return names.map((value) => ({ value, isGlob: /[*?[]/.test(value) }));
}

export function parseLine(
  line: string,
  wrappers: readonly string[],
  isPowerShell = false,
  directory = "",
): ParsedLine {
  // On a busy machine the walk may be started again, so each try has a walker of its own.
  let walker!: Walker;
  const walk = (): void => {
    walker = new Walker(line, wrappers);
    walker.walk(isPowerShell, directory);
  };
  if (line.length <= LONGEST_UNTIMED_LINE) walk();
  else if (!finishesWithin(TIME_LIMIT_MS, walk)) walker.fault = TOO_COMPLEX;
  return walker;
}
