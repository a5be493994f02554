/** Fills in a valid raw rule's defaults and builds its matchers. */
import type { Hook } from "../lifecycle/events.ts";
import { HOOKS } from "../lifecycle/hooks.ts";
import type { Rule } from "../lifecycle/rule.ts";
import type { CallField, Condition, ReplyField, RunsQuery } from "../matcher/conditions.ts";
import { Pattern, type Vetting } from "../matcher/regex/pattern.ts";
import { forScope } from "../matcher/stream/view.ts";
import type { JsonPath } from "./diagnostics.ts";
import type { RawCondition, RawRule } from "./raw.ts";

export const TESTS = ["builtin", "runs", "writes", "reads", "pattern"] as const;

export function hookOf({ hook, action }: Pick<RawRule, "hook" | "action">): Hook {
  return hook ?? (action === "retry" ? "message_update" : "tool_call");
}

/** Which kind of condition this is. A builtin comes first, since it may take `runs` or `pattern` as its argument. */
export function testOf(raw: RawCondition): typeof TESTS[number] | undefined {
  return TESTS.find((test) => raw[test] !== undefined);
}

export function conditionsOf(raw: RawRule): readonly RawCondition[] {
  return testOf(raw) ? [raw] : raw.conditions ?? [];
}

/** Where a condition of `conditionsOf` stands in its rule. */
export function pathTo(raw: RawRule, index: number): JsonPath {
  return testOf(raw) ? [] : ["conditions", index];
}

export function flagsOf(raw: RawCondition, hook: Hook): string {
  return raw.flags ?? (testOf(raw) === "pattern" && HOOKS[hook].subject === "reply" ? "u" : "");
}

export function toolsOf(raw: RawRule): string[] {
  if (raw.tool !== undefined) return splitTools([raw.tool]);
  const isBarePattern = testOf(raw) === "pattern" && raw.field === undefined && HOOKS[hookOf(raw)].subject === "call";
  return [isBarePattern ? "bash" : "*"];
}

export function splitTools(names: readonly string[]): string[] {
  return names.flatMap((name) => name.split("|")).map((name) => name.trim()).filter(Boolean);
}

function compileCondition(raw: RawCondition, rule: RawRule, vetting?: Vetting): Condition {
  const hook = hookOf(rule);
  const negate = raw.negate ?? false;
  const regex = (source: string | undefined): Pattern | undefined =>
    source === undefined ? undefined : new Pattern(source, flagsOf(raw, hook), vetting);
  const pattern = regex(raw.pattern);
  const query: RunsQuery | undefined = raw.runs === undefined ? undefined : {
    words: raw.runs.trim().split(/\s+/),
    with: raw.with ?? [],
    without: raw.without ?? [],
    operand: regex(raw.operand),
  };
  const kind = testOf(raw)!;
  if (kind === "builtin") return { kind, negate, name: raw.builtin!, pattern, query };
  if (kind === "runs") return { kind, negate, query: query! };
  if (kind !== "pattern") return { kind, negate, globs: [raw[kind]!].flat().map((source) => ({ source })) };
  if (HOOKS[hook].subject === "reply") {
    return {
      kind: "reply",
      negate,
      field: (raw.field ?? "text") as ReplyField,
      ...forScope(pattern!, rule.scope ?? "prose"),
    };
  }
  const field = (raw.field ?? "main") as CallField;
  return { kind, negate, field, pattern: pattern!, skipCommitMessage: rule.skipCommitMessage ?? false };
}

export function compileRule(raw: RawRule, source: string, vetting?: Vetting): Rule {
  const hook = hookOf(raw);
  const tools = toolsOf(raw);
  const named = splitTools(raw.state?.tools ?? []);
  const counted = named.length > 0 ? named : tools;
  return {
    name: (raw.name ?? raw.comment)!,
    reason: raw.reason,
    hook,
    action: raw.action ?? HOOKS[hook].actions[0],
    tools,
    conditions: conditionsOf(raw).map((condition) => compileCondition(condition, raw, vetting)),
    conditionLogic: raw.conditionLogic ?? "and",
    replacement: raw.replacement,
    counter: raw.state && { ...raw.state, tools: counted, resetOn: splitTools(raw.resetOn ?? []) },
    maxFires: raw.maxFires,
    once: raw.once ?? false,
    subagent: raw.subagent ?? true,
    requiresTools: raw.requiresTools ?? [],
    requireSuccess: raw.requireSuccess ?? false,
    stopReason: raw.stopReason ?? (hook === "message_end" ? ["stop", "toolUse", "length"] : ["stop"]),
    examples: { match: raw.examples?.match ?? [], noMatch: raw.examples?.noMatch ?? [] },
    source,
  };
}
