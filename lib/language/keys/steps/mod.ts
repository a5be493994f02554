/** `needs` and `after`: steps that must come first, as `make lint` after a change to Go code. */
import { firstFew, quoted } from "../../../base/phrases.ts";
import { entriesOf, type JsonPath } from "../../../base/problems.ts";
import { distinctBy, groupBy, isObject, listed } from "../../../base/values.ts";
import { type Context, type Match, RANKS, Unknown } from "../../condition.ts";
import { BOUNDED, CONDITION, oneOrMore } from "../../fields.ts";
import { inHistory, type Key, ON_SITUATION, type Scope } from "../../key.ts";
import { Binder } from "../../names.ts";
import type { RawCondition } from "../../raw.ts";
import { latestCall, Recall } from "../../recall.ts";
import { any } from "../../tree.ts";
import { evidenceOf } from "../earlier.ts";
import { checkCommandNames } from "../runs.ts";
import { AfterGlobs } from "./after_files.ts";
import { type DueChange, type OpenStep, StepJudge, type Steps } from "./judge.ts";
import { type Entry, stepOf } from "./step.ts";

const MOST_TOLD = 9;

function clauseOn(change: DueChange, context: Context, root: string | undefined): string {
  if (change.path === undefined && change.moment < 0) return "";
  const evidence = evidenceOf(change, { ...context, call: latestCall(context) }, root);
  return change.path ? `, as ${evidence} has changed` : `, after ${quoted(evidence)}`;
}

/** A line for each change: what is needed for it, and why the runs so far did not count. */
function detailOf(missing: readonly OpenStep[], context: Context, root?: string): string {
  const lines = [...groupBy(missing, ({ change }) => change)].map(([change, open], index) => {
    if (index >= MOST_TOLD) return "";
    const needed = open.map(({ step }) =>
      step.map((way) => way.describe(change.allValues, context)).join(", or ")
    );
    const whys = open.flatMap(({ outcomes }) => outcomes).map(({ why }) => why?.());
    const sentence = `Still needed${clauseOn(change, context, root)}: ${needed.join("; ")}.`;
    return [sentence, ...new Set(whys)].filter(Boolean).join(" ");
  });
  return firstFew(lines, MOST_TOLD).join("\n");
}

function testSteps(steps: Steps, context: Context, root?: string): Match | boolean | Unknown {
  // The detail says itself when a hidden status is why a run did not count.
  const open = new StepJudge(steps, { ...context, trustsHiddenStatus: false }).openSteps();
  if (open instanceof Unknown) return open;
  if (open.length === 0) return false;
  const missing = open.filter(({ change, outcomes }) =>
    !change.isUnsure && outcomes.every(({ isDone }) => isDone === false)
  );
  // Each open step may have been done, or may not be due.
  if (missing.length === 0) return new Unknown();
  const values = distinctBy(missing.map(({ change }) => change.allValues), JSON.stringify);
  return { text: "", rank: RANKS.evidence, detail: detailOf(missing, context, root), values };
}

function compileSteps(raw: RawCondition, scope: Scope): Steps {
  const triggers = triggersOf(raw);
  const conditions = triggers.map((trigger) => trigger.raw);
  const binder = new Binder([scope.rule], scope.fields, scope.root);
  const ofAfter = new Binder(conditions, scope.fields, scope.root);
  const globs = new AfterGlobs(conditions, scope);
  const bound = [...binder.names, ...ofAfter.names];
  const steps = entriesOf<Entry>(raw, "needs").map(([entry, path]) =>
    stepOf(entry, bound, globs, { ...inHistory(scope, path, !scope.isNegated), rule: {} })
  );
  const trigger = any(
    triggers.map(({ raw, path }) => scope.compile(raw, inHistory(scope, path, scope.isNegated))),
  );
  const after = raw.after === undefined
    ? undefined
    : new Recall(trigger, ["after", raw.after], scope, { wanted: 1, binder: ofAfter });
  const hasOnlyGlobs = globs.written.length === conditions.length;
  return { hook: scope.hook, steps, after, globs, hasOnlyGlobs, binder };
}

/** The conditions of `after`, where a string is a glob on written files. */
export function triggersOf(raw: RawCondition): { raw: RawCondition; path: JsonPath }[] {
  return entriesOf(raw, "after").map(([each, path]) => ({
    raw: isObject(each) ? each : { writes: each },
    path,
  }));
}

export const needs: Key<{ needs: Entry | readonly Entry[]; after?: Entry | readonly Entry[] }> = {
  ...ON_SITUATION,
  name: "needs",
  roles: ["positional", "steps"],
  fields: {
    needs: {
      ...oneOrMore(
        "A step, or a list of steps that are all needed. It holds while one is missing. A string is a command that must have passed, and an object is a condition on an earlier call.",
        BOUNDED,
        CONDITION,
      ),
      holds: "conditions",
    },
    after: {
      ...oneOrMore(
        "Narrows needs: the steps are due only once a file that matches this glob has changed, or a call has met this condition. Commands must then run anew.",
        { ...BOUNDED, holds: "glob" },
        CONDITION,
      ),
      holds: "conditions",
    },
  },
  check: (raw) => checkCommandNames("needs", raw),
  compile(raw, scope) {
    const compiled = compileSteps(raw, scope);
    const { steps, after } = compiled;
    const written = steps.map((step) => `(${step.map(({ text }) => text).join(" or ")})`);
    const trigger = after ? ` after (${after.condition.text})` : "";
    return {
      text: `a step is missing of ${written.join(" and ")}${trigger}`,
      inner: [...listed(after), ...steps.flat().map(({ recall }) => recall)],
      test: (context) => testSteps(compiled, context, scope.root),
    };
  },
};
