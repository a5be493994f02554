/** Decides which edits need the user's yes, and words the question. */
import { HOOK_NAMES, isGuard } from "../../lifecycle/hooks.ts";
import { clip } from "../../lifecycle/messages.ts";
import { printable } from "../../lifecycle/printable.ts";
import type { Rule } from "../../lifecycle/rule.ts";
import type { Entry } from "../layer.ts";
import type { Loaded } from "../loader.ts";
import { PRESET_NAMES, presetSource, rawPresetRules } from "../presets.ts";
import { isObject, type JsonObject } from "../raw.ts";
import { inline } from "./json_text.ts";
import type { Plan } from "./plan.ts";

export interface Question {
  readonly title: string;
  readonly detail: string;
  /** Why the edit needs a yes, as sentences. */
  readonly why: string;
}

interface Protected {
  readonly name: string | undefined;
  readonly action: string;
  readonly source: string;
}

const isProtected = (action: string): boolean => isGuard(action) || action === "rewrite";

/** A faulty rule counts as a guard unless it plainly is none, since its author may rely on it. */
function actionOf({ raw, written }: Pick<Entry, "raw" | "written">): string {
  const rule = raw ?? written;
  if (!isObject(rule)) return "none";
  const { action, hook = "tool_call" } = rule;
  if ("correctionPrompt" in rule && !action) return "retry";
  if (hook !== "tool_call" && HOOK_NAMES.includes(hook as never) && !isProtected(action as string)) return "notify";
  return ["ask", "rewrite", "retry", "notify", "steer"].includes(action as string) ? action as string : "block";
}

/** Also those that are not in force here, as a personal rule reaches other projects. */
function protectedRules(states: readonly Loaded[]): Protected[] {
  const layers = states.flatMap(({ places }) => places.flatMap(({ layer }) => layer ?? []));
  return [
    ...layers.flatMap(({ entries, file }) =>
      entries.map((entry) => ({ name: entry.name, action: actionOf(entry), source: file }))
    ),
    ...PRESET_NAMES.flatMap((preset) =>
      rawPresetRules(preset).map((raw) => (
        { name: raw.name, action: actionOf({ written: raw }), source: presetSource(preset) }
      ))
    ),
  ].filter(({ action }) => isProtected(action));
}

function* reasons({ file, oldRule, newRule, before, after }: Plan, inUse: Loaded): Generator<string> {
  const [oldAction, newAction] = [oldRule, newRule].map((entry) => entry && actionOf(entry));
  const isItself = ({ name, action, source }: Protected): boolean =>
    source === file && name === oldRule?.name && action === oldAction;
  const describe = ({ name, action, source }: Protected): string => `the ${action} rule ${inline(name)} in ${source}`;

  if (oldAction && isProtected(oldAction)) {
    yield `It ${newRule ? "changes" : "removes"} a rule whose action is ${oldAction}.`;
  }
  if (newAction === "rewrite" && oldAction !== "rewrite") {
    yield "It adds a rewrite, which changes calls before they run.";
  }
  // The host may hold the last good rules of a file that no longer parses.
  for (const other of protectedRules([before, inUse])) {
    if (other.name === undefined || isItself(other)) continue;
    if (other.name === newRule?.name) yield `It shares its name with ${describe(other)}, so one replaces the other.`;
    else if (other.name === oldRule?.name && other.action === "rewrite") yield `It can bring back ${describe(other)}.`;
  }

  const others = ({ config }: Loaded): Rule[] =>
    config.rules.filter(({ name, action }) => isProtected(action) && name !== oldRule?.name && name !== newRule?.name);
  const [was, will] = [before, after].map((state) => others(state).map(describe).join());
  if (was !== will) yield "It changes which other guards and rewrites are in force.";
}

function changedLines({ oldRule, newRule }: Plan): string[] {
  const [old, next] = [oldRule, newRule].map((entry): JsonObject => isObject(entry?.written) ? entry.written : {});
  // What decides a verdict is never cut short, so nothing can hide in the part that is not shown.
  const line = (sign: string, key: string, rule: JsonObject): string[] => {
    if (!Object.hasOwn(rule, key)) return [];
    const value = inline(rule[key]);
    return [`${sign} ${key}: ${key === "reason" || key === "examples" ? clip(value) : value}`];
  };
  return [...new Set([...Object.keys(old), ...Object.keys(next)])].flatMap((key) =>
    inline(old[key]) === inline(next[key]) ? line(" ", key, old) : [...line("-", key, old), ...line("+", key, next)]
  );
}

/** Undefined when the edit cannot weaken a guard or change what a call does. */
export function questionFor(plan: Plan, inUse: Loaded): Question | undefined {
  const why = [...new Set(reasons(plan, inUse))].join(" ");
  if (!why) return undefined;
  const verb = !plan.oldRule ? "add" : plan.newRule ? "change" : "delete";
  const { name } = (plan.oldRule ?? plan.newRule)!;
  return {
    title: printable(`Let the model ${verb} ${name === undefined ? "a rule" : `the rule ${inline(clip(name, 80))}`}?`),
    detail: [why, "", plan.file, ...changedLines(plan)].map(printable).join("\n"),
    why,
  };
}
