import type { Hook } from "../../lifecycle/events.ts";
import { HOOK_NAMES, HOOKS } from "../../lifecycle/hooks.ts";
import { isAmong } from "../../matcher/tools.ts";
import { checkRule } from "../check_rule.ts";
import { conditionsOf, hookOf, splitTools, testOf } from "../compile.ts";
import { isError, MOST_PROBLEMS, type Problem, warning } from "../diagnostics.ts";
import { isObject, type JsonObject, omit, type RawRule } from "../raw.ts";
import { CONDITION_KEYS, RULE_KEYS } from "../schema.ts";
import { unknownField } from "../shape.ts";
import { ruleList } from "./rule_list.ts";
import type { TranslatedRule, Translation } from "./translation.ts";

type Draft = Record<string, unknown>;
type Translated = Pick<TranslatedRule, "raw" | "problems">;

const KEYS = [...RULE_KEYS, "check"];
const RULE_ONLY_KEYS = RULE_KEYS.filter((key) => !CONDITION_KEYS.includes(key));
const STATE_KEYS = ["countKind", "gte", "lte", "tools"];

const isFilled = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

/** pi-shepherd passes over nulls and unknown keys, so here they only warn. */
function known(written: JsonObject, keys: readonly string[], path: Problem["path"], problems: Problem[]): Draft {
  const draft: Draft = {};
  for (const key of Object.keys(written)) {
    if (keys.includes(key)) {
      if (written[key] !== null) draft[key] = written[key];
    } else if (problems.length < MOST_PROBLEMS) {
      problems.push({ ...warning([...path, key], `ignored ${unknownField(key, keys)}`), atKey: true });
    }
  }
  return draft;
}

function translateConditions(rule: Draft, subject: string, problems: Problem[]): void {
  const { check } = rule;
  delete rule.check;
  for (const key of ["pattern", "tool"]) if (rule[key] === "") delete rule[key];
  if (Array.isArray(rule.conditions) && rule.conditions.length === 0) delete rule.conditions;
  if (Array.isArray(rule.conditions)) {
    for (const [key, isGiven] of [["pattern", "pattern" in rule], ["check", check]]) {
      const message = `\`${key}\` is ignored, because \`conditions\` win; move it into the list or remove it`;
      if (isGiven) problems.push(warning([key as string], message));
    }
    delete rule.pattern;
    rule.conditions = rule.conditions.map((written, index) => {
      if (!isObject(written)) return written;
      const condition = known(written, CONDITION_KEYS, ["conditions", index], problems);
      if (condition.builtin && condition.builtin !== "has_read") return omit(condition, ["field", "pattern", "flags"]);
      if (testOf(condition) !== "pattern") return condition;
      return subject === "call" ? { field: "path", ...condition } : { flags: "", ...condition };
    });
  } else if (check && "pattern" in rule && check !== "has_read") {
    rule.conditions = [{ pattern: rule.pattern, flags: rule.flags ?? "" }, { builtin: check }];
    delete rule.conditionLogic;
    delete rule.pattern;
  } else if (check) rule.builtin = check;

  if (testOf(rule) === "pattern" && subject === "reply") rule.flags ??= "";
  else if (!rule.flags || !testOf(rule)) delete rule.flags;
}

function coversShell(tool: unknown = "*"): boolean {
  return typeof tool === "string" && ["bash", "powershell"].some((shell) => isAmong(splitTools([tool]), shell));
}

function applyDefaults(rule: Draft, hook: Hook): void {
  const { subject } = HOOKS[hook];
  const conditions = [rule, ...Array.isArray(rule.conditions) ? rule.conditions.filter(isObject) : []];
  const has = (key: string): boolean => conditions.some((condition) => key in condition);
  if (subject === "call") {
    const countsEveryTool = rule.state && !has("pattern");
    const hasNoCondition = hook === "tool_call" && !conditions.some(testOf);
    if (!countsEveryTool && !hasNoCondition && !has("writes") && !has("reads")) rule.tool ??= "bash";
    if (hook === "tool_call" && has("pattern") && coversShell(rule.tool)) rule.skipCommitMessage ??= true;
  }
  if (subject === "reply" && has("pattern")) rule.scope ??= "all";
  if (hook === "message_end" || hook === "agent_end") rule.maxFires ??= 1;
  if (subject === "nothing" && rule.action === "steer") rule.action = "notify";
  // pi-shepherd's own template sets these on every hook.
  if (subject !== "call" && !rule.state) delete rule.tool;
  if (hook !== "tool_result") delete rule.requireSuccess;
  if (hook !== "agent_end") delete rule.stopReason;
  if (rule.enabled === true) delete rule.enabled;
}

