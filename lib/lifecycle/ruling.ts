import type { Firing, Outcome, Verdict } from "./events.ts";
import { ACTIONS } from "./hooks.ts";
import type { Rule } from "./rule.ts";

/** A verdict in the making. */
export class Ruling implements Verdict {
  action: Verdict["action"] = "allow";
  declare input?: Verdict["input"];
  readonly firings: Firing[] = [];
  readonly outcomes: Outcome[] = [];
  readonly warnings: string[] = [];

  note({ name }: Rule, result: Outcome["result"], why: string): void {
    this.outcomes.push({ rule: name, result, why });
  }

  add(firing: Firing, why: string): void {
    this.firings.push(firing);
    this.outcomes.push({ rule: firing.rule, result: "fired", why });
    this.raise(firing.action);
  }

  raise(action: Firing["action"]): void {
    if (this.action === "allow" || ACTIONS.indexOf(action) < ACTIONS.indexOf(this.action)) this.action = action;
  }
}
