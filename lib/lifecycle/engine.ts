import type { Call, CallData } from "../matcher/call.ts";
import type { Disk, Place } from "../matcher/paths.ts";
import { FinishedText } from "../matcher/stream/finished_text.ts";
import { ruleOnCall } from "./call_ruling.ts";
import type { Event, Facts, Hook, Verdict } from "./events.ts";
import { History } from "./history.ts";
import { wasCutOff } from "./hooks.ts";
import { judge, type Reply, type Scene } from "./judge.ts";
import { type Occasion, Referee } from "./referee.ts";
import { ReplyWatch, type Reports } from "./reply_watch.ts";
import { type Config, needsGit, type Rule, rulesInForce } from "./rule.ts";
import { Ruling } from "./ruling.ts";

export interface HostFacts extends Facts {
  readonly disk?: Disk;
  /** Why the host must not interrupt just now, as when the user's input is waiting. */
  whyNoRetry?(): string | undefined;
}

/** Passed in, so that a host can load the shell parser only once a tool is called. */
export type CallReader = (data: CallData, place: Place, wrappers: readonly string[]) => Call;

type EventOf<Type> = Extract<Event, { type: Type }>;

const NONE: readonly never[] = Object.freeze([]);
const NO_VERDICT: Verdict = Object.freeze({ action: "allow", firings: NONE, outcomes: NONE, warnings: NONE });

const replyOf = (text = "", thinking = ""): Reply => ({
  text: new FinishedText(text),
  thinking: new FinishedText(thinking),
});

