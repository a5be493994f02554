import { homedir } from "node:os";
import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isError } from "../config/diagnostics.ts";
import { counted } from "../config/phrases.ts";
import { Engine, type HostFacts } from "../lifecycle/engine.ts";
import type { Event, Firing, Verdict } from "../lifecycle/events.ts";
import { RecordingReader } from "../lifecycle/recording.ts";
import {
  mayInterrupt,
  type RetryEffect,
  type RetrySignal,
  type RetryState,
  step,
  WATCHING,
} from "../lifecycle/retry_machine.ts";
import { rulesInForce } from "../lifecycle/rule.ts";
import type { Call } from "../matcher/call.ts";
import { localDisk } from "../matcher/disk.ts";
import type { LiveConfig } from "./live_config.ts";
import { Outbox } from "./outbox.ts";
import { tell } from "./output.ts";
import { FIRING_ENTRY, type FiringRecord, remember } from "./records.ts";
import { summaryOf } from "./summary.ts";

const SUBAGENT_VARIABLES = ["PI_SUBAGENT_AGENT", "PI_SUBAGENT_SESSION", "PI_SUBAGENT_CHILD"];

/** One Pi session's engine, with the facts that it needs and the record of what it did. */
export class Session {
  readonly pi: ExtensionAPI;
  readonly live: LiveConfig;
  readonly engine: Engine;
  outbox: Outbox = new Outbox();
  retry: RetryState = WATCHING;
  /** Oldest first. */
  firings: FiringRecord[] = [];
  #Call: typeof Call | undefined;

  /** @param live Already loaded. */
  constructor(pi: ExtensionAPI, live: LiveConfig) {
    this.pi = pi;
    this.live = live;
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
    const results = branch.flatMap((entry) => reader.eventsOf(entry)).filter((event) => event.type === "tool_result");
    if (results.length > 0) await this.#loadShellParser();
    this.engine.resume(results, spent, this.factsFor(ctx));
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
      disk: localDisk,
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

  /** Fetches what the event's rules need, and judges it. */
  async judge(event: Event, ctx: ExtensionContext): Promise<Verdict> {
    if ("tool" in event) await this.#loadShellParser();
    let facts = this.factsFor(ctx);
    if (this.engine.wantsGit(event, facts)) {
      facts = { ...facts, git: await (await import("./git.ts")).gitState(ctx.cwd) };
      if (!facts.git) tell(ctx, "git status took too long, so the rules that need it did not fire this time.");
    }
    return this.judgeWith(event, facts, ctx);
  }

  judgeWith(event: Event, facts: HostFacts, ctx: ExtensionContext): Verdict {
    const verdict = this.engine.handle(event, facts);
    for (const warning of verdict.warnings) tell(ctx, warning);
    if (verdict.warnings.length > 0) this.showState(ctx);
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
    if (ctx.mode !== "tui") tell(ctx, summaryOf(record), record.heldBack ? "warning" : "info");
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
    const { referee } = this.engine;
    const rules = rulesInForce(config).filter(({ name }) => !referee.muted.has(name));
    const switchedOff = rules.filter((rule) => referee.isSwitchedOff(rule)).length;
    const errors = loaded.diagnostics.filter(isError).length + switchedOff;
    const warnings = loaded.diagnostics.filter((each) => !isError(each)).length;
    const phase = this.retry.name === "aborting" ? this.retry.then : this.retry.name;
    const parts = [
      config.enabled ? counted(rules.length - switchedOff, "rule") : "off",
      errors > 0 ? counted(errors, "error") : warnings > 0 && counted(warnings, "warning"),
      phase === "retrying" && `retry ${referee.budgets.retries}/${config.maxRetries}`,
      config.enabled && (!config.reanswers ? "retries off" : phase === "suspended" && "retries paused"),
    ];
    const text = `collie: ${parts.filter(Boolean).join(" · ")}`;
    ctx.ui.setStatus("collie", ctx.mode === "tui" ? ctx.ui.theme.fg(errors > 0 ? "error" : "dim", text) : text);
  }

  /** MCP tools are reached through codemode or a search, so they count though they are not active. */
  #callableTools(): string[] {
    const reachable = this.pi.getAllTools().filter(({ exposure }) =>
      exposure === "codemode" || exposure === "deferred"
    );
    return [...this.pi.getActiveTools(), ...reachable.map(({ name }) => name)];
  }

  async #loadShellParser(): Promise<void> {
    this.#Call ??= (await import("../matcher/call.ts")).Call;
  }
}
