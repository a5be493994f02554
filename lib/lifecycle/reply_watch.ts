import { isReplyPattern, type Matchable, type ReplyField } from "../matcher/conditions.ts";
import { Failure } from "../matcher/failure.ts";
import { ReplyScanner, type Report } from "../matcher/stream/reply_scanner.ts";
import type { Facts } from "./events.ts";
import { judge, type Scene } from "./judge.ts";
import type { Referee } from "./referee.ts";
import type { Rule } from "./rule.ts";
import type { Ruling } from "./ruling.ts";

export type Reports = readonly Report<Rule>[];

function part({ conditions, conditionLogic }: Rule, isPatterns: boolean): Matchable {
  return { conditionLogic, conditions: conditions.filter((each) => isReplyPattern(each) === isPatterns) };
}

/** The stream rules on one reply. Their builtins are judged as it starts, and their patterns as it arrives. */
export class ReplyWatch {
  /** A `retry` rule has had its say on this reply. */
  retry: "interrupted" | "held back" | undefined;
  readonly #rules: readonly Rule[];
  #scanner: ReplyScanner<Rule> | undefined;

  constructor(rules: readonly Rule[], referee: Referee, scene: Scene, facts: Facts, ruling: Ruling) {
    const applicable = referee.applicable(rules, facts, ruling);
    this.#rules = applicable.filter((rule) => {
      if (rule.requiresTools.length === 0 && rule.conditions.every(isReplyPattern)) return true;
      return referee.settle(rule, judge([part(rule, false)], scene)[0], facts, ruling);
    });
  }

  get isActive(): boolean {
    return this.#rules.length > 0 && this.retry !== "interrupted";
  }

  push(delta: string, field: ReplyField): Reports {
    return (this.#scanner ??= new ReplyScanner(this.#rules)).push(delta, field);
  }

  /** @param scene Holds the finished reply, which may not have come in deltas, or not all of it. */
  end(scene: Scene): Reports {
    const { text: { text }, thinking: { text: thinking } } = scene.reply;
    const streamed = this.#scanner;
    if (streamed?.hasSeen("text", text) && streamed.hasSeen("thinking", thinking)) return streamed.end();
    // Most replies of a coding agent are only tool calls.
    if (text === "" && thinking === "") return [];

    // One search of the whole is far cheaper than a scan, which is only needed to rank the rules that match.
    const rules = streamed?.remaining ?? this.#rules;
    const failures: Report<Rule>[] = [];
    const judgements = judge(rules.map((rule) => part(rule, true)), scene);
    const matching = rules.filter((rule, index) => {
      const judgement = judgements[index];
      if (judgement instanceof Failure) failures.push({ rule, failure: judgement });
      return !(judgement instanceof Failure) && judgement.holds;
    });
    if (matching.length === 0) return failures;
    const scanner = new ReplyScanner(matching);
    return [...failures, ...scanner.push(thinking, "thinking"), ...scanner.push(text, "text"), ...scanner.end()];
  }
}
