/**
 * The `message_update` rules on one reply, from its start to its end: on its text, and on the files
 * that it writes.
 */
import { type Context, RANKS, type Test, type Truth, Unknown } from "../language/condition.ts";
import { crashOf, matchesOf, quotedOf, truthOf } from "../language/evaluate.ts";
import type { Verdict } from "../language/events.ts";
import { plays } from "../language/key.ts";
import type { Rule } from "../language/rule.ts";
import { testsIn, wantedTestsIn } from "../language/tree.ts";
import type { Call } from "../matcher/call.ts";
import { lineKey, linesOf } from "../matcher/files/change.ts";
import {
  type ReplyField,
  ReplyScanner,
  type Report,
  type Scanned,
} from "../matcher/stream/reply_scanner.ts";
import { type Input, isAmong } from "../matcher/tools.ts";
import { type Asking, inquire, type Judgement, judgeRule } from "./driver.ts";
import type { RuleSet } from "./rule_set.ts";
import { type EventFacts, type Hit, type RuleState, VerdictBuilder } from "./rule_state.ts";
import { StreamedArguments } from "./streamed_arguments.ts";

export type Reports = readonly Report<Rule>[];

/**
 * Follows the arguments of one call. `push` takes them as far as they have come, and `end` takes
 * them whole.
 */
export interface ArgumentWatch {
  push(input: Input): Verdict | undefined;
  end(input: Input, id: string): Verdict | undefined;
}

/** The value of a key whose text is still to come. */
const NOT_YET = new Unknown();
const HOLDS: Truth = { holds: true, matches: [] };
const FOUND = { text: "", rank: RANKS.text };

const isOnLines = ({ traits }: Test): boolean => plays(traits, "streamed lines");

/** More lines can undo a negated `added`, so such a rule waits for the whole call. */
function patternsToWatch({ condition }: Rule): Test[] {
  const wanted = wantedTestsIn(condition).filter(isOnLines);
  return wanted.length === testsIn(condition).filter(isOnLines).length ? wanted : [];
}

/**
 * What can be said of a rule before the reply has any text. Undefined if only the text is missing.
 */
function knownPartOf({ rule, truth }: Judgement): Truth | undefined {
  if (crashOf(truth) || truth.holds === false) return truth;
  const unknowns = truth.holds ? [] : truth.unknowns.filter((each) => each !== NOT_YET);
  return unknowns.length > 0 ? { holds: undefined, by: rule.condition, unknowns } : undefined;
}

/**
 * A rule for the scanner, which finds its patterns and leaves the decision to its tree.
 *
 * @param context As the reply started, with the facts that the rule needs.
 */
export function scanned(rule: Rule, context: Context): Scanned<Rule> {
  const tests = testsIn(rule.condition).filter(({ seeks }) => seeks);
  return {
    rule,
    parts: tests.map((test) => ({ field: test.field as ReplyField, sought: test.seeks!(context) })),
    decide(found) {
      const assume = (test: Test): ReturnType<Test["test"]> | undefined => {
        if (!test.seeks) return undefined;
        const isFound = found[tests.indexOf(test)];
        return isFound === undefined ? NOT_YET : isFound && FOUND;
      };
      const matches = matchesOf(truthOf(rule.condition, { ...context, assume }));
      const quoted = quotedOf(matches.filter(({ by }) => by?.seeks));
      return quoted && tests.indexOf(quoted.by!);
    },
  };
}

export interface ReplySetting {
  readonly state: RuleState;
  readonly facts: EventFacts;
  readonly context: Context;
  /** Whether the rule is still among those in force. */
  isOn(rule: Rule): boolean;
  /** For a hit on a call's lines. Undefined leaves it to the call's gate. */
  review(hit: Hit): Hit | undefined;
  /** Spends a retry, or says why none can be had. */
  payForRetry(): string | undefined;
}

export class OpenReply {
  /** A rule has ended it early. */
  isCut = false;
  readonly #setting: ReplySetting;
  #isRetryHeldBack = false;
  readonly #hasFired = new Set<Rule>();
  #onText: readonly Rule[] = [];
  #onArguments: readonly Rule[] = [];
  #scanner: ReplyScanner<Rule> | undefined;
  /** The calls whose arguments are complete, by id. */
  readonly #calls = new Map<string, Call>();
  /** For each of those, the names of the rules that only its gate can decide. */
  readonly #leftForGate = new Map<string, Set<string>>();

  constructor(setting: ReplySetting) {
    this.#setting = setting;
  }

  /** Judges what does not depend on the reply, and keeps the rules that it leaves open. */
  *start({ onText, onArguments, onMoreThanText }: RuleSet, verdict: VerdictBuilder): Asking<void> {
    const { state, facts } = this.#setting;
    this.#onText = state.applicable(onText, facts, verdict);
    if (onMoreThanText.size > 0) yield* this.#ruleOut(onMoreThanText, verdict);
    this.#onArguments = state.applicable(onArguments, facts, verdict);
    if (this.#onArguments.length > 0) yield* this.#fetchSituations();
  }

  /** Drops those of these rules on the text that fail whatever it will be. */
  *#ruleOut(candidates: ReadonlySet<Rule>, verdict: VerdictBuilder): Asking<void> {
    const { state, facts, context } = this.#setting;
    const closed = new Set<Rule>();
    const beforeTheText: Context = {
      ...context,
      assume: (test) => test.seeks ? NOT_YET : undefined,
    };
    const closable = this.#onText.filter((rule) => candidates.has(rule));
    for (const judgement of yield* inquire(closable, [beforeTheText])) {
      const { rule, truth } = judgement;
      const lacksTools = rule.requiresTools.length > 0 && !facts.tools;
      if (crashOf(truth) || truth.holds === false || lacksTools) closed.add(rule);
      const known = lacksTools ? HOLDS : knownPartOf(judgement);
      if (known) state.hits([{ ...judgement, truth: known }], facts, verdict);
    }
    this.#onText = this.#onText.filter((rule) => !closed.has(rule));
  }

