/** The rules on a reply's text while it streams. The scanner finds their patterns, and their trees decide. */
import { type Context, RANKS, type Test, type Truth, Unknown } from "../language/condition.ts";
import { evaluate, quotedOf } from "../language/evaluate.ts";
import type { Rule } from "../language/rule.ts";
import { testsIn } from "../language/tree.ts";
import { attempt, Failure } from "../matcher/failure.ts";
import { ReplyScanner, type Report, type Scanned } from "../matcher/stream/reply_scanner.ts";
import type { ReplyField } from "../matcher/stream/watched.ts";

export type Reports = readonly Report<Rule>[];

/** The value of a key whose text is still to come. */
export const NOT_YET: Unknown = new Unknown();

const FOUND = { text: "", rank: RANKS.text };

export function beforeTheText(at: Context): Context {
  return { ...at, assume: (test) => test.seeks ? NOT_YET : undefined };
}

/** @param at As the reply started, with the facts that the rule needs. */
export function scanned(rule: Rule, at: Context): Scanned<Rule> {
  const tests = testsIn(rule.condition).filter(({ seeks }) => seeks);
  return {
    rule,
    parts: tests.map((test) => ({ field: test.field as ReplyField, sought: test.seeks!(at) })),
    decide(found) {
      const assume = (test: Test): ReturnType<Test["test"]> | undefined => {
        const isFound = found[tests.indexOf(test)];
        return !test.seeks ? undefined : isFound === undefined ? NOT_YET : isFound && FOUND;
      };
      const truth = attempt(() => evaluate(rule.condition, { ...at, assume })) as Truth;
      const quoted = truth.holds ? quotedOf(truth.matches.filter(({ by }) => by?.seeks)) : undefined;
      return quoted && tests.indexOf(quoted.by!);
    },
  };
}

export class StreamRules {
  readonly #rules: readonly Rule[];
  readonly #at: Context;
  #scanner: ReplyScanner<Rule> | undefined;

  constructor(rules: readonly Rule[], at: Context) {
    this.#rules = rules;
    this.#at = at;
  }

  push(delta: string, field: ReplyField): Reports {
    return (this.#scanner ??= this.#scannerOf(this.#rules)).push(delta, field);
  }

  /** @param reply It may not have come in deltas, or not all of it. */
  end(reply: Context["reply"]): Reports {
    const { text: { text }, thinking: { text: thinking } } = reply;
    const streamed = this.#scanner;
    if (streamed?.hasSeen("text", text) && streamed.hasSeen("thinking", thinking)) return streamed.end();
    // Most replies of a coding agent are only tool calls.
    if (text === "" && thinking === "") return [];

    // One search of the whole is far cheaper than a scan, which is only needed to rank the rules that match.
    const failures: Report<Rule>[] = [];
    const at = { ...this.#at, reply };
    const matching = (streamed?.remaining ?? this.#rules).filter((rule) => {
      const truth = attempt(() => evaluate(rule.condition, at));
      if (truth instanceof Failure) failures.push({ rule, failure: truth });
      return !(truth instanceof Failure) && truth.holds;
    });
    if (matching.length === 0) return failures;
    const scanner = this.#scannerOf(matching);
    return [...failures, ...scanner.push(thinking, "thinking"), ...scanner.push(text, "text"), ...scanner.end()];
  }

  #scannerOf(rules: readonly Rule[]): ReplyScanner<Rule> {
    return new ReplyScanner(rules.map((rule) => scanned(rule, this.#at)));
  }
}
