import { homedir } from "node:os";
import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Failure } from "../base/failure.ts";
import { counted, printable } from "../base/phrases.ts";
import { isError } from "../base/problems.ts";
import { mapStrings } from "../base/values.ts";
import { repositoryRoot } from "../facts/repository.ts";
import type { Need } from "../language/condition.ts";
import type { Event, Firing, Verdict } from "../language/events.ts";
import { rulesInForce } from "../language/rule.ts";
import { answered, awaited } from "../lifecycle/driver.ts";
import { Engine, type HostFacts } from "../lifecycle/engine.ts";
import type { Call, CallData } from "../matcher/call.ts";
import { localDisk } from "../matcher/files/disk.ts";
import type { Hide } from "./calls/secrets.ts";
import { RecordingReader } from "./formats/recording.ts";
import { FIRING_ENTRY, type FiringRecord, remember } from "./formats/records.ts";
import type { AgentMessage, Host } from "./host.ts";
import type { LiveConfig } from "./live_config.ts";
import { Outbox } from "./replies/outbox.ts";
import { mayInterrupt, type RetryEffect, type RetrySignal, type RetryState, step, WATCHING } from "./replies/retry.ts";
import { summaryOf } from "./ui/cards.ts";
import { tell } from "./ui/output.ts";

const SUBAGENT_VARIABLES = ["PI_SUBAGENT_AGENT", "PI_SUBAGENT_SESSION", "PI_SUBAGENT_CHILD"];

/** The facts that were fetched for a call, and that still hold if its input changes. */
export type KnownAnswers = Map<string, unknown>;

/** One Pi session's engine, with the facts that it needs and the record of what it did. */
export class Session {
  readonly pi: ExtensionAPI;
  readonly host: Host;
  readonly live: LiveConfig;
  readonly engine: Engine;
  outbox: Outbox = new Outbox();
  retry: RetryState = WATCHING;
  /** Oldest first. */
  firings: FiringRecord[] = [];
  #Call: typeof Call | undefined;
  readonly #project: string | undefined;
  /** What each event that is being judged waits for. Results are judged side by side. */
  readonly #waits = new Map<Event, string>();

