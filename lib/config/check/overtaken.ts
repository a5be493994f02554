/** Finds rules that another rule keeps from acting. */
import { type Problem, warning } from "../../base/problems.ts";
import { isGuard } from "../../language/actions.ts";
import type { Rule } from "../../language/rule.ts";
import { testsIn } from "../../language/tree.ts";
import { isAmong } from "../../matcher/tools.ts";
import { implies, type Profile } from "./claims.ts";

/** Whether `wide` is sure to fire whenever `narrow` would. */
function covers(wide: Profile, narrow: Profile): boolean {
  const { counter, maxFires, once, subagent, requiresTools, requireSuccess, stopReason, tools, changedBy } = wide.rule;
  // An override may have narrowed it.
  if (counter || maxFires || once || requireSuccess || requiresTools.length > 0 || changedBy.length > 0) return false;
  return implies(narrow.claim, wide.claim) && (subagent || !narrow.rule.subagent) &&
    narrow.rule.tools.every((tool) => isAmong(tools, tool)) &&
    narrow.rule.stopReason.every((reason) => stopReason.includes(reason));
}

/** The rewrite leaves no command for a later rule on the same program. */
function replacesProgram({ condition, replacement }: Rule): boolean {
  const tests = testsIn(condition);
  const commands = tests.every(({ traits }) => traits.about === "command")
    ? tests.flatMap((each) => each.commands ?? [])
    : [];
  return commands.length > 0 && !commands.some(({ words }) => replacement!.split(/[\s/]+/).includes(words[0]));
}

function whyOvertaken(own: Profile, other: Profile, isEarlier: boolean): string | undefined {
  const { action, hook } = own.rule;
  const { action: others, name } = other.rule;
  const isBlocked = isGuard(others) && others !== "ask" && (action === "ask" || action === "rewrite");
  if (other.rule.hook !== hook || !(isBlocked || (isEarlier && others === action)) || !covers(other, own)) return;
  if (isBlocked) return `this never gets to ${action}: "${name}" blocks every call that it matches; narrow that rule`;
  if (action === "retry" || (action === "rewrite" && replacesProgram(other.rule))) {
    return `this is never reached: the earlier rule "${name}" takes all that it matches; put this one first`;
  }
  if (isGuard(action) && covers(own, other)) return `this repeats the earlier rule "${name}"; remove one of them`;
}

export function overtaken(index: number, profiles: readonly Profile[]): Problem[] {
  for (let other = 0; other < profiles.length; other++) {
    const why = other !== index && whyOvertaken(profiles[index], profiles[other], other < index);
    if (why) return [warning(["name"], why)];
  }
  return [];
}
