/** The `message_update` rules on one reply, from its start to its end: on its text, and on the files that it writes. */
import { attempt, Failure } from "../base/failure.ts";
import { type Context, RANKS, type Test, type Truth, Unknown } from "../language/condition.ts";
import { evaluate, quotedOf } from "../language/evaluate.ts";
import type { Rule } from "../language/rule.ts";
import { testsIn, wantedTestsIn, without } from "../language/tree.ts";
import type { Call } from "../matcher/call.ts";
import { ReplyScanner, type Report, type Scanned } from "../matcher/stream/reply_scanner.ts";
import type { ReplyField } from "../matcher/stream/watched.ts";
import { type Input, isAmong } from "../matcher/tools.ts";
import { type Answers, type Asking, inquire } from "./driver.ts";
import type { EventFacts, Hit, RuleState } from "./rule_state.ts";
import { StreamedArguments } from "./streamed_arguments.ts";
import type { VerdictBuilder } from "./verdict_builder.ts";

const isAdded = ({ name }: Test): boolean => name === "added";

export function isOnArguments({ condition }: Rule): boolean {
  return testsIn(condition).some(isAdded);
}

/** More lines can undo a negated `added`, so such a rule waits for the whole call. */
function patternsToWatch({ condition }: Rule): Test[] {
  const wanted = wantedTestsIn(condition).filter(isAdded);
  return wanted.length === testsIn(condition).filter(isAdded).length ? wanted : [];
}

/** Most rules are one search of the text, and so are open whenever a reply starts. */
function mayBeClosed({ condition, requiresTools }: Rule): boolean {
  return requiresTools.length > 0 || condition.op !== "key" || !condition.seeks;
}

export interface ReplySetting {
  readonly state: RuleState;
  readonly facts: EventFacts;
  readonly at: Context;
  readonly answers: Answers;
  /** Whether the rule is still among those in force. */
  isOn(rule: Rule): boolean;
  /** Spends a retry, or says why none can be had. */
  payForRetry(): string | undefined;
}

export class OpenReply {
  /** A rule has ended it early. */
  isCut = false;
  readonly #setting: ReplySetting;
  #isRetryHeldBack = false;
  readonly #hasFired = new Set<Rule>();
  #text: StreamRules | undefined;
  #onArguments: readonly Rule[] = [];
  /** The calls whose arguments are complete, by id. */
  readonly #calls = new Map<string, Call>();

  constructor(setting: ReplySetting) {
    this.#setting = setting;
  }

