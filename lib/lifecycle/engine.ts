import { attempt, Failure } from "../base/failure.ts";
import { isGuard } from "../language/actions.ts";
import type { Context, StatedFacts } from "../language/condition.ts";
import type { Event, Hook, Verdict } from "../language/events.ts";
import { wasCutOff } from "../language/hooks.ts";
import { isListed } from "../language/lists.ts";
import { type Config, type Rule, rulesInForce } from "../language/rule.ts";
import { allTestsIn, testsIn } from "../language/tree.ts";
import type { Call, CallData, CallSetting } from "../matcher/call.ts";
import type { Place } from "../matcher/files/paths.ts";
import { FinishedText } from "../matcher/stream/finished_text.ts";
import { asPiRuns, type Input, WRITING_TOOLS } from "../matcher/tools.ts";
import type { RecordedEvent } from "../pi/formats/recording.ts";
import { type CallContext, judgeCall } from "./call_rules.ts";
import { answered, type Answers, type Asking, inquire } from "./driver.ts";
import { History, type PastCall } from "./history.ts";
import { WITHHELD } from "./messages.ts";
import { isOnArguments, OpenReply } from "./open_reply.ts";
import { hidden, redacts, replaced, secretsIn } from "./redaction.ts";
import { type EventFacts, RuleState } from "./rule_state.ts";
import { VerdictBuilder } from "./verdict_builder.ts";

export interface HostFacts extends StatedFacts, Omit<Place, "cwd" | "home">, Pick<EventFacts, "isLive"> {
  /** Why the host must not interrupt just now, as when the user's input is waiting. */
  whyNoRetry?(): string | undefined;
  /** The time, in milliseconds. */
  now?(): number;
}

/** Passed in, so that a host can load the shell parser only once a tool is called. */
export type CallReader = (data: CallData, setting: CallSetting, hasRun: boolean) => Call;

/** Follows the arguments of one call. `end` takes them whole, whether or not they came in deltas. */
export interface ArgumentWatch {
  push(delta: string): Verdict;
  end(input: Input, id: string): Verdict;
}

type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

const NONE: readonly never[] = Object.freeze([]);
const NO_VERDICT: Verdict = Object.freeze({ action: "allow", firings: NONE, outcomes: NONE, warnings: NONE });

export const replyOf = (text = "", thinking = ""): Context["reply"] => ({
  text: new FinishedText(text),
  thinking: new FinishedText(thinking),
});

/** What must be kept of each call, for the rules that will ask after it has run. */
function keepsOf(rules: readonly Rule[]): { content: boolean; writes: boolean; results: boolean } {
  const testsOn = (hook?: Hook) =>
    rules.filter((rule) => !hook || rule.hook === hook).flatMap(({ condition }) => testsIn(condition));
  const inHistory = testsOn().flatMap(({ inner = [] }) => inner.flatMap(allTestsIn));
  return {
    content: [...inHistory, ...testsOn("tool_result")].some(({ traits }) => traits.needsContent),
    writes: testsOn().some(({ traits }) => traits.needsPastContent),
    results: inHistory.some(({ field }) => field === "result"),
  };
}

