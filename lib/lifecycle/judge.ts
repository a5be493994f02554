/** The one place where a rule's conditions are evaluated, whatever its hook. */
import type { Call } from "../matcher/call.ts";
import {
  type BuiltinCondition,
  type Condition,
  describeCondition,
  knownProbe,
  type Matchable,
  type Probe,
  type ReplyField,
} from "../matcher/conditions.ts";
import { attempt, type Failure } from "../matcher/failure.ts";
import type { FinishedText } from "../matcher/stream/finished_text.ts";
import type { Facts } from "./events.ts";
import type { History } from "./history.ts";

export type Reply = Readonly<Record<ReplyField, FinishedText>>;

/** Everything that a condition can look at. */
export interface Scene {
  readonly call?: Call;
  /** The last finished reply. */
  readonly reply: Reply;
  readonly history: History;
  readonly git?: Facts["git"];
}

export interface Judgement {
  /** Undefined when a missing fact decides it. */
  readonly holds: boolean | undefined;
  readonly match: string;
  readonly why: string;
}

const known = (holds: boolean | undefined): Probe => knownProbe(holds && "");

function endsWithQuestion(text: string): boolean {
  return /[?？؟][\s*_"'”’)）」\p{Extended_Pictographic}\p{Variation_Selector}]*$/u.test(text.trimEnd().slice(-32));
}

function probeBuiltin({ name, pattern, query }: BuiltinCondition, { git, history, reply }: Scene): Probe {
  switch (name) {
    case "always":
      return known(true);
    case "git_dirty":
      return known(git?.dirty);
    case "git_untracked":
      return known(git?.untracked);
    case "git_uncommitted":
      return known(git && (git.dirty || git.untracked));
    case "has_edits":
      return known(history.hasEditsInRequest);
    case "not_question_ending":
      return known(!endsWithQuestion(reply.text.text));
    case "has_read":
      return history.hasRead(pattern);
    case "edited_since":
      return history.editedSince(query!);
  }
}

function probe(condition: Condition, scene: Scene): Probe {
  if (condition.kind === "builtin") return probeBuiltin(condition, scene);
  if (condition.kind !== "reply") return scene.call!.probe(condition);
  const { pattern, view, field } = condition;
  const finished = scene.reply[field];
  return {
    isQuick: finished.through(view).shown.length <= pattern.quickLength,
    search(): string | false {
      const [span] = finished.find(pattern, view, 1);
      return span ? finished.text.slice(span.start, span.end) : false;
    },
  };
}

/** Three-valued `and` or `or`, which stops at the first condition that decides it. */
function combine({ conditions, conditionLogic }: Matchable, probes: readonly Probe[]): Judgement {
  if (conditions.length === 0) return { holds: true, match: "", why: "it has no condition to fail" };
  const deciding = conditionLogic === "or";
  let match = "";
  let unknown: Condition | undefined;
  for (const [index, condition] of conditions.entries()) {
    const found = probes[index].search();
    if (found === undefined) {
      unknown ??= condition;
      continue;
    }
    const holds = (found !== false) !== condition.negate;
    if (holds) match ||= found || "";
    if (holds === deciding) return { holds, match, why: explain(holds, describeCondition(condition)) };
  }
  if (unknown) return { holds: undefined, match, why: `cannot tell: ${describeCondition(unknown)}` };
  return { holds: !deciding, match, why: explain(!deciding, describeAll(conditions)) };
}

function explain(holds: boolean, description: string): string {
  return (holds ? "met: " : "not met: ") + description;
}

/** `join` would copy each description, which for a long pattern costs more than the search. */
function describeAll(conditions: readonly Condition[]): string {
  return conditions.reduce((all, condition) => (all && all + "; ") + describeCondition(condition), "");
}

export function judge(rules: readonly Matchable[], scene: Scene): (Judgement | Failure)[] {
  return rules.map((rule) => attempt(() => combine(rule, rule.conditions.map((each) => probe(each, scene)))));
}
