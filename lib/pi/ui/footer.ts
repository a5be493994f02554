/** pi-collie's part of Pi's footer: the number of rules, any fault, a retry, and what Pi waits for. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { counted, printable } from "../../base/phrases.ts";
import { isError } from "../../base/problems.ts";
import { rulesInForce } from "../../language/rule.ts";
import type { Engine } from "../../lifecycle/engine.ts";
import type { LiveConfig } from "../live_config.ts";
import type { RetryState } from "../replies/retry.ts";

export class Footer {
  readonly #live: LiveConfig;
  readonly #engine: Engine;
  readonly #retry: () => RetryState;
  /** Results are judged side by side, so there may be several. */
  readonly #waits: string[] = [];

  constructor(live: LiveConfig, engine: Engine, retry: () => RetryState) {
    this.#live = live;
    this.#engine = engine;
    this.#retry = retry;
  }

  during<Result>(label: string, work: Promise<Result>, ctx: ExtensionContext): Promise<Result> {
    this.#waits.push(label);
    this.show(ctx);
    return work.finally(() => {
      this.#waits.splice(this.#waits.indexOf(label), 1);
      this.show(ctx);
    });
  }

  show(ctx: ExtensionContext): void {
    if (!ctx.hasUI) return;
    const [{ config, loaded }, engine, retry] = [this.#live, this.#engine, this.#retry()];
    const states = rulesInForce(config).map((rule) => engine.stateOf(rule));
    const switchedOff = states.filter((state) => state === "switched off").length;
    const errors = loaded.diagnostics.filter(isError).length + switchedOff;
    const warnings = loaded.diagnostics.filter((each) => !isError(each)).length;
    const phase = retry.name === "aborting" ? retry.then : retry.name;
    const parts = [
      config.enabled ? counted(states.filter((state) => state !== "muted").length - switchedOff, "rule") : "off",
      errors > 0 ? counted(errors, "error") : warnings > 0 && counted(warnings, "warning"),
      phase === "retrying" && `retry ${engine.usage.retries}/${config.maxRetries}`,
      config.enabled && (!config.reanswers ? "retries off" : phase === "suspended" && "retries paused"),
      ...new Set(this.#waits),
    ];
    const text = printable(`collie: ${parts.filter(Boolean).join(" · ")}`);
    ctx.ui.setStatus("collie", ctx.mode === "tui" ? ctx.ui.theme.fg(errors > 0 ? "error" : "dim", text) : text);
  }
}
