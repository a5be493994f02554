/** What one condition says about another. */
import type { Rule } from "../../lifecycle/rule.ts";
import { type Condition, describeCondition, patternsOf } from "../../matcher/conditions.ts";
import type { Pattern } from "../../matcher/regex/pattern.ts";

/** A condition as if it were not negated, in a form that is quick to compare. */
export interface Claim {
  readonly negate: boolean;
  /** What it looks at. Only claims about one subject can imply each other. */
  readonly subject: string;
  readonly text: string;
  /** For a pattern that is plain text. */
  readonly literal?: { readonly text: string; readonly ignoresCase: boolean };
  /** For `runs`: its words, each followed by a space, and whether it asks for nothing more. */
  readonly command?: { readonly words: string; readonly isBare: boolean };
}

function literalOf({ tree: { alternatives }, flags }: Pattern): Claim["literal"] {
  const { elements } = alternatives[0];
  if (alternatives.length > 1 || flags.includes("y") || !elements.every((each) => each.type === "Character")) return;
  const text = elements.map(({ value }) => String.fromCodePoint(value)).join("");
  return flags.includes("i") ? { text: text.toLowerCase(), ignoresCase: true } : { text, ignoresCase: false };
}

export function claimOf(condition: Condition): Claim {
  const { kind, negate } = condition;
  const text = describeCondition({ ...condition, negate: false }) + patternsOf(condition).map(({ flags }) => flags);
  if (kind === "reply" || kind === "pattern") {
    const subject = [kind, condition.field, kind === "reply" ? condition.view : condition.skipCommitMessage].join();
    return { negate, subject, text, literal: literalOf(condition.pattern) };
  }
  if (kind !== "runs") return { negate, subject: kind, text };
  const { words, with: wanted, without, operand } = condition.query;
  const isBare = wanted.length + without.length === 0 && !operand;
  return { negate, subject: kind, text, command: { words: `${words.join(" ")} `, isBare } };
}

/** Whether `wide` is sure to match where `narrow` does, negation aside. */
export function isWithin(narrow: Claim, wide: Claim): boolean {
  if (narrow.subject !== wide.subject) return false;
  if (narrow.text === wide.text) return true;
  if (narrow.command && wide.command) return wide.command.isBare && narrow.command.words.startsWith(wide.command.words);
  if (!narrow.literal || !wide.literal) return wide.text === "git_uncommitted" && narrow.text.startsWith("git_");
  const { text, ignoresCase } = narrow.literal;
  if (wide.literal.ignoresCase) return text.toLowerCase().includes(wide.literal.text);
  return !ignoresCase && text.includes(wide.literal.text);
}

export function implies(given: Claim, claim: Claim): boolean {
  return given.negate === claim.negate && (given.negate ? isWithin(claim, given) : isWithin(given, claim));
}

export interface Profile {
  readonly rule: Rule;
  readonly claims: readonly Claim[];
}

export const joinOf = ({ rule, claims }: Profile): "some" | "every" =>
  rule.conditionLogic === "or" && claims.length > 0 ? "some" : "every";
