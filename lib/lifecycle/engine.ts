/**
 * The engine of one session: events in, verdicts out. It does no I/O, and applies no verdict. What
 * it cannot see in an event comes from the host's `Answerers`. Its parts are in `engine/`.
 */
import type { Learned } from "../language/condition.ts";
import type { Event, Verdict } from "../language/events.ts";
import { type Answerers, statedAnswers } from "../language/fact_requests.ts";
import type { CallRecord } from "../language/past.ts";
import type { Config, Rule } from "../language/rule.ts";
import { shownBy, type ShownLines } from "../language/shown_lines.ts";
import type { Call } from "../matcher/call.ts";
import type { Command } from "../matcher/shell/command.ts";
import type { CallData, Input } from "../matcher/tools.ts";
import type { BudgetData, Count } from "./budgets.ts";
import { type Asking, drive } from "./driver.ts";
import { EngineCore } from "./engine/core.ts";
import { gateOf, hiddenChecksIn, judgeAtGate, recheck } from "./engine/gate.ts";
import type {
  EventOf,
  GateRecord,
  HostFacts,
  Observation,
  RecordedEvent,
} from "./engine/inputs.ts";
import { Replies } from "./engine/replies.ts";
import { hideInResult, judgeResult } from "./engine/results.ts";
import { takeUp } from "./engine/resume.ts";
import { History, type HistoryEntry } from "./history.ts";
import type { ArgumentWatch } from "./open_reply.ts";
import type { RuleSet } from "./rule_set.ts";
import { VerdictBuilder } from "./rule_state.ts";

export { replyOf } from "./engine/core.ts";
export type { GateRecord, HostFacts, Observation, RecordedEvent };

/** All that the engine knows besides history. It is plain data, so that a session can store it. */
export interface EngineState {
  readonly budgets: BudgetData;
  readonly counters: Record<string, Count>;
  readonly muted: readonly string[];
  readonly switchedOff: readonly string[];
  /** A rule has cut the reply or stopped the run. */
  readonly isOver: boolean;
}

const NOTHING = Object.freeze([]);
const NO_VERDICT: Verdict = Object.freeze({
  action: "allow",
  firings: NOTHING,
  outcomes: NOTHING,
  warnings: NOTHING,
});

export class Engine {
  readonly #core = new EngineCore();
  readonly #state = this.#core.state;
  readonly #replies = new Replies(this.#core);

  constructor(config: Config) {
    this.configure(config);
  }

  get rules(): RuleSet {
    return this.#core.rules;
  }

  get past(): History {
    return this.#core.past;
  }

  /** Budgets, counters and history carry over. */
  configure(config: Config): void {
    this.#core.configure(config);
  }

  /** Has the `redact` rules take in what the host knows of the user's secrets. */
  useLearned(learned: Learned): void {
    this.#state.knowledge = { ...this.#state.knowledge, learned };
  }

  /** The names of the rules that the user has muted. */
  get muted(): Set<string> {
    return this.#state.muted;
  }

  /** What this request has used of `maxRetries` and `maxSteers`. */
  get usage(): { readonly retries: number; readonly steers: number } {
    return this.#state.budgets;
  }

  get state(): EngineState {
    const { budgets, counters, muted, switchedOff } = this.#state;
    return {
      budgets: budgets.data,
      counters: counters.data,
      muted: [...muted],
      switchedOff: [...switchedOff],
      isOver: this.#core.isOver,
    };
  }

  set state({ budgets, counters, muted, switchedOff, isOver }: EngineState) {
    this.#state.budgets.data = budgets;
    this.#state.counters.data = counters;
    this.#state.muted = new Set(muted);
    this.#state.switchedOff = new Set(switchedOff);
    this.#core.isOver = isOver;
  }

  /** Whether the model is at work, so that a message of the user's joins the request. */
  get isRunning(): boolean {
    return this.#core.isRunning;
  }

  /** Starts a reply whose text is not watched. Calls that are still pending never ran. */
  nextReply(): void {
    this.#core.startReply();
  }

  /** Ends a run without judging its end, as when the user has interrupted it. */
  dropRun(): void {
    this.#core.endRun();
  }