  /** @param live Already loaded. */
  constructor(pi: ExtensionAPI, host: Host, live: LiveConfig) {
    this.pi = pi;
    this.host = host;
    this.live = live;
    this.#project = repositoryRoot(live.options.cwd);
    this.engine = new Engine(live.config, (...parts) => new this.#Call!(...parts));
  }

  /** Takes up the current branch: after a start, a resume or a move in the tree. */
  async restore(ctx: ExtensionContext): Promise<void> {
    const branch = ctx.sessionManager.getBranch();
    const { firings, spent, undelivered } = remember(branch);
    this.firings = firings;
    this.outbox = new Outbox();
    this.outbox.add(...undelivered);
    this.outbox.demoteSteers();
    const reader = new RecordingReader();
    const events = branch.flatMap((entry) => reader.eventsOf(entry));
    if (events.some((event) => "tool" in event)) await this.loadCallReader();
    this.engine.resume(events, spent, this.factsFor(ctx));
  }

  /** Picks up changed files. */
  async refresh(ctx: ExtensionContext): Promise<void> {
    if (await this.live.refresh(ctx)) this.reconfigure(ctx);
  }

  reconfigure(ctx: ExtensionContext): void {
    this.engine.configure(this.live.config);
    this.showState(ctx);
  }

  factsFor(ctx: ExtensionContext): HostFacts {
    return {
      cwd: ctx.cwd,
      home: homedir(),
      project: this.#project,
      disk: localDisk,
      variables: process.env,
      isLive: true,
      now: Date.now,
      subagent: SUBAGENT_VARIABLES.some((name) => process.env[name]),
      tools: this.live.loaded.config.rules.some(({ requiresTools }) => requiresTools.length > 0)
        ? this.#callableTools()
        : undefined,
      whyNoRetry: () => {
        if (!mayInterrupt(this.retry)) return "Re-answering is cancelled";
        return ctx.hasPendingMessages() ? "Your queued message comes first" : undefined;
      },
    };
  }

  /** Judges an event, and fetches the facts that its rules ask for. */
  async judge(event: Event, ctx: ExtensionContext, known?: KnownAnswers): Promise<Verdict> {
    if ("tool" in event) await this.loadCallReader();
    const verdict = await awaited(this.engine.decide(event, this.factsFor(ctx)), async (need) => {
      const { answerInPi } = await import("./answers/answers.ts");
      const answer = await answerInPi(need, {
        event,
        ctx,
        pi: this.pi,
        host: this.host,
        judgeModel: this.live.config.judgeModel,
        hide: (text) => this.engine.hide(text),
        showWait: (label) => this.#showWait(event, label, ctx),
      });
      // A check is handed the call, so its result may be about this very input.
      if (need.kind !== "fails" || (answer as { ignoredInput?: boolean }).ignoredInput) known?.set(need.id, answer);
      return answer;
    });
    return this.warned(verdict, ctx);
  }

  /** Judges the guards on a call that has changed. Nothing can be waited for by now. */
  rejudge(event: Extract<Event, { type: "tool_call" }>, ctx: ExtensionContext, known: KnownAnswers): Verdict {
    const answer = (need: Need): unknown =>
      known.has(need.id) ? known.get(need.id) : new Failure("another extension changed the call too late for that");
    return this.warned(answered(this.engine.recheck(event, this.factsFor(ctx)), answer), ctx);
  }

  get redacts(): boolean {
    return this.engine.rulesOn("tool_result").some(({ action }) => action === "redact");
  }

  /** Hides what the `redact` rules that cover this call match. */
  hiderFor(call: CallData & { isError?: boolean }, ctx: ExtensionContext): Hide {
    const of = { call, facts: this.factsFor(ctx) };
    // Most texts hold no secret at all, and then the call need not be read.
    return (text) => this.engine.hide(text) === text ? text : this.engine.hide(text, of);
  }

  hideIn<Value>(value: Value): Value {
    return mapStrings(value, (text) => this.engine.hide(text));
  }

  /** The output of the user's own shell commands passes no hook on its way into the session. */
  async withoutShellSecrets(messages: AgentMessage[], ctx: ExtensionContext): Promise<AgentMessage[]> {
    if (!this.redacts || !messages.some(({ role }) => role === "bashExecution")) return messages;
    await this.loadCallReader();
    return messages.map((message) => {
      if (message.role !== "bashExecution") return message;
      const { command, output, exitCode } = message;
      const hide = this.hiderFor({ tool: "bash", input: { command }, isError: exitCode !== 0 }, ctx);
      return { ...message, output: hide(output) };
    });
  }

  /** Ends the run as for a retry, with no correction to follow. */
  stopRun(firing: FiringRecord, ctx: ExtensionContext): void {
    this.retry = { name: "aborting", firing, then: "watching" };
    this.showState(ctx);
    // In print mode, Pi itself exits with 1 after an aborted reply.
    if (ctx.mode === "json") process.exitCode = 1;
    ctx.abort();
  }

  get isStopping(): boolean {
    return this.retry.name === "aborting" && this.retry.firing.action === "stop";
  }

  /** Tells the user of a verdict's warnings. */
  warned(verdict: Verdict, ctx: ExtensionContext): Verdict {
    if (verdict.warnings.length === 0) return verdict;
    for (const warning of verdict.warnings) tell(ctx, warning);
    this.showState(ctx);
    return verdict;
  }

  /** Records and shows a firing, and holds it for the model unless that hears of it another way. */
  record(firing: Firing, ctx: ExtensionContext, extra: Partial<FiringRecord> = {}): FiringRecord {
    const rule = this.engine.rulesOn(firing.hook).find(({ name }) => name === firing.rule);
    const isAdvice = ["notify", "steer", "rewrite"].includes(firing.action) && rule?.action !== "retry";
    const record: FiringRecord = {
      version: 1,
      ...firing,
      ...rule?.once && { once: true },
      ...isAdvice && firing.hook !== "session_shutdown" && { forModel: true },
      ...extra,
    };
    this.firings.push(record);
    if (record.forModel) this.outbox.add(record);
    this.pi.appendEntry(FIRING_ENTRY, record);
    // The TUI draws the entry as a card.
    if (ctx.mode !== "tui") {
      tell(ctx, summaryOf(record), record.heldBack || record.action === "stop" ? "warning" : "info");
    }
    return record;
  }

  signal(signal: RetrySignal, ctx: ExtensionContext): RetryEffect | undefined {
    const before = this.retry;
    const { state, effect } = step(before, signal);
    this.retry = state;
    if (state !== before) this.showState(ctx);
    return effect;
  }

  showState(ctx: ExtensionContext): void {
    if (!ctx.hasUI) return;
    const { config, loaded } = this.live;
    const { engine } = this;
    const rules = rulesInForce(config).filter(({ name }) => !engine.muted.has(name));
    const switchedOff = rules.filter((rule) => engine.stateOf(rule) === "switched off").length;
    const errors = loaded.diagnostics.filter(isError).length + switchedOff;
    const warnings = loaded.diagnostics.filter((each) => !isError(each)).length;
    const phase = this.retry.name === "aborting" ? this.retry.then : this.retry.name;
    const parts = [
      config.enabled ? counted(rules.length - switchedOff, "rule") : "off",
      errors > 0 ? counted(errors, "error") : warnings > 0 && counted(warnings, "warning"),
      phase === "retrying" && `retry ${engine.usage.retries}/${config.maxRetries}`,
      config.enabled && (!config.reanswers ? "retries off" : phase === "suspended" && "retries paused"),
      ...new Set(this.#waits.values()),
    ];
    const text = `collie: ${parts.filter(Boolean).join(" · ")}`;
    ctx.ui.setStatus("collie", ctx.mode === "tui" ? ctx.ui.theme.fg(errors > 0 ? "error" : "dim", text) : text);
  }

  /** The shell parser comes with it, so it is loaded only once a call needs it. */
  async loadCallReader(): Promise<void> {
    this.#Call ??= (await import("../matcher/call.ts")).Call;
  }

  /** MCP tools are reached through codemode or a search, so they count though they are not active. */
  #callableTools(): string[] {
    const reachable = this.pi.getAllTools().filter(({ exposure }) =>
      exposure === "codemode" || exposure === "deferred"
    );
    return [...this.pi.getActiveTools(), ...reachable.map(({ name }) => name)];
  }

  #showWait(event: Event, label: string | undefined, ctx: ExtensionContext): void {
    if (label !== undefined) this.#waits.set(event, printable(label));
    else if (!this.#waits.delete(event)) return;
    this.showState(ctx);
  }
}