  /** Judges what does not depend on the reply, and keeps the rules that it leaves open. */
  *start(onText: readonly Rule[], onArguments: readonly Rule[], verdict: VerdictBuilder): Asking<void> {
    const { state, facts, at, answers } = this.#setting;
    const rules = state.applicable(onText, facts, verdict);
    const closed = new Set<Rule>();
    for (const judgement of yield* inquire(rules.filter(mayBeClosed), [beforeTheText(at)], answers)) {
      const { rule, truth } = judgement;
      const lacksTools = rule.requiresTools.length > 0 && !facts.tools;
      if (truth instanceof Failure || truth.holds === false || lacksTools) {
        state.hits([lacksTools ? { ...judgement, truth: { holds: true, matches: [] } } : judgement], facts, verdict);
        closed.add(rule);
        continue;
      }
      const unknowns = truth.holds ? [] : truth.unknowns.filter((each) => each !== NOT_YET);
      if (unknowns.length > 0) {
        state.noteUnknown(rule, { holds: undefined, by: rule.condition, unknowns }, at, facts, verdict);
      }
    }
    const open = rules.filter((rule) => !closed.has(rule));
    if (open.length > 0) this.#text = new StreamRules(open, at);

    // No fact can be fetched between two deltas, so those that the rules may need are fetched now.
    this.#onArguments = state.applicable(onArguments, facts, verdict);
    const situations = this.#onArguments.flatMap((rule) => {
      const condition = without(rule.condition, ({ traits }) => traits.about !== "situation");
      return condition ? testsIn(condition).map((test) => ({ ...rule, condition: test })) : [];
    });
    yield* inquire(situations, [at], answers);
  }

  push(event: { readonly delta: string; readonly field?: ReplyField }): Reports | undefined {
    return this.isCut ? undefined : this.#text?.push(event.delta, event.field ?? "text");
  }

  end(reply: Context["reply"]): Reports {
    return this.isCut ? [] : this.#text?.end(reply) ?? [];
  }

  report(reports: Reports, verdict: VerdictBuilder): void {
    const hits = reports.flatMap(({ rule, hit, failure }): Hit[] => {
      if (failure) this.#setting.state.fail(rule, failure, verdict);
      if (!hit) return [];
      const why = `matched at line ${hit.line}, column ${hit.column}`;
      return [{ rule, matches: [{ text: hit.match, rank: RANKS.text }], at: this.#setting.at, why }];
    });
    this.#fire(hits, verdict);
  }

  hasJudged(id: string | undefined): boolean {
    return id !== undefined && this.#calls.has(id);
  }

  /** @param read Parses an input, given the calls that come before it in this reply. */
  watchArguments(tool: string, read: (input: Input, earlier: readonly Call[]) => Call): {
    push(delta: string, verdict: () => VerdictBuilder): void;
    end(input: Input, id: string, verdict: VerdictBuilder): void;
  } | undefined {
    const rules = this.#onArguments.filter(({ tools }) => isAmong(tools, tool));
    if (rules.length === 0) return undefined;
    const callOf = (input: Input): Call => read(input, [...this.#calls.values()]);
    let early: readonly Rule[] = [];
    const streamed = new StreamedArguments((path) => {
      const call = callOf({ path, content: "", edits: [] });
      const at: Context = { ...this.#setting.at, call, assume: (test) => isAdded(test) ? NOT_YET : undefined };
      early = rules.filter((rule) =>
        patternsToWatch(rule).length > 0 && (attempt(() => evaluate(rule.condition, at)) as Truth).holds !== false
      );
      const text = early.length > 0 && call.files.length > 0 ? call.changeOf(call.files[0]).before.text : "";
      return { patterns: early.flatMap(patternsToWatch).map(({ pattern }) => pattern!), text: text ?? "" };
    });
    const hitsOn = (call: Call, among: readonly Rule[]): Hit[] =>
      among.flatMap((rule) => {
        const at = { ...this.#setting.at, call };
        const truth = attempt(() => evaluate(rule.condition, at)) as Truth;
        return truth.holds ? [{ rule, matches: truth.matches, at }] : [];
      });
    return {
      push: (delta, verdict) => {
        const input = this.isCut ? undefined : streamed.push(delta);
        const hits = input ? hitsOn(callOf(input), early.filter((rule) => !this.#hasFired.has(rule))) : [];
        if (hits.length > 0) this.#fire(hits, verdict());
      },
      end: (input, id, verdict) => {
        if (this.isCut) return;
        const { state, facts, at } = this.#setting;
        const call = callOf(input);
        const judgements = rules.filter((rule) => !this.#hasFired.has(rule)).map((rule) => (
          { rule, at: { ...at, call }, truth: attempt(() => evaluate(rule.condition, { ...at, call })) }
        ));
        this.#fire(state.hits(judgements, facts, verdict), verdict);
        this.#calls.set(id, call);
      },
    };
  }

  #fire(hits: readonly Hit[], verdict: VerdictBuilder): void {
    const { state, isOn, payForRetry } = this.#setting;
    // The user may have switched a rule off since the reply began.
    const due = hits.filter(({ rule }) => !state.muted.has(rule.name) && isOn(rule));
    const stop = due.find(({ rule }) => rule.action === "stop");
    for (const hit of stop ? [stop] : due) {
      const { action } = hit.rule;
      if (action === "retry" && this.#isRetryHeldBack) continue;
      const why = action === "retry" ? payForRetry() : undefined;
      state.fire(hit, verdict, why && `${why}, so the reply goes on.`);
      this.#hasFired.add(hit.rule);
      if (why) this.#isRetryHeldBack = true;
      else if (action !== "notify") return void (this.isCut = true);
    }
  }
}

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
