import type { Pattern } from "./regex/pattern.ts";
import type { SafeRegex } from "./regex/safe_regex.ts";
import type { ViewKind } from "./stream/view.ts";

export const BUILTINS = [
  "always",
  "git_dirty",
  "git_untracked",
  "git_uncommitted",
  "has_edits",
  "has_read",
  "not_question_ending",
  "edited_since",
] as const;

export type Builtin = typeof BUILTINS[number];
export type ReplyField = "text" | "thinking";
/** `main` is `command` for a shell tool and `path` for any other. */
export type CallField = "main" | "command" | "path" | "text" | "glob" | "result" | `input.${string}`;

export interface RunsQuery {
  /** The program, its subcommands and any flags that it must have. */
  readonly words: readonly string[];
  readonly with: readonly string[];
  readonly without: readonly string[];
  readonly operand?: Pattern;
}

export interface Glob {
  readonly source: string;
  /** Filled in at first use, so that the glob library loads only once a tool is called. */
  compiled?: { readonly base: string; readonly rest: string; readonly regex: SafeRegex | undefined };
  isSimple?: boolean;
}

interface Negatable {
  readonly negate: boolean;
}

export interface ReplyPattern extends Negatable {
  readonly kind: "reply";
  readonly field: ReplyField;
  readonly pattern: Pattern;
  readonly view: ViewKind;
}

export interface CallPattern extends Negatable {
  readonly kind: "pattern";
  readonly field: CallField;
  readonly pattern: Pattern;
  readonly skipCommitMessage: boolean;
}

export interface RunsCondition extends Negatable {
  readonly kind: "runs";
  readonly query: RunsQuery;
}

export interface FileCondition extends Negatable {
  readonly kind: "writes" | "reads";
  readonly globs: readonly Glob[];
}

export interface BuiltinCondition extends Negatable {
  readonly kind: "builtin";
  readonly name: Builtin;
  /** For `has_read`. */
  readonly pattern?: Pattern;
  /** For `edited_since`. */
  readonly query?: RunsQuery;
}

export type CallCondition = CallPattern | RunsCondition | FileCondition;
export type Condition = ReplyPattern | CallCondition | BuiltinCondition;

export interface Matchable {
  readonly conditions: readonly Condition[];
  readonly conditionLogic: "and" | "or";
}

/** A condition readied for one event. Parsing and file system access are done, so only regex work is left. */
export interface Probe {
  /** The search provably cannot run away. */
  readonly isQuick: boolean;
  /** What matched, before `negate`; false for no match; undefined when the facts cannot tell. */
  search(): string | false | undefined;
}

export function knownProbe(result: string | false | undefined): Probe {
  return { isQuick: true, search: () => result };
}

export function patternProbe(pattern: Pattern, texts: readonly string[]): Probe {
  return {
    isQuick: texts.reduce((length, text) => length + text.length, 0) <= pattern.quickLength,
    search(): string | false {
      for (const text of texts) {
        const match = pattern.find(text);
        if (match) return match[0];
      }
      return false;
    },
  };
}

export function isReplyPattern(condition: Condition): condition is ReplyPattern {
  return condition.kind === "reply";
}

/** The regexes that a rule's author wrote in this condition. */
export function patternsOf(condition: Condition): Pattern[] {
  const own = "pattern" in condition ? condition.pattern : undefined;
  const operand = "query" in condition ? condition.query?.operand : undefined;
  return [own, operand].filter((pattern) => pattern !== undefined);
}

function describeQuery(query: RunsQuery): string {
  return [
    query.words.join(" "),
    query.with.length > 0 && `with ${query.with.join(" or ")}`,
    query.without.length > 0 && `without ${query.without.join(" or ")}`,
    query.operand && `on an operand matching /${query.operand.source}/`,
  ].filter(Boolean).join(" ");
}

/** Every verdict describes the conditions of every rule. */
const descriptions = new WeakMap<Condition, string>();

/** The condition as a short phrase, such as `runs git push with -f`. */
export function describeCondition(condition: Condition): string {
  let description = descriptions.get(condition);
  if (description === undefined) descriptions.set(condition, description = describe(condition));
  return description;
}

function describe(condition: Condition): string {
  const phrase = (): string => {
    switch (condition.kind) {
      case "reply":
      case "pattern": {
        const field = condition.field === "main" ? "the command or path" : condition.field;
        return `${field} matches /${condition.pattern.source}/${condition.pattern.flags}`;
      }
      case "runs":
        return `runs ${describeQuery(condition.query)}`;
      case "builtin": {
        const argument = condition.query ? describeQuery(condition.query) : condition.pattern?.source;
        return argument ? `${condition.name} ${argument}` : condition.name;
      }
      default:
        return `${condition.kind} ${condition.globs.map(({ source }) => source).join(" or ")}`;
    }
  };
  return condition.negate ? `not (${phrase()})` : phrase();
}