/** pi-shepherd's only rewrite puts `rtk ` before the whole line. */
function withRtk(raw: RawRule, problems: Problem[], hasRtk: () => boolean): Translated {
  const own = conditionsOf(raw).map((condition) => omit(condition as JsonObject, RULE_ONLY_KEYS));
  if (!coversShell(raw.tool) || (raw.conditionLogic === "or" && own.length > 1)) {
    const kind = coversShell(raw.tool) ? "with `or`" : "of this tool";
    const message = `this rule does not run: a rewrite ${kind} needs a \`replacement\`; add one`;
    return { problems: [...problems, warning(["action"], message)] };
  }
  const isActive = hasRtk();
  if (!isActive && raw.enabled !== false) {
    const cause = "with no `replacement` it puts `rtk` before the command, and `rtk` is not on the PATH";
    problems.push(warning(["action"], `this rule is inactive: ${cause}; install rtk or add a \`replacement\``));
  }
  const conditions = [{ field: "command", pattern: "^(?!rtk )" }, ...own];
  const rest = omit(raw as unknown as JsonObject, [...CONDITION_KEYS, "conditionLogic"]);
  return {
    raw: { ...rest, conditions, replacement: "rtk ", ...!isActive && { enabled: false } } as unknown as RawRule,
    problems,
  };
}

/** Points a problem of the translated rule at the field that the file has. */
function asWritten(problem: Problem, written: JsonObject): Problem {
  const key = problem.path[0] === "conditions" && !isFilled(written.conditions) ? problem.path[2] : problem.path[0];
  const own = key === "name" ? "comment" : key === "builtin" && !written.builtin ? "check" : key;
  if (own === undefined || own === problem.path[0]) return problem;
  return { ...problem, path: [own], message: problem.message.replace(`\`${key}\``, `\`${own}\``) };
}

function translateRule(written: unknown, hasRtk: () => boolean): Translated {
  if (!isObject(written)) return { problems: checkRule(written) };
  if (written.llmJudge || written.hook === "before_provider_request") {
    const [key, feature] = written.llmJudge
      ? ["llmJudge", "`llmJudge`"]
      : ["hook", "the hook `before_provider_request`"];
    return {
      problems: [warning([key], `this rule does not run: ${feature} is not supported; restate it with a condition`)],
    };
  }
  const problems: Problem[] = [];
  if (written.check === null || written.check === "") {
    problems.push(warning(["check"], "ignored an empty `check`; remove it"));
  }
  const { comment, name, ...fields } = known(written, KEYS, [], problems);
  const rule: Draft = omit({ name: comment ?? name, ...fields });
  if (isObject(rule.state)) rule.state = known(rule.state, STATE_KEYS, ["state"], problems);

  const hook = hookOf(rule);
  if (HOOK_NAMES.includes(hook)) {
    translateConditions(rule, HOOKS[hook].subject, problems);
    applyDefaults(rule, hook);
  }
  const usesRtk = rule.action === "rewrite" && rule.replacement === undefined && hook === "tool_call";
  // The prefix needs nothing to replace, so the rest is checked as any other rule is.
  const found = checkRule(usesRtk ? { ...rule, action: "notify" } : rule);
  problems.push(...found.map((problem) => asWritten(problem, written)));
  const raw = rule as unknown as RawRule;
  return usesRtk && !problems.some(isError) ? withRtk(raw, problems, hasRtk) : { raw, problems };
}

export function fromShepherd(value: unknown, hasRtk: () => boolean): Translation {
  const problems: Problem[] = [];
  const isWrapped = isObject(value) && "rules" in value;
  if (isWrapped) {
    problems.push(warning([], "only `rules` is read here, as a pi-shepherd file is a plain list; unwrap it"));
  }
  const listed = ruleList(isWrapped ? value.rules : value, isWrapped ? ["rules"] : [], problems);
  return {
    settings: {},
    rules: listed.map((entry) => ({ ...entry, ...translateRule(entry.written, hasRtk) })),
    problems,
  };
}
