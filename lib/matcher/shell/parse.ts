/** The only file that knows the shell parser. It walks a line and lists what would run. */
import * as bash from "unbash";
import { LIMITS } from "../limits.ts";
import { finishesWithin } from "./time_limit.ts";
import type { Span } from "../stream/view.ts";
import { Command, type Word } from "./command.ts";
import { LONGEST_EXPANSION, ShellState } from "./state.ts";
import { unwrap } from "./wrappers.ts";

export interface Redirect {
  readonly word: Word;
  readonly writes: boolean;
  readonly directory: string;
}

export interface ParsedLine {
  readonly commands: readonly Command[];
  readonly redirects: readonly Redirect[];
  /** Why the lists may be incomplete. */
  readonly fault?: string;
}

const MOST_BRACE_WORDS = 64;
/** Loop bodies are walked once for each value, up to this many times for nested loops together. */
const MOST_LOOP_ROUNDS = 32;
/** The parser is slow on some deep nesting, so all but short and flat lines are read under a time limit. */
const TIMED = { length: 4096, brackets: 12, ms: 800 };
const ALWAYS_SET = ["HOME", "PWD"];
const IN_SAME_SHELL = ["eval", "builtin", "command"];
const TOO_COMPLEX = "it is too long or nested too deeply";

/** The source being walked: the line itself, or a script found inside it. */
interface Frame {
  /** Where that source starts in the line, when it stands there byte for byte. */
  readonly offset: number | undefined;
  readonly container: Span;
  readonly quoting: string;
  readonly depth: number;
  /** How many times enclosing loops walk this source. */
  readonly rounds: number;
  readonly state: ShellState;
}

/** Text that a shell may be given to run. `offset` is set when it stands in the line byte for byte. */
interface Source extends Word {
  readonly offset?: number;
  readonly innerQuote?: string;
}

class TooComplex extends Error {}

const subshell = (frame: Frame): Frame => ({ ...frame, state: new ShellState(frame.state) });

function heredocText({ body }: bash.HereDoc): string {
  return body.parts?.map((part) => part.type === "Literal" ? part.value : part.text).join("") ?? body.text;
}

/** Values left over by the format each get a line, which is what the usual `printf '%s\n'` does with them. */
function printed([format = "", ...values]: readonly string[]): string {
  let used = 0;
  return format.replace(/%[sbd]/g, () => values[used++] ?? "") + values.slice(used).join("\n");
}

/** What a command prints, for the few whose output is known without running them. */
function knownOutput(node: bash.SyntaxNode | undefined): string | undefined {
  if (node?.type !== "Command") return undefined;
  const values = node.args.map((arg) => arg.type === "Word" ? arg.value : arg.text);
  switch (node.name?.value) {
    case "echo":
      return values.slice(/^-[neE]+$/.test(values[0]) ? 1 : 0).join(" ").replaceAll("\\n", "\n");
    case "printf":
      return printed(values.slice(values[0] === "--" ? 1 : 0)).replaceAll("\\n", "\n");
    case "which":
      return values.at(-1);
    case "command":
      return values[0] === "-v" ? values[1] : undefined;
    case "cat": {
      const heredoc = node.redirects.findLast((redirect) => redirect.type === "HereDoc");
      return heredoc && heredocText(heredoc);
    }
  }
}

function expandBraces(value: string): string[] {
  const words = [value];
  for (let at = 0; at < words.length && words.length < MOST_BRACE_WORDS;) {
    const word = words[at];
    const braces = /\{([^{},]*,[^{}]*)\}/.exec(word);
    if (!braces) at++;
    else {
      const tail = word.slice(braces.index + braces[0].length);
      words.splice(at, 1, ...braces[1].split(",").map((choice) => word.slice(0, braces.index) + choice + tail));
    }
  }
  return [...new Set(words)];
}

class Walker implements ParsedLine {
  readonly commands: Command[] = [];
  readonly redirects: Redirect[] = [];
  fault: string | undefined;
  readonly #wrappers: readonly string[];
  /** Nested scripts are parsed again at each level, so the total is capped. */
  #budget: number;

  constructor(line: string, wrappers: readonly string[]) {
    this.#wrappers = wrappers;
    this.#budget = 16 * line.length + 1_000_000;
  }

