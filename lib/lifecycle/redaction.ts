/** Hides what `redact` rules match. */
import { attempt, Failure } from "../base/failure.ts";
import { remembered } from "../base/values.ts";
import { type Context, RANKS, type Test } from "../language/condition.ts";
import { evaluate } from "../language/evaluate.ts";
import { groupNames } from "../language/keys/pattern.ts";
import type { Rule } from "../language/rule.ts";
import { wantedTestsIn } from "../language/tree.ts";
import type { Span } from "../matcher/stream/view.ts";
import { WITHHELD } from "./messages.ts";

export interface Secret extends Span {
  readonly rule: Rule;
}

/** Gives a text with placeholders for its secrets. */
export type Hide = (text: string) => string;

export const placeholderOf = (rule: string): string => `[REDACTED:${rule}]`;

const SOUGHT = new WeakMap<Rule, Test[]>();

function soughtBy(rule: Rule): Test[] {
  return remembered(SOUGHT, rule, () => wantedTestsIn(rule.condition).filter(({ field }) => field === "result"));
}

/** Whether the rest of the rule lets it redact this call's result. In doubt it does. */
export function redacts(rule: Rule, at: Context): boolean {
  const assume: Context["assume"] = (test) =>
    soughtBy(rule).includes(test) ? { text: "", rank: RANKS.evidence } : undefined;
  const truth = attempt(() => evaluate(rule.condition, { ...at, assume }));
  return truth instanceof Failure || truth.holds !== false;
}

/** @throws {Failure} when a pattern runs too long. */
export function secretsIn(text: string, rule: Rule): Secret[] {
  return soughtBy(rule).flatMap(({ pattern }) =>
    // Finding each group's place is several times slower, and most texts hold no secret.
    (pattern!.find(text) ? pattern!.findAll(text) : []).flatMap(({ indices, groups }) => {
      const places = groupNames(groups, "secret").map((name) => indices!.groups![name]!);
      return (places.length > 0 ? places : [indices![0]!]).map(([start, end]) => ({ start, end, rule }));
    })
  ).filter(({ start, end }) => start < end);
}

/** Secrets that overlap share the first one's placeholder. */
export function replaced(text: string, secrets: readonly Secret[], { start: from, end: to }: Span): string {
  let [shown, copied] = ["", from];
  for (const { start, end, rule } of secrets.toSorted((a, b) => a.start - b.start)) {
    if (start >= to || end <= copied) continue;
    if (start >= copied || copied === from) shown += text.slice(copied, start) + placeholderOf(rule.name);
    copied = end;
  }
  return shown + text.slice(copied, to);
}

/** @param sources What the text may be a piece of. A piece of a secret does not look like one. */
export function hidden(text: string, rules: readonly Rule[], sources: readonly string[] = []): string {
  if (text === "" || rules.length === 0) return text;
  const whole = sources.find((source) => source.includes(text)) ?? text;
  const start = whole.indexOf(text);
  const secrets = attempt(() => rules.flatMap((rule) => secretsIn(whole, rule)));
  return secrets instanceof Failure ? WITHHELD : replaced(whole, secrets, { start, end: start + text.length });
}
