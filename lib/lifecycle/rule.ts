import type { Input } from "../matcher/call.ts";
import type { Condition, Matchable } from "../matcher/conditions.ts";
import type { Action, Hook } from "./events.ts";

export type CountKind = "calls" | "errors" | "chars";

export interface CounterSpec {
  readonly countKind: CountKind;
  readonly gte?: number;
  readonly lte?: number;
  readonly tools: readonly string[];
  readonly resetOn: readonly string[];
}

export type Example = string | Input;

/** The one rule model. Every file format is translated into it. */
export interface Rule extends Matchable {
  readonly name: string;
  readonly reason: string;
  readonly hook: Hook;
  readonly action: Action;
  /** Tool names, with `*` as a wildcard. */
  readonly tools: readonly string[];
  readonly replacement?: string;
  readonly counter?: CounterSpec;
  readonly maxFires?: number;
  readonly once: boolean;
  /** Whether it also applies in a subagent. */
  readonly subagent: boolean;
  readonly requiresTools: readonly string[];
  readonly requireSuccess: boolean;
  readonly stopReason: readonly string[];
  readonly examples: { readonly match: readonly Example[]; readonly noMatch: readonly Example[] };
  /** The file or preset that holds it. Shown to people, and never acted on. */
  readonly source: string;
}

export interface Config {
  readonly enabled: boolean;
  /** False keeps `retry` rules from firing. */
  readonly reanswers: boolean;
  readonly maxRetries: number;
  readonly maxSteers: number;
  readonly ruleEdits: "confirm" | "allow" | "off";
  readonly wrappers: readonly string[];
  /** In order of precedence. Disabled and faulty rules are not among them. */
  readonly rules: readonly Rule[];
}

export function rulesInForce({ enabled, reanswers, rules }: Config): readonly Rule[] {
  return !enabled ? [] : reanswers ? rules : rules.filter(({ action }) => action !== "retry");
}

export function needsGit({ conditions }: Rule): boolean {
  return conditions.some((condition) => condition.kind === "builtin" && condition.name.startsWith("git_"));
}

function needsSession(condition: Condition): boolean {
  return condition.kind === "builtin" && condition.name !== "always" && condition.name !== "not_question_ending";
}

/** The rule less all that depends on the session around it, for judging one text or call alone. */
export function inIsolation(rule: Rule): Rule {
  const conditions = rule.conditions.filter((condition) => !needsSession(condition));
  return { ...rule, conditions, counter: undefined, requiresTools: [] };
}

/** What a `rewrite` changes: its first `runs` or pattern, though a path gives way to any other field. */
export function rewriteTarget<Each extends Condition>(conditions: readonly Each[]): Each | undefined {
  const candidates = conditions.filter(({ kind, negate }) => !negate && (kind === "runs" || kind === "pattern"));
  return candidates.find((condition) => !("field" in condition) || condition.field !== "path") ?? candidates[0];
}
