/** What one condition says about another. */
import { type Key, listed } from "../../language/key.ts";
import { patternFlags, subjectOf } from "../../language/keys/pattern.ts";
import type { RawCondition } from "../../language/raw.ts";
import type { Rule } from "../../language/rule.ts";
import { parseRegex } from "../../matcher/regex/syntax.ts";
import { branchesOf, fieldsHolding, isOnItem, type Part } from "./parts.ts";
import { rootOf } from "./rule.ts";

/** A condition in a form that is quick to compare. */
export type Claim =
  | { readonly op: "all" | "any"; readonly of: readonly Claim[] }
  | { readonly op: "not"; readonly of: Claim; readonly part: Part }
  | Fact;

/** One key, or the keys of one object that share a command and a file. */
interface Fact {
  readonly op: "fact";
  /** What it looks at. Only facts about one subject can imply each other. */
  readonly subject: string;
  /** What it asks for, beside `literal` and `commands`. To ask for more is to hold less often. */
  readonly demands: readonly string[];
  /** For a pattern that is plain text. */
  readonly literal?: { readonly text: string; readonly ignoresCase: boolean };
  /** For `runs`: the words of each, each followed by a space. */
  readonly commands?: readonly string[];
  readonly seesRunners?: boolean;
}

export interface Profile {
  readonly rule: Rule;
  readonly claim: Claim;
}

const REGEX_FIELDS = fieldsHolding("regex");

function literalOf(source: string, flags: string): Fact["literal"] {
  const { alternatives } = parseRegex(source, flags);
  const { elements } = alternatives[0];
  if (alternatives.length > 1 || flags.includes("y") || !elements.every((each) => each.type === "Character")) return;
  const text = elements.map(({ value }) => String.fromCodePoint(value)).join("");
  return flags.includes("i") ? { text: text.toLowerCase(), ignoresCase: true } : { text, ignoresCase: false };
}

function demandOf({ name, fields, takes = [] }: Key, raw: RawCondition): string {
  const own = [...Object.keys(fields), ...takes];
  const flags = own.some((field) => REGEX_FIELDS.includes(field)) ? raw.flags : undefined;
  // Operands are what follows the words of `runs`.
  return JSON.stringify([name, ...own.map((field) => raw[field]), flags, name === "operand" && raw.runs]);
}

function factOf(key: Key, { raw, setting }: Part, { scope = "prose", skipCommitMessage = false }: Rule["raw"]): Claim {
  if (key.name === "git_uncommitted") {
    return { op: "any", of: ["git_dirty", "git_untracked"].map((subject) => ({ op: "fact", subject, demands: [] })) };
  }
  if (key.name !== "pattern") {
    return { op: "fact", subject: key.name, demands: key.name.startsWith("git_") ? [] : [demandOf(key, raw)] };
  }
  const isReply = subjectOf(setting).subject === "reply";
  const field = raw.field ?? (isReply ? "text" : setting.action === "redact" ? "result" : "");
  const literal = raw.unprompted ? undefined : literalOf(raw.pattern!, patternFlags(raw, setting));
  const subject = ["pattern", field, isReply ? scope : skipCommitMessage].join();
  return { op: "fact", subject, literal, demands: literal ? [] : [demandOf(key, raw)] };
}

function itemFactOf(keys: readonly Key[], raw: RawCondition): Fact {
  const others = keys.filter(({ name }) => name !== "runs");
  const except = raw.except === undefined ? [] : [JSON.stringify([raw.except, raw.runs])];
  const runs = others.length < keys.length ? listed(raw.runs as string) : undefined;
  return {
    op: "fact",
    subject: "item",
    demands: [...others.map((key) => demandOf(key, raw)), ...except],
    commands: runs?.map((name) => `${name.trim().split(/\s+/).join(" ")} `),
    seesRunners: raw.runners === true,
  };
}

function claimOf(part: Part, rule: Rule["raw"]): Claim {
  const { raw, keys, children } = part;
  const { every, some } = branchesOf(part);
  const nested = (each: Part): Claim => claimOf(each, rule);
  const onItem = keys.filter(isOnItem);
  const of: Claim[] = [
    ...onItem.length > 0 ? [itemFactOf(onItem, raw)] : [],
    ...keys.filter((key) => !isOnItem(key) && key.name !== "always").map((key) => factOf(key, part, rule)),
    ...every.map(nested),
    ...some.map((group): Claim => ({ op: "any", of: group.map(nested) })),
    ...children.filter(({ via }) => via === "not").map((each): Claim => ({ op: "not", of: nested(each), part: each })),
  ];
  const whole: Claim = of.length === 1 ? of[0] : { op: "all", of: of.flatMap(conjunctsOf) };
  return raw.negate ? { op: "not", of: whole, part } : whole;
}

export const conjunctsOf = (claim: Claim): readonly Claim[] => claim.op === "all" ? claim.of : [claim];

export const profileOf = (rule: Rule): Profile => ({ rule, claim: claimOf(rootOf(rule.raw), rule.raw) });

function isWithin(narrow: Fact, wide: Fact): boolean {
  if (narrow.subject !== wide.subject || (narrow.seesRunners && !wide.seesRunners)) return false;
  // A wrapper such as `sudo` is a command only to a rule that names it.
  const isNamed = (words: string): boolean => wide.commands!.some((start) => words.startsWith(start));
  if (wide.commands && !narrow.commands?.every(isNamed)) return false;
  if (!wide.demands.every((demand) => narrow.demands.includes(demand))) return false;
  if (!wide.literal || !narrow.literal) return !wide.literal;
  const { text, ignoresCase } = narrow.literal;
  if (wide.literal.ignoresCase) return text.toLowerCase().includes(wide.literal.text);
  return !ignoresCase && text.includes(wide.literal.text);
}

/** Whether `claim` is sure to hold where `given` does. It may miss a case, and never makes one up. */
export function implies(given: Claim, claim: Claim): boolean {
  // Each pair of parts is met by many ways through two deep trees.
  let stepsLeft = 10_000;
  const follows = (a: Claim, b: Claim): boolean => {
    if (stepsLeft-- <= 0) return false;
    if (b.op === "all") return b.of.every((each) => follows(a, each));
    if (a.op === "any") return a.of.every((each) => follows(each, b));
    if (a.op === "all" && a.of.some((each) => follows(each, b))) return true;
    if (b.op === "any") return b.of.some((each) => follows(a, each));
    if (a.op === "not" && b.op === "not") return follows(b.of, a.of);
    return a.op === "fact" && b.op === "fact" && isWithin(a, b);
  };
  return follows(given, claim);
}