  stateOf(rule: Rule): "on" | "muted" | "switched off" | "spent" {
    if (this.muted.has(rule.name)) return "muted";
    if (this.#state.isSwitchedOff(rule)) return "switched off";
    return rule.once && this.#state.budgets.spent.has(rule.name) ? "spent" : "on";
  }

  /** Returns a promise only if an answer is one. */
  judge(event: RecordedEvent, facts: HostFacts, answerers: Answerers): Verdict | Promise<Verdict> {
    return drive(this.#decide(event, facts), answerers);
  }

  /** Asks nothing: a fact is in `facts`, or is unknown. */
  handle(event: Event, facts: HostFacts = {}): Verdict {
    if (event.type === "message_update" && this.#replies.open) {
      return this.#replies.push(event) ?? NO_VERDICT;
    }
    return this.judge(event, facts, statedAnswers(facts)) as Verdict;
  }

  /** Judges the guards again on a call that was let through, and whose input has changed since. */
  recheck(event: EventOf<"tool_call">, facts: HostFacts): Verdict {
    return recheck(this.#core, { event, facts, unstreamed: this.#replies.unstreamedFor(event.id) });
  }

  /** Judges a call again by what it really changed, and amends history. */
  async observe(
    observation: Observation,
    facts: HostFacts,
    answerers: Answerers,
  ): Promise<Verdict> {
    const { judgeObservation } = await import("./engine/observation.ts");
    return await drive(judgeObservation(this.#core, observation, facts), answerers);
  }

  /** Parses a call that is still to be judged. */
  readCall(call: CallData, facts: HostFacts): Call {
    return this.#core.callOf(call, facts, { hasRun: false });
  }

  /** Whether a call that has come to the gate is a shell line of several commands. */
  isCompound(id: string): boolean {
    return (this.#entryOf(id)?.versions()[0].shell?.commands.length ?? 0) > 1;
  }

  /** A call that has been let through, as it will run. */
  pendingCall(id: string): Call | undefined {
    return this.past.pendingCall(id)?.versions()[0];
  }

  /** What a host must store of such a call, so that another process can judge its result. */
  gateOf(id: string): GateRecord | undefined {
    const entry = this.past.pendingCall(id);
    return entry && gateOf(entry);
  }

  /** Gives a pending call from a stored session its whole input again, secrets and all. */
  reopenCall(id: string, input: Input, facts: HostFacts): void {
    const entry = this.past.pendingCall(id);
    if (!entry || entry.parsed) return;
    entry.call = this.#core.pastCallOf({ ...entry.call!, input }, facts);
    entry.parsed = entry.versions();
  }

  /** The commands of that call whose exit status a rule needs, and the line's own does not tell. */
  hiddenChecksIn(id: string): Command[] {
    const entry = this.past.pendingCall(id);
    return entry ? hiddenChecksIn(this.#core, entry) : [];
  }

  /** Says that a call which was let through or asked about will not run. */
  refuse(id: string | undefined): void {
    const entry = this.past.pendingCall(id);
    if (!entry) return;
    this.past.settle(entry, "blocked");
    entry.record = { status: "blocked", met: {} };
  }

  /** What a host must store of a call that has ended. Undefined when its words tell all. */
  recordOf(id: string): CallRecord | undefined {
    const record = this.#entryOf(id)?.record;
    return this.rules.pastConditions.length > 0 || record?.changed ? record : undefined;
  }

  /** What a host that keeps no results must store, so that a file counts as read. */
  linesShownBy(id: string): ShownLines[] {
    const entry = this.rules.needsRecord ? this.#entryOf(id) : undefined;
    return entry?.text ? shownBy(entry.versions()[0], entry.text) : [];
  }

  /**
   * The text with placeholders for what `redact` rules match, or `WITHHELD` if one cannot finish.
   *
   * @param of The call whose result the text is part of. Only the rules that cover it apply.
   */
  hide(
    text: string,
    of?: { readonly call: CallData & { isError?: boolean }; readonly facts: HostFacts },
  ): string {
    if (!of || this.#state.redactions.length === 0) return this.#state.hide(text);
    return hideInResult(this.#core, text, of.call, of.facts);
  }

  /** For a call in the reply that is streaming. Undefined when no rule cares. */
  watchArguments(tool: string, facts: HostFacts): ArgumentWatch | undefined {
    return this.#replies.watchArguments(tool, facts);
  }

  /** Takes up a recorded branch without judging it, and the `once` rules spent in it. */
  resume(events: Iterable<RecordedEvent>, spent: Iterable<string>, facts: HostFacts): void {
    const core = this.#core;
    core.past = new History();
    core.past.keepsResults = true;
    core.isRunning = false;
    for (const event of events) takeUp(core, event, facts);
    core.state.budgets.spent = new Set(spent);
  }

  #entryOf(id: string): HistoryEntry | undefined {
    return this.past.entries.findLast(({ call }) => call?.id === id);
  }

  *#decide(event: RecordedEvent, facts: HostFacts): Asking<Verdict> {
    const core = this.#core;
    const replies = this.#replies;
    const { budgets, counters } = this.#state;
    const verdict = new VerdictBuilder();
    switch (event.type) {
      case "input":
        budgets.startRequest();
        core.past.say(event.text, core.isRunning);
        break;
      case "message_start":
        yield* replies.start(facts, verdict);
        break;
      case "message_update":
        if (!replies.open) yield* replies.start(facts, verdict);
        replies.push(event, verdict);
        break;
      case "message_end":
        yield* replies.end(event, facts, verdict);
        break;
      case "agent_end":
        yield* replies.endRun(event, facts, verdict);
        break;
      case "tool_call":
      case "tool_result":
        counters.record(core.rules.all, event);
        if (event.type === "tool_result") yield* judgeResult(core, event, facts, verdict);
        else yield* this.#judgeCall(event, facts, verdict);
        if (verdict.firings.some(({ action }) => action === "steer")) budgets.steer = "unpaid";
        break;
      case "session_compact":
      case "session_shutdown":
        if (event.type === "session_compact") budgets.spent.clear();
        yield* core.fireAll(core.rules.on(event.type), facts, verdict);
        break;
      default:
        throw new TypeError(`Unknown event type: ${(event as Event).type}`);
    }
    return verdict;
  }

  #judgeCall(event: EventOf<"tool_call">, facts: HostFacts, verdict: VerdictBuilder): Asking<void> {
    const rules = this.rules.on("tool_call");
    const unstreamed = this.#replies.unstreamedFor(event.id);
    return judgeAtGate(this.#core, {
      event,
      facts,
      verdict,
      rules,
      unstreamed,
      answers: new Map(),
    });
  }
}