  walk(line: string): void {
    const container = { start: 0, end: line.length };
    try {
      this.#visit(bash.parse(line), {
        offset: 0,
        container,
        quoting: "",
        depth: 0,
        rounds: 1,
        state: new ShellState(),
      });
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      this.fault = TOO_COMPLEX;
    }
  }

  #spend(work: number, depth: number): void {
    if ((this.#budget -= work) < 0 || depth > LIMITS.nesting) throw new TooComplex();
  }

  #visit(node: bash.SyntaxNode, frame: Frame): void {
    switch (node.type) {
      case "Script":
        this.fault ??= node.errors?.[0]?.message;
        break;
      case "Command":
        return this.#simpleCommand(node, frame);
      case "Pipeline":
        return node.commands.forEach((stage, index) => {
          const own = node.commands.length > 1 ? subshell(frame) : frame;
          if (stage.type === "Command") this.#simpleCommand(stage, own, node.commands[index - 1]);
          else this.#visit(stage, own);
        });
      case "For":
        return this.#loop(node, frame);
      case "Subshell":
        frame = subshell(frame);
        break;
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution":
        frame = { ...subshell(frame), depth: frame.depth + 1 };
        this.#spend(0, frame.depth);
        // Positions inside escaped backticks index the unescaped text.
        if (node.script?.source !== undefined) frame = { ...frame, offset: undefined, container: spanIn(frame, node) };
        break;
      case "Redirect":
        this.#redirect(node, frame);
    }
    bash.forEachChild(node, (child) => this.#visit(child, frame));
  }

  #loop({ name, wordlist = [], body }: bash.For, frame: Frame): void {
    for (const word of wordlist) this.#visit(word, frame);
    const values = wordlist.flatMap((word) => this.#fields(word, frame)).map(({ value }) => value);
    const rounds = frame.rounds * values.length;
    const isFollowed = rounds > 0 && rounds <= MOST_LOOP_ROUNDS;
    for (const value of isFollowed ? values : [undefined]) {
      frame.state.set(name.value, value);
      this.#visit(body, isFollowed ? { ...frame, rounds } : frame);
    }
  }

  #redirect({ operator, target }: bash.Redirect, frame: Frame): void {
    if (!target || (operator.endsWith("&") && /^\d*-?$/.test(target.value))) return;
    const shared = { word: this.#word(target, frame), directory: frame.state.directory };
    this.#spend(shared.directory.length, 0);
    if (operator.includes("<")) this.redirects.push({ ...shared, writes: false });
    if (operator.includes(">")) this.redirects.push({ ...shared, writes: true });
  }

  #simpleCommand(node: bash.Command, frame: Frame, upstream?: bash.SyntaxNode): void {
    bash.forEachChild(node, (child) => this.#visit(child, frame));
    const words = node.name ? [node.name, ...node.args].flatMap((arg) => this.#fields(arg, frame)) : [];
    for (const part of node.name ? node.args : node.prefix) {
      if (part.type !== "Assignment") continue;
      frame.state.set(
        part.name,
        part.value.type !== "Word" || part.append ? undefined : this.#valueOf(part.value, frame),
      );
    }
    this.#run(words, frame, this.#stdin(node, frame, upstream));
  }

  #run(words: readonly Source[], frame: Frame, stdin: Source | undefined): void {
    if (words.length === 0) return;
    const { directory } = frame.state;
    // Any word may have to be resolved against the directory.
    this.#spend(words.length * (1 + directory.length), frame.depth);
    const command = new Command(words, directory, stdin);
    this.commands.push(command);
    frame.state.apply(command);

    for (const inner of unwrap(command, this.#wrappers)) {
      const deeper = { ...(IN_SAME_SHELL.includes(command.program) ? frame : subshell(frame)), depth: frame.depth + 1 };
      if (inner.kind === "command") this.#run(inner.words, deeper, stdin);
      else if (inner.kind === "stdin") this.#script(stdin ? [stdin] : [], deeper);
      // Plain words mean the same to a second shell, and this way they keep their places.
      else if (inner.words.every(({ value }) => /^[\w./:@+-]+$/.test(value))) this.#run(inner.words, deeper, stdin);
      else this.#script(inner.words, deeper);
    }
  }

  #script(words: readonly Source[], frame: Frame): void {
    if (words.length === 0) return;
    const source = words.map(({ value }) => value).join(" ");
    this.#spend(source.length, frame.depth);
    const [first] = words;
    this.#visit(bash.parse(source), {
      ...frame,
      offset: words.length === 1 && first.quoting !== undefined ? first.offset : undefined,
      container: { start: first.span.start, end: words.at(-1)!.span.end },
      quoting: frame.quoting + (first.innerQuote ?? ""),
    });
  }

  #stdin(node: bash.Command, frame: Frame, upstream?: bash.SyntaxNode): Source | undefined {
    const feed = node.redirects.findLast((redirect) => redirect.type !== "Redirect");
    if (feed?.type === "HereString") return feed.target && this.#word(feed.target, frame);
    if (feed) {
      const value = heredocText(feed);
      const span = spanIn(frame, feed.body);
      const isVerbatim = frame.offset !== undefined && value === feed.body.text;
      return { value, span, quoting: isVerbatim ? frame.quoting : undefined, offset: span.start };
    }
    if (upstream?.type !== "Command") return undefined;
    if (upstream.name?.value === "cat") return this.#stdin(upstream, frame);
    const value = knownOutput(upstream);
    if (value === undefined || upstream.args.length === 0) return undefined;
    const span = spanIn(frame, { pos: upstream.args[0].pos, end: upstream.args.at(-1)!.end });
    return { value, span, quoting: undefined };
  }

  /** The words that one written word becomes. */
  #fields(node: bash.CommandArgument, frame: Frame): Source[] {
    if (node.type === "Assignment") return [{ value: node.text, span: spanIn(frame, node), quoting: undefined }];
    const word = this.#word(node, frame);
    let values = [word.value];
    if (node.text.startsWith("$") && node.parts?.length === 1 && /Expansion$/.test(node.parts[0].type)) {
      // The words of a substitution are not the words that it prints.
      if (word.value !== node.value && !/\$\(|`/.test(word.value)) values = word.value.split(/\s+/).filter(Boolean);
    } else if (word.value.length <= LONGEST_EXPANSION && node.text.includes("{")) {
      if (node.parts?.some((part) => part.type === "BraceExpansion")) values = expandBraces(word.value);
    }
    return values.length === 1 && values[0] === word.value
      ? [word]
      : values.map((value) => ({ ...word, value, quoting: undefined }));
  }

  #word(node: bash.Word, frame: Frame): Source {
    const { text } = node;
    const value = this.#valueOf(node, frame);
    const span = spanIn(frame, node);
    const isQuotedWhole = /^['"]/.test(text) && text.slice(1, -1) === value;
    return {
      value,
      span,
      quoting: frame.offset === undefined ? undefined : frame.quoting,
      // A loop variable stands for each file that its wildcard matches.
      isGlob: /[*?[]/.test(value) && (value !== node.value || node.parts?.some((part) => part.type === "Glob")),
      offset: isQuotedWhole ? span.start + 1 : undefined,
      innerQuote: isQuotedWhole ? text[0] : undefined,
    };
  }

  #valueOf(word: bash.Word, frame: Frame): string {
    const known = (part: bash.WordPart): string => {
      if (part.type === "DoubleQuoted") return part.parts.map(known).join("");
      if (part.type === "CommandExpansion" && part.script?.commands.length === 1) {
        return knownOutput(part.script.commands[0].command) ?? part.text;
      }
      const isVariable = part.type === "SimpleExpansion" || part.type === "ParameterExpansion";
      const value = isVariable ? this.#variable(part, frame) : undefined;
      if (value !== undefined) this.#spend(value.length, 0);
      return value ?? ("value" in part ? part.value : part.text);
    };
    return /[$`]/.test(word.text) && word.parts ? word.parts.map(known).join("") : word.value;
  }

  /** A variable that the line does not set takes its default, as in `${GIT:-git}`. */
  #variable(part: bash.SimpleExpansionPart | bash.ParameterExpansionPart, frame: Frame): string | undefined {
    if (part.type === "SimpleExpansion") return frame.state.get(part.text.slice(1));
    const { parameter, prefix, index, operation } = part;
    if (prefix || index) return undefined;
    const value = frame.state.get(parameter);
    if (!operation) return value;
    if (operation.type !== "Default" || operation.operator.endsWith("+")) return undefined;
    const hasDefault = !operation.operator.endsWith("?") && operation.operand.text !== "";
    return value ||
      (hasDefault && !ALWAYS_SET.includes(parameter) ? this.#valueOf(operation.operand, frame) : `\${${parameter}}`);
  }
}

function spanIn({ offset, container }: Frame, node: { pos: number; end: number }): Span {
  if (offset === undefined) return container;
  // In an unfinished construct, the parser's positions can pass the end of the text.
  return { start: Math.min(offset + node.pos, container.end), end: Math.min(offset + node.end, container.end) };
}

export function parseLine(line: string, wrappers: readonly string[]): ParsedLine {
  let walker!: Walker;
  const walk = (): void => (walker = new Walker(line, wrappers)).walk(line);
  const isTimed = line.length > TIMED.length || line.split(/[({[]/).length > TIMED.brackets;
  if (!isTimed) walk();
  else if (!finishesWithin(TIMED.ms, walk)) walker.fault = TOO_COMPLEX;
  return walker;
}
