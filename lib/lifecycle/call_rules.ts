/** Rules on a tool call: rewrites in order, then guards on both versions, then advice. */
import { attempt, Failure } from "../base/failure.ts";
import { isGuard } from "../language/actions.ts";
import type { Context } from "../language/condition.ts";
import { evaluate, matchesOf } from "../language/evaluate.ts";
import { rewriteTargets, type Rule } from "../language/rule.ts";
import type { Call } from "../matcher/call.ts";
import type { Input } from "../matcher/tools.ts";
import { askAboutNewMarkers, noteMarkers, reviewHit } from "./changes/before_call.ts";
import { guardCommits } from "./changes/commit.ts";
import type { Hearing } from "./changes/hearing.ts";
import { type Asking, inquire, type Judgement } from "./driver.ts";
import { NOT_WRITTEN } from "./messages.ts";
import type { EventFacts, Hit, RuleState, VerdictBuilder } from "./rule_state.ts";

export type CallContext = Context & { readonly call: Call };

export interface CallCase {
  readonly state: RuleState;
  readonly facts: EventFacts;
  readonly verdict: VerdictBuilder;
  contextFor(input: Input): CallContext;
  hearingFor(context: CallContext): Hearing;
}

/** The rules that hold, each with all its places, and none whose places are all excused. */
function* reviewedHits(judgements: readonly Judgement[], callCase: CallCase): Asking<Hit[]> {
  const { state, facts, verdict, hearingFor } = callCase;
  const hits: Hit[] = [];
  for (const hit of state.hits(judgements, facts, verdict)) {
    const reviewed = yield* reviewHit(hit, hearingFor(hit.context as CallContext));
    if (reviewed) hits.push(reviewed);
    else verdict.note(hit.rule, "quiet", "what matches only moves, is waived, or puts a file back");
  }
  return hits;
}

/** Undefined when a match cannot be changed safely. */
function rewritten(
  rule: Rule,
  from: CallContext,
  { contextFor }: CallCase,
): CallContext | undefined {
  let context = from;
  // Under `any`, each of the alternatives may have matched.
  for (const target of rewriteTargets(rule.condition)) {
    const matches = matchesOf(evaluate(rule.condition, { ...context, collects: true })).filter((
      { by },
    ) => by === target);
    if (matches.length === 0) continue;
    const input = target.rewrite!(context.call, matches, rule.replacement!);
    if (input === undefined) return undefined;
    context = contextFor(input);
  }
  return context;
}

/**
 * A write that never streamed, as from a script, is past interrupting. So a `retry` rule blocks it.
 */
export function* judgeUnstreamed(
  rules: readonly Rule[],
  context: Context,
  callCase: CallCase,
): Asking<void> {
  const { state, facts, verdict } = callCase;
  const judgements = yield* inquire(state.applicable(rules, facts, verdict), [context]);
  for (const hit of yield* reviewedHits(judgements, callCase)) {
    const atGate: Hit = { ...hit, rule: { ...hit.rule, hook: "tool_call" } };
    if (hit.rule.action !== "retry") state.fire(atGate, verdict);
    else {
      const why = verdict.action === "block" ? undefined : state.budgets.payForRetry();
      state.fire(atGate, verdict, why && `${why}, so the call runs.`, "block");
    }
  }
}

function byKind(rules: readonly Rule[]): Record<"rewrites" | "guards" | "advice", Rule[]> {
  const rewrites: Rule[] = [];
  const guards: Rule[] = [];
  const advice: Rule[] = [];
  for (const rule of rules) {
    if (isGuard(rule.action)) guards.push(rule);
    else if (rule.action === "rewrite") rewrites.push(rule);
    else advice.push(rule);
  }
  return { rewrites, guards, advice };
}

/** Returns the call as it will run. */
export function* judgeCall(
  rules: readonly Rule[],
  original: CallContext,
  callCase: CallCase,
): Asking<Call> {
  const { state, facts, verdict } = callCase;
  const applied: Hit[] = [];
  const unmappable: Hit[] = [];
  const { rewrites, guards, advice } = byKind(rules);
  let final = original;
  for (const rule of rewrites) {
    const [hit] = state.hits(yield* inquire([rule], [final]), facts, verdict);
    if (!hit) continue;
    const next = attempt(() => rewritten(rule, final, callCase));
    if (next instanceof Failure) state.fail(rule, next, verdict);
    else if (next === undefined) unmappable.push(hit);
    else if (JSON.stringify(next.call.input) === JSON.stringify(final.call.input)) {
      verdict.note(rule, "quiet", "it changes nothing");
    } else {
      applied.push(hit);
      final = next;
    }
  }

  const judgements = final === original ? yield* inquire(guards.concat(advice), [original]) : [
    ...yield* inquire(guards, [original, final]),
    ...yield* inquire(advice, [original]),
  ];
  const hits = yield* reviewedHits(judgements, callCase);
  const isBlocked = verdict.action === "block" ||
    hits.some(({ rule }) => rule.action === "block" || rule.action === "stop");
  for (const hit of hits) {
    // Advice comes in a message of its own, where a line that was never written would mislead.
    const namesLines = !isGuard(hit.rule.action) && hit.matches.some(({ position }) => position);
    state.fire(isBlocked && namesLines ? { ...hit, guidance: [NOT_WRITTEN] } : hit, verdict);
  }
  const hearing = callCase.hearingFor(final);
  askAboutNewMarkers(final, hearing);
  yield* guardCommits(hearing);

  if (verdict.action === "block") {
    for (const { rule } of [...applied, ...unmappable]) {
      verdict.note(rule, "quiet", "the call is blocked");
    }
    return original.call;
  }
  noteMarkers(hearing);
  for (const hit of applied) state.fire(hit, verdict);
  for (const hit of unmappable) {
    state.fire(hit, verdict, "The match cannot be changed safely, so the call runs as written.");
  }
  return final.call;
}