/** Turns a session's events into verdicts. It does no I/O, and applies none of them. */
export class Engine {
  readonly #state = new RuleState();
  readonly #readCall: CallReader;
  #history = new History();
  #config!: Config;
  #rules: readonly Rule[] = [];
  #byHook = new Map<Hook, Rule[]>();
  #onText: readonly Rule[] = [];
  #onArguments: readonly Rule[] = [];
  #keeps: ReturnType<typeof keepsOf> | undefined;
  #reply: OpenReply | undefined;
  /** `isOver`: a rule has cut the reply or stopped the run, so its end is not judged. */
  #last: { reply: Context["reply"]; stopReason: string; isOver: boolean; open?: OpenReply } = {
    reply: replyOf(),
    stopReason: "stop",
    isOver: false,
  };
  /** A steer that the model has not seen yet, and whether the extra turn that it needs is paid for. */
  #steer: "none" | "unpaid" | "paid" = "none";
  /** The model is at work, so input joins its run. */
  #isRunning = false;

  constructor(config: Config, readCall: CallReader) {
    this.#readCall = readCall;
    this.configure(config);
  }

  /** Budgets, counters and history carry over. */
  configure(config: Config): void {
    this.#config = config;
    this.#rules = rulesInForce(config);
    this.#byHook = new Map();
    for (const rule of this.#rules) this.#byHook.set(rule.hook, []);
    for (const rule of this.#rules) this.#byHook.get(rule.hook)!.push(rule);
    this.#onArguments = this.rulesOn("message_update").filter(isOnArguments);
    this.#onText = this.rulesOn("message_update").filter((rule) => !isOnArguments(rule));
    this.#state.redactions = this.rulesOn("tool_result").filter(({ action }) => action === "redact");
    this.#keeps = undefined;
  }

  rulesOn(hook: Hook): readonly Rule[] {
    return this.#byHook.get(hook) ?? NONE;
  }

  /** The names of the rules that the user has muted. */
  get muted(): Set<string> {
    return this.#state.muted;
  }

  /** What this request has used of `maxRetries` and `maxSteers`. */
  get usage(): { readonly retries: number; readonly steers: number } {
    return this.#state.budgets;
  }

  stateOf(rule: Rule): "on" | "muted" | "switched off" | "spent" {
    if (this.muted.has(rule.name)) return "muted";
    if (this.#state.isSwitchedOff(rule)) return "switched off";
    return rule.once && this.#state.budgets.spent.has(rule.name) ? "spent" : "on";
  }

  /** Asks nothing: a fact is in `facts`, or is unknown. */
  handle(event: Event, facts: HostFacts = {}): Verdict {
    // This runs for every token, so it allocates nothing until there is something to say.
    if (event.type === "message_update" && this.#reply) return this.#onDelta(event, this.#reply) ?? NO_VERDICT;
    return answered(this.decide(event, facts), (need) => need.fromFacts?.(facts));
  }

  *decide(event: RecordedEvent, facts: HostFacts): Asking<Verdict> {
    const verdict = new VerdictBuilder();
    switch (event.type) {
      case "input":
        this.#state.budgets.startRequest();
        this.#history.say(event.text, this.#isRunning);
        this.#steer = "none";
        break;
      case "message_start":
        yield* this.#startReply(facts, verdict);
        break;
      case "message_update":
        this.#onDelta(event, this.#reply ?? (yield* this.#startReply(facts, verdict)), verdict);
        break;
      case "message_end":
        yield* this.#endReply(event, facts, verdict);
        break;
      case "agent_end":
        yield* this.#endRun(event.stopReason ?? this.#last.stopReason, facts, verdict);
        break;
      case "tool_call":
      case "tool_result":
        this.#state.counters.record(this.#rules, event);
        if (event.type === "tool_result") yield* this.#onResult(event, facts, verdict);
        else yield* this.#onCall(event, this.rulesOn("tool_call"), facts, verdict);
        if (verdict.firings.some(({ action }) => action === "steer")) this.#steer = "unpaid";
        break;
      case "session_compact":
      case "session_shutdown":
        if (event.type === "session_compact") this.#state.budgets.spent.clear();
        yield* this.#fireAll(this.rulesOn(event.type), facts, verdict);
        break;
      default:
        throw new TypeError(`Unknown event type: ${(event as Event).type}`);
    }
    return verdict;
  }

  /** Judges the guards again on a call that was let through, and whose input has changed since. */
  *recheck(event: EventOf<"tool_call">, facts: HostFacts): Asking<Verdict> {
    const verdict = new VerdictBuilder();
    this.#history.withdraw(event.id);
    yield* this.#onCall(event, this.rulesOn("tool_call").filter(({ action }) => isGuard(action)), facts, verdict);
    return verdict;
  }

  /** Says that a call which was let through or asked about will not run. */
  refuse(id: string | undefined): void {
    this.#history.refuse(id);
  }

  /**
   * The text with placeholders for what `redact` rules match, or `WITHHELD` if one of them cannot finish.
   *
   * @param of The call whose result the text is part of. Only the rules that cover it apply.
   */
  hide(text: string, of?: { readonly call: CallData & { isError?: boolean }; readonly facts: HostFacts }): string {
    if (!of || this.#state.redactions.length === 0) return this.#state.hide(text);
    const { call, facts } = of;
    const at = this.#context(new Map(), this.#call(call, facts, true));
    return hidden(
      text,
      this.#redactionsOn(at, { ...facts, tool: call.tool, isError: call.isError }, new VerdictBuilder()),
    );
  }

  /** Whether `watchArguments` may be of use. It needs the call reader. */
  get watchesArguments(): boolean {
    return this.#onArguments.length > 0;
  }

  /** For a call in the reply that is streaming. Undefined when no rule cares. */
  watchArguments(tool: string, facts: HostFacts): ArgumentWatch | undefined {
    const read = (input: Input, earlier: readonly Call[]): Call =>
      this.#call({ tool, input: asPiRuns(tool, input) }, facts, false, () => earlier);
    const watch = WRITING_TOOLS.includes(tool) ? this.#reply?.watchArguments(tool, read) : undefined;
    return watch && {
      push(delta) {
        let verdict: VerdictBuilder | undefined;
        watch.push(delta, () => verdict ??= new VerdictBuilder());
        return verdict ?? NO_VERDICT;
      },
      end(input, id) {
        const verdict = new VerdictBuilder();
        watch.end(input, id, verdict);
        return verdict;
      },
    };
  }

  /** Takes up a recorded branch without judging it, and the `once` rules spent in it. */
  resume(events: Iterable<RecordedEvent>, spent: Iterable<string>, facts: HostFacts): void {
    const history = this.#history = new History();
    // The session holds them anyway.
    history.keepsResults = true;
    let isRunning = false;
    for (const event of events) {
      if (event.type === "input") history.say(event.text, isRunning);
      else if (event.type === "message_start") history.dropPending();
      else if (event.type === "message_end") isRunning = event.stopReason === "toolUse";
      else if (event.type === "tool_call") history.begin(this.#pastCall(event, facts), "run", event.at);
      else if (event.type === "tool_result") {
        history.finish(this.#pastCall(event, facts), event.result, event.isError === true, event.at);
      }
    }
    history.dropPending();
    this.#state.budgets.spent = new Set(spent);
  }

  #call(data: CallData, facts: HostFacts, hasRun: boolean, waiting?: () => readonly Call[]): Call {
    const { cwd = "/", home = "/", project, disk, variables } = facts;
    const pendingState: CallSetting["pendingState"] = waiting &&
      ((real) => waiting().findLast((call) => call.writesTo(real).length > 0)?.stateOf(real));
    const { wrappers, lists } = this.#config;
    const isBuildOutput = (name: string): boolean => isListed(lists.buildOutput, name);
    const setting = { cwd, home, project, disk, variables, wrappers, isBuildOutput, pendingState };
    return this.#readCall(data, setting, hasRun);
  }

  #pastCall({ id, tool, input, original }: Omit<PastCall, "read">, facts: HostFacts): PastCall {
    return {
      id,
      tool,
      input: asPiRuns(tool, input),
      original,
      read: (input) => this.#call({ tool, input }, facts, true),
    };
  }

  #context(answers: Answers, call?: Call, index = this.#history.entries.length): Context {
    const { files: ruleFiles, lists } = this.#config;
    return { call, reply: this.#last.reply, past: this.#history, index, answers, ruleFiles, lists };
  }

  *#onCall(
    event: EventOf<"tool_call">,
    rules: readonly Rule[],
    host: HostFacts,
    verdict: VerdictBuilder,
  ): Asking<void> {
    const { id, tool } = event;
    const state = this.#state;
    const facts = { ...host, tool };
    const answers: Answers = new Map();
    const { pending } = this.#history;
    const waiting = (): Call[] =>
      pending.filter(({ status }) => status === "pending").map((entry) => entry.versions()[0]);
    const contextFor = (input: Input): CallContext =>
      this.#context(answers, this.#call({ tool, input }, host, false, waiting)) as CallContext;
    // Pi applies a rewrite to the very object that it passed.
    const original = contextFor({ ...asPiRuns(tool, event.input) });
    if (WRITING_TOOLS.includes(tool) && !this.#last.open?.hasJudged(id)) {
      yield* this.#onUnstreamed(original, answers, facts, verdict);
    }
    const callCase = { state, facts, verdict, answers, contextFor };
    const final = yield* judgeCall(state.applicable(rules, facts, verdict), original, callCase);
    const isRewritten = final !== original.call;
    verdict.input = isRewritten ? final.input : event.input;
    if (verdict.stop) this.#last.isOver = true;

    const { content, writes, results } = this.#keeps ??= keepsOf(this.#rules);
    const fate = verdict.action === "block" || verdict.action === "ask" ? verdict.action : "run";
    if ((content || writes) && host.disk?.read && fate !== "block") attempt(() => final.snapshot(!content));
    this.#history.keepsResults ||= results;
    const call = this.#pastCall({
      id,
      tool,
      input: final.input,
      original: isRewritten ? original.call.input : undefined,
    }, host);
    this.#history.begin(call, fate, event.at ?? host.now?.(), isRewritten ? [final, original.call] : [final]);
  }

  /** A write that never streamed, as from a script, is past interrupting. So a `retry` rule blocks it. */
  *#onUnstreamed(at: Context, answers: Answers, facts: HostFacts & EventFacts, verdict: VerdictBuilder): Asking<void> {
    const state = this.#state;
    const rules = state.applicable(this.#onArguments, facts, verdict);
    for (const hit of state.hits(yield* inquire(rules, [at], answers), facts, verdict)) {
      const { action } = hit.rule;
      const why = action === "retry" && verdict.action !== "block" ? this.#payForRetry({}) : undefined;
      state.fire(
        { ...hit, rule: { ...hit.rule, hook: "tool_call" } },
        verdict,
        why && `${why}, so the call runs.`,
        action === "retry" ? "block" : action,
      );
    }
  }

  *#onResult(event: EventOf<"tool_result">, host: HostFacts, verdict: VerdictBuilder): Asking<void> {
    const { tool, result, isError = false } = event;
    const index = this.#history.finish(this.#pastCall(event, host), result, isError, event.at ?? host.now?.());
    const rules = this.rulesOn("tool_result");
    if (rules.length === 0) return;
    const facts = { ...host, tool, isError };
    const answers: Answers = new Map();
    const versions = this.#history.parsedAt(index).map((call) => this.#context(answers, call, index));
    if (result) this.#redact(result, versions[0], facts, verdict);
    yield* this.#fireAll(rules.filter(({ action }) => action !== "redact"), facts, verdict, answers, versions);
  }

  #redactionsOn(at: Context, facts: EventFacts, verdict: VerdictBuilder): Rule[] {
    return this.#state.applicable(this.#state.redactions, facts, verdict).filter((rule) => {
      const isCovered = redacts(rule, at);
      if (!isCovered) verdict.note(rule, "quiet", "it does not cover this call");
      return isCovered;
    });
  }

  #redact(result: string, at: Context, facts: EventFacts, verdict: VerdictBuilder): void {
    const secrets = this.#redactionsOn(at, facts, verdict).flatMap((rule) => {
      const found = attempt(() => secretsIn(result, rule));
      if (found instanceof Failure) {
        verdict.result = WITHHELD;
        verdict.warnings.push(`Rule "${rule.name}" withheld a result that it could not check: ${found.cause}.`);
      } else if (found.length === 0) return verdict.note(rule, "quiet", "it finds nothing to hide"), [];
      this.#state.fire({ rule, matches: [], at, why: "it found something to hide" }, verdict);
      return found instanceof Failure ? [] : found;
    });
    if (secrets.length > 0) verdict.result ??= replaced(result, secrets, { start: 0, end: result.length });
  }

  *#fireAll(
    all: readonly Rule[],
    facts: EventFacts,
    verdict: VerdictBuilder,
    answers: Answers = new Map(),
    versions?: readonly Context[],
  ): Asking<void> {
    if (all.length === 0) return;
    const state = this.#state;
    const { stopReason } = facts;
    const judgements = yield* inquire(
      state.applicable(all, facts, verdict),
      versions ?? [this.#context(answers)],
      answers,
    );
    for (const hit of state.hits(judgements, facts, verdict)) {
      if (hit.rule.action !== "steer" || stopReason === undefined) state.fire(hit, verdict);
      else if (hit.rule.hook === "message_end" && stopReason === "toolUse") {
        this.#steer = "unpaid";
        state.fire(hit, verdict);
      } else state.fire(hit, verdict, this.#payForTurn(stopReason));
    }
  }

  /** Returns why no extra turn can be had. Steers that are due together share one. */
  #payForTurn(stopReason: string): string | undefined {
    const { budgets } = this.#state;
    const { maxSteers } = this.#config;
    if (wasCutOff(stopReason)) return "The run was cut off, so no turn is forced.";
    if (this.#steer === "paid") return undefined;
    if (budgets.steers >= maxSteers) return `maxSteers (${maxSteers}) is reached, so no turn is forced.`;
    budgets.steers++;
    this.#steer = "paid";
  }

  #payForRetry({ whyNoRetry }: HostFacts): string | undefined {
    const { budgets } = this.#state;
    const { maxRetries } = this.#config;
    const why = whyNoRetry?.() ?? (budgets.retries >= maxRetries ? `maxRetries (${maxRetries}) is reached` : undefined);
    if (!why) budgets.retries++;
    return why;
  }

  *#startReply(facts: HostFacts, verdict: VerdictBuilder): Asking<OpenReply> {
    this.#isRunning = true;
    this.#steer = "none";
    this.#history.dropPending();
    const answers: Answers = new Map();
    const reply = new OpenReply({
      state: this.#state,
      facts,
      at: this.#context(answers),
      answers,
      isOn: (rule) => this.#rules.some(({ name }) => name === rule.name),
      payForRetry: () => this.#payForRetry(facts),
    });
    yield* reply.start(this.#onText, this.#onArguments, verdict);
    return this.#reply = reply;
  }

  #onDelta(event: EventOf<"message_update">, reply: OpenReply, verdict?: VerdictBuilder): Verdict | undefined {
    const reports = reply.push(event);
    if (reports?.length) reply.report(reports, verdict ??= new VerdictBuilder());
    return verdict;
  }

  *#endReply(event: EventOf<"message_end">, facts: HostFacts, verdict: VerdictBuilder): Asking<void> {
    const { text, thinking = "", stopReason = "stop" } = event;
    const open = this.#reply ?? (yield* this.#startReply(facts, verdict));
    const reply = replyOf(text, thinking);
    this.#reply = undefined;
    if (!wasCutOff(stopReason)) open.report(open.end(reply), verdict);
    this.#isRunning = stopReason === "toolUse";
    this.#last = { reply, stopReason, isOver: open.isCut, open };
    if (!open.isCut) yield* this.#fireAll(this.rulesOn("message_end"), { ...facts, stopReason }, verdict);
  }

  *#endRun(stopReason: string, facts: HostFacts, verdict: VerdictBuilder): Asking<void> {
    this.#isRunning = false;
    this.#history.dropPending();
    if (this.#last.isOver) return;
    yield* this.#fireAll(this.rulesOn("agent_end"), { ...facts, stopReason }, verdict);
    // A tool can end the run before the model has seen a steer about it.
    if (this.#steer !== "none" && this.#payForTurn(stopReason) === undefined) verdict.raise("steer");
    this.#steer = "none";
  }
}
