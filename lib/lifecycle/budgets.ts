import type { Rule } from "../language/rule.ts";

/** How often rules may still fire. Only the user's input refills a request's budgets, so nothing can loop. */
export class Budgets {
  retries = 0;
  steers = 0;
  /** The `once` rules that have fired since the last compaction. */
  spent: Set<string> = new Set();
  readonly #fires = new Map<string, number>();

  startRequest(): void {
    this.retries = this.steers = 0;
    this.#fires.clear();
  }

  /** Why the rule may not fire again, if it may not. */
  whyCapped({ name, once, maxFires = Infinity }: Rule): string | undefined {
    if (once && this.spent.has(name)) return "it fires once, and has";
    if ((this.#fires.get(name) ?? 0) >= maxFires) return `it has reached maxFires (${maxFires}) in this request`;
  }

  /** Returns how often the rule has now fired in this request. */
  markFired({ name, once }: Rule): number {
    if (once) this.spent.add(name);
    const fires = (this.#fires.get(name) ?? 0) + 1;
    this.#fires.set(name, fires);
    return fires;
  }
}
