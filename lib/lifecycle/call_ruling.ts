/** Rules on a tool call: rewrites in order, then guards on both versions, then advice. */
import type { Call, Input } from "../matcher/call.ts";
import type { CallCondition } from "../matcher/conditions.ts";
import { attempt, Failure } from "../matcher/failure.ts";
import type { Facts } from "./events.ts";
import { isGuard } from "./hooks.ts";
import { judge, type Scene } from "./judge.ts";
import type { Hit, Referee } from "./referee.ts";
import { rewriteTarget, type Rule } from "./rule.ts";
import type { Ruling } from "./ruling.ts";

export interface CallCase {
  readonly referee: Referee;
  readonly facts: Facts;
  readonly ruling: Ruling;
  /** The scene of the call with this input. */
  sceneFor(input: Input): Scene & { readonly call: Call };
}

type CallScene = ReturnType<CallCase["sceneFor"]>;

function rewritten(rule: Rule, scene: CallScene, { sceneFor }: CallCase): Input | undefined | Failure {
  const target = rewriteTarget(rule.conditions);
  // Under `or`, any of the alternatives may be the one that matched.
  const targets = rule.conditionLogic === "or" ? rule.conditions.filter((each) => rewriteTarget([each])) : [target];
  let { call } = scene;
  for (const condition of targets as CallCondition[]) {
    if (call !== scene.call || targets.length > 1) {
      const [judgement] = judge([{ ...rule, conditions: [condition] }], { ...scene, call });
      if (judgement instanceof Failure) return judgement;
      if (!judgement.holds) continue;
    }
    const input = attempt(() => call.rewritten(condition, rule.replacement!));
    if (input === undefined || input instanceof Failure) return input;
    call = sceneFor(input).call;
  }
  return call.input;
}

function applyRewrites(rules: readonly Rule[], original: CallScene, callCase: CallCase): {
  scene: CallScene;
  applied: Hit[];
  unmappable: Hit[];
} {
  const { referee, facts, ruling } = callCase;
  const result = { scene: original, applied: [] as Hit[], unmappable: [] as Hit[] };
  for (let next = 0; next < rules.length;) {
    // The remaining rules are judged together, and again only after one has changed the call.
    const { scene } = result;
    for (const judgement of judge(rules.slice(next), scene)) {
      const hit = referee.settle(rules[next++], judgement, facts, ruling);
      if (!hit) continue;
      const input = rewritten(hit.rule, scene, callCase);
      if (input instanceof Failure) referee.fail(hit.rule, input, ruling);
      else if (input === undefined) result.unmappable.push(hit);
      else if (JSON.stringify(input) === JSON.stringify(scene.call.input)) {
        ruling.note(hit.rule, "quiet", "it changes nothing");
      } else {
        result.applied.push(hit);
        result.scene = callCase.sceneFor(input);
        break;
      }
    }
  }
  return result;
}

export function ruleOnCall(rules: readonly Rule[], input: Input, callCase: CallCase): void {
  const { referee, facts, ruling } = callCase;
  const original = callCase.sceneFor(input);
  const rewrites = rules.filter(({ action }) => action === "rewrite");
  const { scene, applied, unmappable } = applyRewrites(rewrites, original, callCase);

  const guards = rules.filter(({ action }) => isGuard(action));
  const advice = rules.filter(({ action }) => action === "notify" || action === "steer");
  const hits = scene === original ? referee.hits([...guards, ...advice], [original], facts, ruling) : [
    ...referee.hits(guards, [original, scene], facts, ruling),
    ...referee.hits(advice, [original], facts, ruling),
  ];
  for (const hit of hits) referee.fire(hit, ruling);

  ruling.input = ruling.action === "block" ? input : scene.call.input;
  if (ruling.action === "block") {
    for (const { rule } of [...applied, ...unmappable]) ruling.note(rule, "quiet", "the call is blocked");
    return;
  }
  for (const hit of applied) referee.fire(hit, ruling);
  for (const hit of unmappable) {
    referee.fire(hit, ruling, "The match cannot be changed safely, so the call runs as written.");
  }
}
