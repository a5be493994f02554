import { describeCondition } from "../matcher/conditions.ts";
import { Failure } from "../matcher/failure.ts";
import { isAmong } from "../matcher/tools.ts";
import { Budgets } from "./budgets.ts";
import { Counters } from "./counters.ts";
import type { Facts, Firing } from "./events.ts";
import { isGuard } from "./hooks.ts";
import { judge, type Judgement, type Scene } from "./judge.ts";
import { clip, fillReason } from "./messages.ts";
import type { Rule } from "./rule.ts";
import type { Ruling } from "./ruling.ts";

/** The parts of an event that decide which rules apply to it at all. */
export interface Occasion extends Facts {
  readonly tool?: string;
  readonly isError?: boolean;
  readonly stopReason?: string;
}

export interface Hit {
  readonly rule: Rule;
  readonly match: string;
  readonly why: string;
}

/** A rule whose pattern has been mended is a new rule, and is no longer switched off. */
const identityOf = (rule: Rule): string => JSON.stringify([rule.name, ...rule.conditions.map(describeCondition)]);

/** The steps that every hook shares: which rules apply, which of them hold, and what firing costs. */
export class Referee {
  readonly budgets: Budgets = new Budgets();
  readonly counters: Counters = new Counters();
  readonly muted: Set<string> = new Set();
  readonly #switchedOff = new Set<string>();

  isSwitchedOff(rule: Rule): boolean {
    return this.#switchedOff.size > 0 && this.#switchedOff.has(identityOf(rule));
  }

  applicable(rules: readonly Rule[], occasion: Occasion, ruling: Ruling): Rule[] {
    return rules.filter((rule) => {
      const why = this.#whyNotApplicable(rule, occasion);
      if (why) ruling.note(rule, "quiet", why);
      return !why;
    });
  }

  /** The rules that hold in any of the scenes. The others are noted in the ruling. */
  hits(rules: readonly Rule[], scenes: readonly Scene[], facts: Facts, ruling: Ruling): Hit[] {
    const [scene, ...others] = scenes;
    const later: Rule[] = [];
    const hits = judge(rules, scene).flatMap((judgement, index) => {
      if (others.length > 0 && !(judgement instanceof Failure) && !judgement.holds) later.push(rules[index]);
      else return this.settle(rules[index], judgement, facts, ruling) ?? [];
      return [];
    });
    return later.length > 0 ? [...hits, ...this.hits(later, others, facts, ruling)] : hits;
  }

  /** Turns a judgement into a hit, or notes why it is none. */
  settle(rule: Rule, judgement: Judgement | Failure, facts: Facts, ruling: Ruling): Hit | undefined {
    if (judgement instanceof Failure) this.fail(rule, judgement, ruling);
    else if (!judgement.holds) ruling.note(rule, judgement.holds === false ? "quiet" : "undetermined", judgement.why);
    else if (rule.requiresTools.length > 0 && !facts.tools) {
      ruling.note(rule, "undetermined", `cannot tell: whether ${rule.requiresTools.join(" and ")} can be called`);
    } else return { rule, match: judgement.match, why: judgement.why };
  }

  /** A guard that cannot be judged stops the call. Any other rule is switched off. */
  fail(rule: Rule, { cause }: Failure, ruling: Ruling): void {
    if (isGuard(rule.action)) {
      const reason = `This call could not be checked against the rule, because ${cause}.`;
      ruling.add({ rule: rule.name, hook: rule.hook, action: "block", reason, match: "" }, cause);
      ruling.warnings.push(`Rule "${rule.name}" stopped a call that it could not check: ${cause}.`);
    } else {
      this.#switchedOff.add(identityOf(rule));
      ruling.note(rule, "quiet", cause);
      ruling.warnings.push(`Rule "${rule.name}" is switched off for this session: ${cause}.`);
    }
  }

  /** @param heldBack Why the rule only notifies this time. */
  fire({ rule, match: whole, why }: Hit, ruling: Ruling, heldBack?: string): Firing {
    const match = clip(whole);
    const fires = this.budgets.markFired(rule);
    const { count, chars } = rule.counter ? this.counters.of(rule) : { count: fires, chars: 0 };
    const reason = fillReason(rule.reason, { match, count, chars });
    if (rule.counter) this.counters.markFired(rule);
    const firing: Firing = { rule: rule.name, hook: rule.hook, action: rule.action, reason, match };
    ruling.add(heldBack ? { ...firing, action: "notify", heldBack } : firing, why);
    return firing;
  }

  #whyNotApplicable(rule: Rule, { tool, isError, stopReason, subagent, tools }: Occasion): string | undefined {
    if (tool !== undefined && !isAmong(rule.tools, tool)) return `it is for ${rule.tools.join(" or ")}`;
    if (this.muted.has(rule.name)) return "it is muted";
    if (this.isSwitchedOff(rule)) return "it is switched off for this session";
    if (subagent && !rule.subagent) return "it is skipped in subagents";
    if (isError && rule.requireSuccess) return "the call failed";
    if (stopReason !== undefined && !rule.stopReason.includes(stopReason)) return `the stop reason is ${stopReason}`;
    const missing = tools && rule.requiresTools.find((wanted) => !tools.some((name) => isAmong([wanted], name)));
    if (missing) return `the tool ${missing} is not available`;
    return this.budgets.whyCapped(rule) ?? this.counters.whyNotDue(rule);
  }
}
