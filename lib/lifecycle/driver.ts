/** Judges rules, and asks the host for the facts that can still change a result, the cheapest first. */
import { attempt, Failure } from "../base/failure.ts";
import { isGuard, isStricter } from "../language/actions.ts";
import { type Context, COSTLY, type Need, type Truth } from "../language/condition.ts";
import { evaluate } from "../language/evaluate.ts";
import type { Action } from "../language/events.ts";
import type { Rule } from "../language/rule.ts";

/** Work that may stop to ask. An answer is a value, a `Failure`, or undefined for "cannot tell". */
export type Asking<Result> = Generator<Need, Result, unknown>;

export type Answers = Map<string, unknown>;

export interface Judgement {
  readonly rule: Rule;
  truth: Truth | Failure;
  /** That of the version which gave the truth. */
  at: Context;
}

/** Runs to the end with answers that are at hand. */
export function answered<Result>(work: Asking<Result>, answer: (need: Need) => unknown): Result {
  let step = work.next();
  while (!step.done) step = work.next(answer(step.value));
  return step.value;
}

/** Runs to the end with answers that take time. */
export async function awaited<Result>(work: Asking<Result>, answer: (need: Need) => unknown): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(await answer(step.value));
  return step.value;
}

function judge(rule: Rule, versions: readonly Context[]): Judgement {
  let best: Judgement | undefined;
  for (const at of versions) {
    const truth = attempt(() => evaluate(rule.condition, at));
    if (truth instanceof Failure || truth.holds) return { rule, truth, at };
    const before = best?.truth as Truth | undefined;
    if (!before || (before.holds === false && truth.holds === undefined)) best = { rule, truth, at };
    else if (before.holds === undefined && truth.holds === undefined) {
      best!.truth = { ...before, unknowns: [...before.unknowns, ...truth.unknowns] };
    }
  }
  return best!;
}

function openNeeds({ truth }: Judgement, answers: Answers): Need[] {
  if (truth instanceof Failure || truth.holds !== undefined) return [];
  return truth.unknowns.flatMap(({ need }) => need && !answers.has(need.id) ? need : []);
}

/** The strictest action that keeps the call from running, whatever the open rules come to. */
function refusalAmong(judgements: readonly Judgement[]): Action | undefined {
  const due = judgements.filter(({ rule, truth }) => isGuard(rule.action) && (truth instanceof Failure || truth.holds));
  return (["stop", "block"] as const).find((action) => due.some(({ rule }) => rule.action === action));
}

/** @param versions A rule holds if it does in any of them. They read `answers`. */
export function* inquire(rules: readonly Rule[], versions: readonly Context[], answers: Answers): Asking<Judgement[]> {
  const judgements = rules.map((rule) => judge(rule, versions));
  let open = judgements.filter(({ truth }) => !(truth instanceof Failure) && truth.holds === undefined);
  while (open.length > 0) {
    const refusal = refusalAmong(judgements);
    const wanted = open.map((each) =>
      openNeeds(each, answers).filter(({ cost }) => cost < COSTLY || !refusal || isStricter(each.rule.action, refusal))
    );
    const [need] = wanted.flat().sort((a, b) => a.cost - b.cost);
    if (!need) break;
    answers.set(need.id, yield need);
    open = open.filter((_, index) => wanted[index].length > 0).map((each) => {
      const { truth } = each as { truth: Truth };
      const isAnswered = truth.holds === undefined && truth.unknowns.some((unknown) => unknown.need?.id === need.id);
      return isAnswered ? Object.assign(each, judge(each.rule, versions)) : each;
    });
  }
  return judgements;
}
