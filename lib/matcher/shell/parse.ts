/** The only file that knows the shell parser. It walks a line and lists what would run. */
import * as bash from "unbash";
import { LIMITS } from "../limits.ts";
import type { Span } from "../stream/view.ts";
import { Command, type Word } from "./command.ts";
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

/** Bounds what variables, braces and `cd` can grow to. */
const LONGEST_EXPANSION = 4096;
const MOST_BRACE_WORDS = 64;

/** The source being walked: the line itself, or a script found inside it. */
interface Frame {
  /** Where that source starts in the line, when it stands there byte for byte. */
  readonly offset: number | undefined;
  readonly container: Span;
  readonly quoting: string;
  readonly depth: number;
  /** Shared by the commands of one shell process. */
  readonly process: { directory: string };
}

/** Text that a shell may be given to run. `offset` is set when it stands in the line byte for byte. */
interface Source extends Word {
  readonly offset?: number;
  readonly innerQuote?: string;
}

class TooComplex extends Error {}

const subshell = (frame: Frame): Frame => ({ ...frame, process: { ...frame.process } });

function heredocText({ body }: bash.HereDoc): string {
  return body.parts?.map((part) => part.type === "Literal" ? part.value : part.text).join("") ?? body.text;
}

/** What a command prints, for the few whose output is known without running them. */
function knownOutput(node: bash.SyntaxNode | undefined): string | undefined {
  if (node?.type !== "Command") return undefined;
  const operands = node.args.map((arg) => arg.type === "Word" ? arg.value : arg.text);
  while (operands[0]?.startsWith("-")) operands.shift();
  switch (node.name?.value) {
    case "echo":
      return operands.join(" ").replaceAll("\\n", "\n");
    case "printf":
      return operands.join("\n").replaceAll("\\n", "\n");
    case "which":
      return operands[0];
    case "cat": {
      const heredoc = node.redirects.findLast((redirect) => redirect.type === "HereDoc");
      return heredoc && heredocText(heredoc);
    }
  }
}

function expandBraces(value: string): string[] {
  const braces = /\{([^{},]*,[^{}]*)\}/.exec(value);
  if (!braces) return [value];
  const heads = braces[1].split(",").map((choice) => value.slice(0, braces.index) + choice);
  const tails = expandBraces(value.slice(braces.index + braces[0].length));
  return heads.flatMap((head) => tails.map((tail) => head + tail)).slice(0, MOST_BRACE_WORDS);
}

class Walker implements ParsedLine {
  readonly commands: Command[] = [];
  readonly redirects: Redirect[] = [];
  fault: string | undefined;
  readonly #wrappers: readonly string[];
  readonly #variables = new Map<string, string>();
  /** Nested scripts are parsed again at each level, so the total is capped. */
  #budget: number;

  constructor(line: string, wrappers: readonly string[]) {
    this.#wrappers = wrappers;
    this.#budget = 6 * line.length + 100_000;
    const container = { start: 0, end: line.length };
    try {
      this.#visit(bash.parse(line), { offset: 0, container, quoting: "", depth: 0, process: { directory: "" } });
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      this.fault = "it is nested too deeply";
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

  #redirect({ operator, target }: bash.Redirect, frame: Frame): void {
    if (!target || (operator.endsWith("&") && /^\d*-?$/.test(target.value))) return;
    const shared = { word: this.#word(target, frame), directory: frame.process.directory };
    if (operator.includes("<")) this.redirects.push({ ...shared, writes: false });
    if (operator.includes(">")) this.redirects.push({ ...shared, writes: true });
  }

  #simpleCommand(node: bash.Command, frame: Frame, upstream?: bash.SyntaxNode): void {
    bash.forEachChild(node, (child) => this.#visit(child, frame));
    const words = node.name ? [node.name, ...node.args].flatMap((arg) => this.#fields(arg, frame)) : [];
    for (const part of node.name ? node.args : node.prefix) {
      if (part.type !== "Assignment" || part.value.type !== "Word") continue;
      const value = this.#valueOf(part.value);
      if (part.append || value.length > LONGEST_EXPANSION) this.#variables.delete(part.name);
      else this.#variables.set(part.name, value);
    }
    this.#run(words, frame, this.#stdin(node, frame, upstream));
  }

  #run(words: readonly Source[], frame: Frame, stdin: Source | undefined): void {
    if (words.length === 0) return;
    this.#spend(words.length, frame.depth);
    const command = new Command(words, frame.process.directory, stdin);
    this.commands.push(command);
    if (command.program === "cd" || command.program === "pushd") changeDirectory(frame, command);

    for (const inner of unwrap(command, this.#wrappers)) {
      const deeper = { ...(command.program === "eval" ? frame : subshell(frame)), depth: frame.depth + 1 };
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
      if (word.value !== node.value) values = word.value.split(/\s+/).filter(Boolean);
    } else if (word.value.length <= LONGEST_EXPANSION && node.text.includes("{")) {
      if (node.parts?.some((part) => part.type === "BraceExpansion")) values = expandBraces(word.value);
    }
    return values.length === 1 && values[0] === word.value
      ? [word]
      : values.map((value) => ({ ...word, value, quoting: undefined }));
  }

  #word(node: bash.Word, frame: Frame): Source {
    const { text } = node;
    const value = this.#valueOf(node);
    const span = spanIn(frame, node);
    const isQuotedWhole = /^['"]/.test(text) && text.slice(1, -1) === value;
    return {
      value,
      span,
      quoting: frame.offset === undefined ? undefined : frame.quoting,
      isGlob: /[*?[]/.test(text) && node.parts?.some((part) => part.type === "Glob"),
      offset: isQuotedWhole ? span.start + 1 : undefined,
      innerQuote: isQuotedWhole ? text[0] : undefined,
    };
  }

  #valueOf(word: bash.Word): string {
    const known = (part: bash.WordPart): string => {
      if (part.type === "DoubleQuoted") return part.parts.map(known).join("");
      if (part.type === "CommandExpansion" && part.script?.commands.length === 1) {
        return knownOutput(part.script.commands[0].command) ?? part.text;
      }
      const isVariable = part.type === "SimpleExpansion" || part.type === "ParameterExpansion";
      const value = isVariable ? this.#variables.get(part.text.replace(/^\$\{?|\}$/g, "")) : undefined;
      if (value !== undefined) this.#spend(value.length, 0);
      return value ?? ("value" in part ? part.value : part.text);
    };
    return /[$`]/.test(word.text) && word.parts ? word.parts.map(known).join("") : word.value;
  }
}

function spanIn(frame: Frame, node: { pos: number; end: number }): Span {
  return frame.offset === undefined
    ? frame.container
    : { start: frame.offset + node.pos, end: frame.offset + node.end };
}

function changeDirectory({ process }: Frame, cd: Command): void {
  const target = cd.arguments.operands[0]?.word.value ?? "~";
  const next = /^[/~$]/.test(target) || !process.directory ? target : `${process.directory}/${target}`;
  process.directory = target === "-" || next.length > LONGEST_EXPANSION ? "" : next;
}

export function parseLine(line: string, wrappers: readonly string[]): ParsedLine {
  return new Walker(line, wrappers);
}
