import { isStricter } from "../language/actions.ts";
import type { Firing, Outcome, Verdict } from "../language/events.ts";
import type { Rule } from "../language/rule.ts";

/** A verdict in the making. */
export class VerdictBuilder implements Verdict {
  action: Verdict["action"] = "allow";
  declare input?: Verdict["input"];
  declare stop?: boolean;
  declare result?: string;
  readonly firings: Firing[] = [];
  readonly outcomes: Outcome[] = [];
  readonly warnings: string[] = [];

  note({ name }: Rule, result: Outcome["result"], why: string, isNear = false): void {
    this.outcomes.push(isNear ? { rule: name, result, why, isNear } : { rule: name, result, why });
  }

  add(firing: Firing, why: string): void {
    this.firings.push(firing);
    this.outcomes.push({ rule: firing.rule, result: "fired", why });
    if (firing.action === "stop") this.stop = true;
    // Programs that know nothing of `stop` test for `block`.
    this.raise(firing.action === "stop" && firing.hook === "tool_call" ? "block" : firing.action);
  }

  raise(action: Firing["action"]): void {
    if (this.action === "allow" || isStricter(action, this.action)) this.action = action;
  }
}