  /** No fact can be fetched between two deltas, so those that the rules may need are fetched now. */
  *#fetchSituations(): Asking<void> {
    const situations = this.#onArguments.flatMap((rule) =>
      testsIn(rule.condition)
        .filter(({ traits }) => traits.about === "situation")
        .map((condition) => ({ ...rule, condition }))
    );
    yield* inquire(situations, [this.#setting.context]);
  }

  push(update: { readonly delta: string; readonly field?: ReplyField }): Reports | undefined {
    if (this.isCut || this.#onText.length === 0) return undefined;
    this.#scanner ??= this.#scannerOf(this.#onText);
    return this.#scanner.push(update.delta, update.field ?? "text");
  }

  /** @param reply It may not have come in deltas, or not all of it. */
  end(reply: Context["reply"]): Reports {
    const { text: { text }, thinking: { text: thinking } } = reply;
    const streamed = this.#scanner;
    // Most replies of a coding agent are only tool calls.
    if (this.isCut || (!streamed && text === "" && thinking === "")) return [];
    if (streamed?.hasSeen("text", text) && streamed.hasSeen("thinking", thinking)) {
      return streamed.end();
    }

    // One search of the whole is far cheaper than a scan, which is only needed to rank the rules
    // that match.
    const context = { ...this.#setting.context, reply };
    const failures: Report<Rule>[] = [];
    const matching: Rule[] = [];
    for (const rule of streamed?.remaining ?? this.#onText) {
      const truth = truthOf(rule.condition, context);
      const failure = crashOf(truth);
      if (failure) failures.push({ rule, failure });
      if (truth.holds) matching.push(rule);
    }
    if (matching.length === 0) return failures;
    const scanner = this.#scannerOf(matching);
    return [
      ...failures,
      ...scanner.push(thinking, "thinking"),
      ...scanner.push(text, "text"),
      ...scanner.end(),
    ];
  }

  report(reports: Reports, verdict: VerdictBuilder): void {
    const hits = reports.flatMap(({ rule, hit, failure }): Hit[] => {
      if (failure) this.#setting.state.fail(rule, failure, verdict);
      if (!hit) return [];
      const why = `matched at line ${hit.line}, column ${hit.column}`;
      return [{
        rule,
        matches: [{ text: hit.match, rank: RANKS.text }],
        context: this.#setting.context,
        why,
      }];
    });
    this.#fire(hits, verdict);
  }

  /** Those of the rules on a call's lines that its stream has not decided. */
  leftForGate(id: string | undefined, rules: readonly Rule[]): readonly Rule[] {
    const waiting = id === undefined ? undefined : this.#leftForGate.get(id);
    return waiting ? rules.filter(({ name }) => waiting.has(name)) : rules;
  }

  /** @param read Parses an input, given the calls that come before it in this reply. */
  watchArguments(
    tool: string,
    read: (input: Input, earlier: readonly Call[]) => Call,
  ): ArgumentWatch | undefined {
    const { state, facts, context, review } = this.#setting;
    const rules = this.#onArguments.filter(({ tools }) => isAmong(tools, tool));
    if (rules.length === 0) return undefined;
    const callOf = (input: Input): Call => read(input, [...this.#calls.values()]);
    const judged = (call: Call, among: readonly Rule[]): Judgement[] =>
      among.filter((rule) => !this.#hasFired.has(rule)).map((rule) =>
        judgeRule(rule, [{ ...context, call }])
      );
    let early: readonly Rule[] = [];
    const streamed = new StreamedArguments((path) => {
      const call = callOf({ path, content: "", edits: [] });
      const beforeTheLines: Context = {
        ...context,
        call,
        assume: (test) => isOnLines(test) ? NOT_YET : undefined,
      };
      early = rules.filter((rule) =>
        patternsToWatch(rule).length > 0 && truthOf(rule.condition, beforeTheLines).holds !== false
      );
      const [file] = early.length > 0 ? call.changes.files : [];
      const text = file && call.changes.contentOf(file).before.text;
      const patterns = early.flatMap(patternsToWatch).map(({ pattern }) => pattern!);
      return { patterns, knownLines: new Set(linesOf(text ?? "").map(lineKey)) };
    });
    const waiting = new Set<string>();
    const verdictOn = (judgements: readonly Judgement[]): Verdict => {
      const verdict = new VerdictBuilder();
      const due: Hit[] = [];
      waiting.clear();
      for (const hit of state.hits(judgements, facts, verdict)) {
        const reviewed = review(hit);
        if (reviewed) due.push(reviewed);
        else waiting.add(hit.rule.name);
      }
      this.#fire(due, verdict);
      return verdict;
    };
    return {
      push: (soFar) => {
        const input = this.isCut ? undefined : streamed.push(soFar);
        return input && verdictOn(judged(callOf(input), early).filter(({ truth }) => truth.holds));
      },
      end: (input, id) => {
        if (this.isCut) return undefined;
        const call = callOf(input);
        const verdict = verdictOn(judged(call, rules));
        this.#calls.set(id, call);
        this.#leftForGate.set(id, waiting);
        return verdict;
      },
    };
  }

  #scannerOf(rules: readonly Rule[]): ReplyScanner<Rule> {
    return new ReplyScanner(rules.map((rule) => scanned(rule, this.#setting.context)));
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
      else if (action !== "notify") {
        this.isCut = true;
        return;
      }
    }
  }
}
