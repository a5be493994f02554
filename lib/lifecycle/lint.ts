/** Reply rules on a text that stands alone, outside any session. */
import { isReplyPattern, type ReplyPattern } from "../matcher/conditions.ts";
import { locator } from "../matcher/position.ts";
import { attempt, Failure } from "../matcher/failure.ts";
import { FinishedText } from "../matcher/stream/finished_text.ts";
import { ReplyScanner, type Report } from "../matcher/stream/reply_scanner.ts";
import { History } from "./history.ts";
import { judge } from "./judge.ts";
import { type Config, inIsolation, type Rule, rulesInForce } from "./rule.ts";

/** One match of a reply rule. */
export interface Finding {
  /** The rule's name. */
  readonly rule: string;
  /** The text that matched. */
  readonly match: string;
  /** Where it starts, in UTF-16 code units from 0. */
  readonly index: number;
  /** Its line, from 1. */
  readonly line: number;
  /** Its column, in UTF-16 code units from 1. */
  readonly column: number;
}

/** Watches one streaming reply. It reports one finding, the one that would interrupt, and is silent after it. */
export interface Scanner {
  /** Takes the next piece of the reply. */
  push(delta: string): Finding | undefined;
  /** Says that the reply is complete, which decides any match that was still open. */
  end(): Finding | undefined;
}

export type Warn = (warning: string) => void;

const wantedInText = ({ conditions }: Rule): ReplyPattern[] =>
  conditions.filter(isReplyPattern).filter(({ field, negate }) => field === "text" && !negate);

function textRules(config: Config): Rule[] {
  return rulesInForce(config).filter((rule) => wantedInText(rule).length > 0).map(inIsolation);
}

const skipped = (rule: Rule, { cause }: Failure): string => `Rule "${rule.name}" was skipped: ${cause}.`;

/** Every match of every reply rule, in the order of the text. */
export function lint(config: Config, text: string, warn: Warn): Finding[] {
  const finished = new FinishedText(text);
  const rules = textRules(config);
  const scene = { reply: { text: finished, thinking: new FinishedText("") }, history: new History() };
  const judgements = judge(rules, scene);
  const holding = rules.filter((rule, index) => {
    const judgement = judgements[index];
    if (judgement instanceof Failure) warn(skipped(rule, judgement));
    return !(judgement instanceof Failure) && judgement.holds;
  });
  const found = holding.flatMap((rule) => {
    const spans = attempt(() =>
      wantedInText(rule).flatMap(({ pattern, view }) => finished.find(pattern, view, Infinity))
    );
    if (spans instanceof Failure) warn(skipped(rule, spans));
    // Two patterns of one rule may match at one place.
    const distinct = spans instanceof Failure ? [] : [...new Map(spans.map((span) => [span.start, span])).values()];
    return distinct.map(({ start, end }) => ({ rule: rule.name, match: text.slice(start, end), index: start }));
  });
  const locate = locator(text);
  return found.sort((a, b) => a.index - b.index).map((finding) => ({ ...finding, ...locate(finding.index) }));
}

export function scan(config: Config, warn: Warn): Scanner {
  const rules = textRules(config).filter(({ hook }) => hook === "message_update");
  let scanner = rules.length > 0 ? new ReplyScanner(rules) : undefined;
  const first = (reports: readonly Report<Rule>[] | undefined): Finding | undefined => {
    if (!reports?.length) return undefined;
    for (const { rule, failure } of reports) if (failure) warn(skipped(rule, failure));
    const report = reports.find(({ hit }) => hit);
    if (!report?.hit) return undefined;
    scanner = undefined;
    const { match, index, line, column } = report.hit;
    return { rule: report.rule.name, match, index, line, column };
  };
  return { push: (delta) => first(scanner?.push(delta, "text")), end: () => first(scanner?.end()) };
}
