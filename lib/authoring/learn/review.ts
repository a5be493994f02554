/** The drafts and their evidence, as text for the user. */
import { clip, counted, oneLine, section } from "../../base/phrases.ts";
import { omit } from "../../base/values.ts";
import { inline, render } from "../../config/jsonc/text.ts";
import { isScenario } from "../../language/raw.ts";
import { isTestable } from "../examples/examples.ts";
import type { Score } from "../replay/tally.ts";
import type { Draft, Drafted } from "./drafts.ts";
import type { PassedOver } from "./reply.ts";
import type { Instructions } from "./source.ts";

export interface PastHits {
  sessions: number;
  /** Past the limits, or unreadable. */
  unread: number;
  /** By the rule's name. */
  readonly scores: ReadonlyMap<string, Score>;
}

export interface Evidence {
  readonly source: Instructions;
  readonly past: PastHits;
}

/** Text from the model gets one line, so that it cannot pose as a part of the evidence. */
const LONGEST_LINE = 300;
const quote = (text: string): string => `“${oneLine(text, LONGEST_LINE)}”`;
const wordsOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function origin({ instruction }: Draft, { files, sentence }: Instructions): string {
  if (sentence) return quote(sentence);
  if (!instruction) return "the model did not say";
  const isThere = files.some(({ text }) => wordsOf(text).includes(wordsOf(instruction)));
  return `${quote(instruction)}${isThere ? "" : " (not in the file in these words)"}`;
}

function examples({ rule }: Draft): string {
  const [match, noMatch] = [rule.examples.match, rule.examples.noMatch]
    .map((list) => list.filter((example) => isScenario(example) || isTestable(rule)));
  if (match.length + noMatch.length === 0) return "none was run, so it is unproved";
  const first = (list: typeof match): string => typeof list[0] === "string" ? ` (${quote(clip(list[0], 60))})` : "";
  return `all pass: fires on ${match.length}${first(match)}, quiet on ${noMatch.length}${first(noMatch)}`;
}

function hits({ name }: Draft, { sessions, unread, scores }: PastHits): string[] {
  const left = unread > 0 ? ` (${unread} more not read)` : "";
  if (sessions === 0) return [`Past sessions: none to try it on${left}`];
  const { hits, undetermined, samples } = scores.get(name)!;
  const unknown = undetermined > 0 ? `, and ${counted(undetermined, "case")} that a recording cannot decide` : "";
  return [
    `Past sessions: ${counted(hits, "hit")} in ${counted(sessions, "session")}${left}${unknown}`,
    ...new Set(samples.map(({ context }) => `  ${context}`)),
  ];
}

export const headingOf = ({ name, rule }: Draft): string => `${oneLine(name, 80)} (${rule.action})`;

/** The rule is never cut short, so nothing can hide in a part that is not shown. */
export function evidenceFor(draft: Draft, { source, past }: Evidence): string[] {
  return [
    `From: ${origin(draft, source)}`,
    `Rule: ${inline(omit(draft.written, ["name", "examples"]))}`,
    `Examples: ${examples(draft)}`,
    ...hits(draft, past),
    ...draft.warnings.map((warning) => `Warning: ${oneLine(warning, LONGEST_LINE)}`),
  ];
}

export function review({ drafts, faulty, covered, uncheckable, troubles }: Drafted, evidence: Evidence): string {
  const hasFailed = faulty.length + troubles.length > 0;
  const nothing = hasFailed ? "No rule was learned, and nothing was saved." : "pi-collie has no new rule to offer.";
  const noted = ({ instruction, note }: PassedOver): string =>
    `${quote(instruction)}${note && `: ${oneLine(note, LONGEST_LINE)}`}`;
  return [
    drafts.length > 0 ? `pi-collie drafted ${counted(drafts.length, "rule")}.` : nothing,
    ...troubles,
    ...drafts.flatMap((draft, index) => section(`${index + 1}. ${headingOf(draft)}`, evidenceFor(draft, evidence))),
    ...section(
      "Still faulty, and left out",
      faulty.map(({ name, instruction, faults }) =>
        `${oneLine(name, 80)}${instruction ? `, for ${quote(instruction)}` : ""}: ${
          oneLine(faults.join("; "), LONGEST_LINE)
        }`
      ),
    ),
    ...section("Already covered", covered.map(noted)),
    ...section("No rule can check", uncheckable.map(noted)),
  ].join("\n");
}

/** For pasting into a rule file. */
export function asRuleFile(drafts: readonly Draft[]): string {
  return render({ rules: drafts.map(({ written }) => written) }, "", { newline: "\n", indent: "  " });
}