/** Turns a session's events into verdicts. It does no I/O, and applies none of them. */
export class Engine {
  readonly referee: Referee = new Referee();
  #history = new History();
  readonly #readCall: CallReader;
  #config!: Config;
  #rules: readonly Rule[] = [];
  #byHook = new Map<Hook, Rule[]>();
  #watch: ReplyWatch | undefined;
  #last = { reply: replyOf(), stopReason: "stop", wasInterrupted: false };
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
  }

  rulesOn(hook: Hook): readonly Rule[] {
    return this.#byHook.get(hook) ?? NONE;
  }

  handle(event: Event, facts: HostFacts = {}): Verdict {
    if (event.type === "message_update") return this.#onDelta(event, facts);
    const ruling = new Ruling();
    switch (event.type) {
      case "input":
        this.referee.budgets.startRequest();
        this.#history.hasEditsInRequest &&= this.#isRunning;
        this.#steer = "none";
        break;
      case "message_start":
        this.#startReply(facts, ruling);
        break;
      case "message_end":
        this.#endReply(event, facts, ruling);
        break;
      case "agent_end":
        this.#endRun(event.stopReason ?? this.#last.stopReason, facts, ruling);
        break;
      case "tool_call":
      case "tool_result":
        this.#onTool(event, facts, ruling);
        break;
      case "session_compact":
      case "session_shutdown":
        if (event.type === "session_compact") this.referee.budgets.spent.clear();
        this.#fireAll(event.type, facts, [this.#scene(facts)], ruling);
        break;
      default:
        throw new TypeError(`Unknown event type: ${(event as Event).type}`);
    }
    return ruling;
  }

  /** Whether git's state could change the verdict on this event. Asking git is slow, so hosts check first. */
  wantsGit(event: Event, facts: HostFacts): boolean {
    if (event.type === "input") return false;
    const all = this.rulesOn(event.type === "message_start" ? "message_update" : event.type);
    const occasion = "tool" in event ? { ...facts, tool: event.tool } : facts;
    // Counters move with the event, so they cannot rule a rule out yet.
    const rules = all.filter(needsGit).map((rule) => ({ ...rule, counter: undefined }));
    const applicable = this.referee.applicable(rules, occasion, new Ruling());
    if (applicable.length === 0 || !("tool" in event)) return applicable.length > 0;
    const rewrites = this.referee.applicable(all.filter(({ action }) => action === "rewrite"), occasion, new Ruling());
    const onCall = [...applicable, ...rewrites].map((rule) => ({
      ...rule,
      conditions: rule.conditionLogic === "and" ? rule.conditions.filter(({ kind }) => kind !== "builtin") : [],
    }));
    return judge(onCall, this.#scene(facts, event)).some((each) => !("holds" in each) || each.holds !== false);
  }

  /** Takes up a recorded branch from its tool results, without judging them, and the `once` rules spent in it. */
  resume(results: readonly EventOf<"tool_result">[], spent: Iterable<string>, facts: HostFacts): void {
    this.#history = new History();
    for (const result of results) this.#remember(result, facts);
    this.referee.budgets.spent = new Set(spent);
  }

  #remember({ tool, input, original, isError }: EventOf<"tool_result">, facts: HostFacts): void {
    const inputs = original ? [input, original] : [input];
    this.#history.record(tool, isError === true, () => inputs.map((input) => this.#call({ tool, input }, facts)));
  }

  #call(data: CallData, { cwd = "/", home = "/", disk }: HostFacts): Call {
    return this.#readCall(data, { cwd, home, disk }, this.#config.wrappers);
  }

  #scene(facts: HostFacts, data?: CallData): Scene {
    return { call: data && this.#call(data, facts), reply: this.#last.reply, history: this.#history, git: facts.git };
  }

  #onTool(event: EventOf<"tool_call" | "tool_result">, facts: HostFacts, ruling: Ruling): void {
    const { referee } = this;
    const { tool } = event;
    referee.counters.record(this.#rules, event);
    if (event.type === "tool_result") {
      this.#remember(event, facts);
      const versions = event.original ? [event, { ...event, input: event.original }] : [event];
      const scenes = versions.map((version) => this.#scene(facts, version));
      this.#fireAll(event.type, { ...facts, tool, isError: event.isError }, scenes, ruling);
    } else {
      const rules = referee.applicable(this.rulesOn(event.type), { ...facts, tool }, ruling);
      const sceneFor = (input: CallData["input"]): Scene & { call: Call } => (
        { ...this.#scene(facts), call: this.#call({ tool, input }, facts) }
      );
      ruleOnCall(rules, event.input, { referee, facts, ruling, sceneFor });
    }
    if (ruling.firings.some(({ action }) => action === "steer")) this.#steer = "unpaid";
  }

  #fireAll(hook: Hook, occasion: Occasion, scenes: readonly Scene[], ruling: Ruling): void {
    const rules = this.referee.applicable(this.rulesOn(hook), occasion, ruling);
    const { stopReason } = occasion;
    for (const hit of this.referee.hits(rules, scenes, occasion, ruling)) {
      if (hit.rule.action !== "steer" || stopReason === undefined) this.referee.fire(hit, ruling);
      else if (hook === "message_end" && stopReason === "toolUse") {
        this.#steer = "unpaid";
        this.referee.fire(hit, ruling);
      } else this.referee.fire(hit, ruling, this.#payForTurn(stopReason));
    }
  }

  /** Returns why no extra turn can be had. Steers that are due together share one. */
  #payForTurn(stopReason: string): string | undefined {
    const { budgets } = this.referee;
    const { maxSteers } = this.#config;
    if (wasCutOff(stopReason)) return "The run was cut off, so no turn is forced.";
    if (this.#steer === "paid") return undefined;
    if (budgets.steers >= maxSteers) return `maxSteers (${maxSteers}) is reached, so no turn is forced.`;
    budgets.steers++;
    this.#steer = "paid";
  }

  #startReply(facts: HostFacts, ruling: Ruling): ReplyWatch {
    this.#isRunning = true;
    this.#steer = "none";
    return this.#watch = new ReplyWatch(
      this.rulesOn("message_update"),
      this.referee,
      this.#scene(facts),
      facts,
      ruling,
    );
  }

  /** Runs for every token, so it allocates nothing until there is something to say. */
  #onDelta(event: EventOf<"message_update">, facts: HostFacts): Verdict {
    let ruling: Ruling | undefined;
    const watch = this.#watch ?? this.#startReply(facts, ruling = new Ruling());
    const reports = watch.isActive ? watch.push(event.delta, event.field ?? "text") : NONE;
    if (reports.length > 0) this.#onReports(reports, watch, facts, ruling ??= new Ruling());
    return ruling ?? NO_VERDICT;
  }

  #onReports(reports: Reports, watch: ReplyWatch, facts: HostFacts, ruling: Ruling): void {
    const { referee } = this;
    const { maxRetries } = this.#config;
    for (const { rule, hit, failure } of reports) {
      if (failure) referee.fail(rule, failure, ruling);
      // The user may have switched the rule off since the reply began.
      if (!hit || referee.muted.has(rule.name) || !this.#rules.some(({ name }) => name === rule.name)) continue;
      const found = { rule, match: hit.match, why: `matched at line ${hit.line}, column ${hit.column}` };
      if (rule.action !== "retry") referee.fire(found, ruling);
      else if (!watch.retry) {
        const isSpent = referee.budgets.retries >= maxRetries;
        const why = facts.whyNoRetry?.() ?? (isSpent ? `maxRetries (${maxRetries}) is reached` : undefined);
        referee.fire(found, ruling, why && `${why}, so the reply goes on.`);
        watch.retry = why ? "held back" : "interrupted";
        if (!why) return void referee.budgets.retries++;
      }
    }
  }

  #endReply(
    { text, thinking = "", stopReason = "stop" }: EventOf<"message_end">,
    facts: HostFacts,
    ruling: Ruling,
  ): void {
    const watch = this.#watch ?? this.#startReply(facts, ruling);
    this.#watch = undefined;
    this.#isRunning = stopReason === "toolUse";
    this.#last = { reply: replyOf(text, thinking), stopReason, wasInterrupted: false };
    const scene = this.#scene(facts);
    if (watch.isActive && !wasCutOff(stopReason)) this.#onReports(watch.end(scene), watch, facts, ruling);
    this.#last.wasInterrupted = watch.retry === "interrupted";
    if (!this.#last.wasInterrupted) this.#fireAll("message_end", { ...facts, stopReason }, [scene], ruling);
  }

  #endRun(stopReason: string, facts: HostFacts, ruling: Ruling): void {
    this.#isRunning = false;
    if (this.#last.wasInterrupted) return;
    this.#fireAll("agent_end", { ...facts, stopReason }, [this.#scene(facts)], ruling);
    // A tool can end the run before the model has seen a steer about it.
    if (this.#steer !== "none" && this.#payForTurn(stopReason) === undefined) ruling.raise("steer");
    this.#steer = "none";
  }
}
