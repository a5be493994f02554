/** Hides what `redact` rules match. */
import { attempt, Failure } from "../base/failure.ts";
import type { Span } from "../base/position.ts";
import { remembered } from "../base/values.ts";
import type { Context, Learned, SecretKnowledge, Sensitive, Test } from "../language/condition.ts";
import { truthOf } from "../language/evaluate.ts";
import { groupNames } from "../language/keys/pattern.ts";
import { strip, type Stripped } from "../language/keys/secrets/stripped.ts";
import { isDummy } from "../language/keys/secrets/values.ts";
import type { Lists } from "../language/lists.ts";
import type { Rule } from "../language/rule.ts";
import { wantedTestsIn } from "../language/tree.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { WITHHELD } from "./messages.ts";

export interface Secret extends Sensitive {
  readonly rule: Rule;
}

/** Gives a text with placeholders for its secrets. */
export type Hide = (text: string) => string;

export const placeholderOf = (rule: string): string => `[REDACTED:${rule}]`;

/** A terminal's colour code: as it is sent, in JSON, and as `cat -v` shows it. */
// deno-lint-ignore no-control-regex
const COLOUR_CODE = /(?:\x1b|\\u001[bB])(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)|\^\[\[[\d;]{0,40}[mK]/g;

const NAMES_ESCAPE = /\\(?:x|u00|u\{)1b|\\\[|\p{Cc}/iu;

const namesEscape = ({ pattern }: Test): boolean => NAMES_ESCAPE.test(pattern?.source ?? "");

/** Each rule searches the same text in turn. */
let lastStripped: Stripped | undefined;

function withoutColours(text: string): Stripped {
  if (lastStripped?.original !== text) lastStripped = strip(text, COLOUR_CODE);
  return lastStripped;
}

const RESULT_TESTS = new WeakMap<Rule, Test[]>();

/** The keys of a rule that say what to hide. */
function resultTestsOf(rule: Rule): Test[] {
  const findTests = (): Test[] =>
    wantedTestsIn(rule.condition).filter(({ field }) => field === "result");
  return remembered(RESULT_TESTS, rule, findTests);
}

/** Whether the rest of the rule lets it redact this call's result. In doubt it does. */
export function redacts(rule: Rule, context: Context): boolean {
  const assume: Context["assume"] = (test) => resultTestsOf(rule).includes(test) || undefined;
  return truthOf(rule.condition, { ...context, assume }).holds !== false;
}

function spansOfGroup({ indices, groups }: RegExpMatchArray, group: string): Span[] {
  return groupNames(groups, group).map((name) => {
    const [start, end] = indices!.groups![name]!;
    return { start, end };
  });
}

/**
 * A group `secret` is hidden alone. So is a group `suspect`, unless it is a dummy, repeats the
 * group `user`, or turns out harmless.
 */
function placesOf(pattern: Pattern, text: string, lists: Lists): Sensitive[] {
  // Finding each group's place is several times slower, and most texts hold no secret.
  if (!pattern.find(text)) return [];
  return pattern.findAll(text).flatMap((match): Sensitive[] => {
    const secrets = spansOfGroup(match, "secret");
    const suspects = spansOfGroup(match, "suspect");
    if (secrets.length + suspects.length === 0) {
      const [start, end] = match.indices![0]!;
      return [{ start, end }];
    }
    const likely = suspects
      .map((span) => ({ ...span, value: text.slice(span.start, span.end) }))
      .filter(({ value }) => value !== match.groups!.user && !isDummy(value, lists));
    return [...secrets, ...likely];
  });
}

function placesFoundBy(
  tests: readonly Test[],
  text: string,
  knowledge: SecretKnowledge,
): Sensitive[] {
  const places: Sensitive[] = [];
  for (const { pattern, finds } of tests) {
    for (const place of finds?.(text, knowledge) ?? placesOf(pattern!, text, knowledge.lists)) {
      if (place.start < place.end) places.push(place);
    }
  }
  return places;
}

/** Colour codes may lie anywhere in a secret, so the text is searched without them. */
function search(text: string, rule: Rule, knowledge: SecretKnowledge): Secret[] {
  const tests = resultTestsOf(rule);
  const { stripped, toOriginal } = withoutColours(text);
  const places = toOriginal(placesFoundBy(tests, stripped, knowledge));
  // A rule's own pattern may speak of the codes.
  const onCodes = stripped === text ? [] : tests.filter(namesEscape);
  const asWritten = placesFoundBy(onCodes, text, knowledge);
  return [...places, ...asWritten].map((place) => ({ ...place, rule }));
}

/** A session searches a result to ask git about it, and the engine then searches the same text. */
const SEARCHED_AHEAD = new WeakMap<Learned, { text: string; byRule: Map<Rule, Secret[]> }>();

/** Has `secretsIn` keep what it finds in this text, until the next such text or `forgetSearch`. */
export function keepSearchOf(text: string, learned: Learned): void {
  SEARCHED_AHEAD.set(learned, { text, byRule: new Map() });
}

/** For when more has been learned. */
export function forgetSearch(learned: Learned): void {
  SEARCHED_AHEAD.delete(learned);
}

/** @throws {Failure} when a pattern runs too long. */
export function secretsIn(text: string, rule: Rule, knowledge: SecretKnowledge): readonly Secret[] {
  const kept = knowledge.learned && SEARCHED_AHEAD.get(knowledge.learned);
  if (kept?.text !== text) return search(text, rule, knowledge);
  return remembered(kept.byRule, rule, () => search(text, rule, knowledge));
}

/** For a result, which the model has to work with. A notice hides all that is suspect. */
export function lessHarmless(secrets: readonly Secret[], { learned }: SecretKnowledge): Secret[] {
  return secrets.filter(({ value }) => value === undefined || !learned?.isHarmless(value));
}

/** A part of the text with placeholders. Secrets that overlap share the first one's. */
export function replaced(text: string, secrets: readonly Secret[], part: Span): string {
  let shown = "";
  let copied = part.start;
  for (const { start, end, rule } of secrets.toSorted((a, b) => a.start - b.start)) {
    if (start >= part.end || end <= copied) continue;
    const overlapsPrevious = start < copied && copied > part.start;
    if (!overlapsPrevious) shown += text.slice(copied, start) + placeholderOf(rule.name);
    copied = end;
  }
  return shown + text.slice(copied, part.end);
}

export interface Hiding extends SecretKnowledge {
  /** What the text may be a piece of. A piece of a secret does not look like one. */
  readonly sources?: readonly string[];
  readonly isResult?: boolean;
}

export function hidden(text: string, rules: readonly Rule[], hiding: Hiding): string {
  if (text === "" || rules.length === 0) return text;
  const whole = hiding.sources?.find((source) => source.includes(text)) ?? text;
  const start = whole.indexOf(text);
  const found = attempt(() => rules.flatMap((rule) => secretsIn(whole, rule, hiding)));
  if (found instanceof Failure) return WITHHELD;
  const secrets = hiding.isResult ? lessHarmless(found, hiding) : found;
  return replaced(whole, secrets, { start, end: start + text.length });
}
