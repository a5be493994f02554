import type { Hook } from "../../lifecycle/events.ts";
import { HOOKS } from "../../lifecycle/hooks.ts";
import { checkRule } from "../check_rule.ts";
import { conditionsOf, testOf } from "../compile.ts";
import { isError, type Problem, warning } from "../diagnostics.ts";
import { isObject, type JsonObject, omit, type RawRule } from "../raw.ts";
import { CONDITION_KEYS, RULE_KEYS } from "../schema.ts";
import { unknownField } from "../shape.ts";
import { ruleList } from "./rule_list.ts";
import type { TranslatedRule, Translation } from "./translation.ts";

type Draft = Record<string, unknown>;
type Translated = Pick<TranslatedRule, "raw" | "problems">;

const KEYS = [...RULE_KEYS, "check"];
const STATE_KEYS = ["countKind", "gte", "lte", "tools"];

/** pi-shepherd passes over nulls and unknown keys, so here they only warn. */
function known(written: JsonObject, keys: readonly string[], path: Problem["path"], problems: Problem[]): Draft {
  const unknown = Object.keys(written).filter((key) => !keys.includes(key));
  for (const key of unknown.slice(0, 20)) {
    problems.push({ ...warning([...path, key], `ignored ${unknownField(key, keys)}`), atKey: true });
  }
  return Object.fromEntries(Object.entries(written).filter(([key, value]) => keys.includes(key) && value !== null));
}

function translateConditions(rule: Draft, subject: string, problems: Problem[]): void {
  const { check } = rule;
  delete rule.check;
  if (rule.pattern === "") delete rule.pattern;
  if (Array.isArray(rule.conditions) && rule.conditions.length === 0) delete rule.conditions;
  if (Array.isArray(rule.conditions)) {
    if ("pattern" in rule) {
      problems.push(
        warning(["pattern"], "`pattern` is ignored, because `conditions` win; move it into the list or remove it"),
      );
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
    rule.conditions = [omit({ pattern: rule.pattern, flags: rule.flags ?? "" }, []), { builtin: check }];
    delete rule.pattern;
  } else if (check) rule.builtin = check;

  if (testOf(rule) === "pattern" && subject === "reply") rule.flags ??= "";
  else if (!rule.flags || !testOf(rule)) delete rule.flags;
}

function applyDefaults(rule: Draft, hook: Hook): void {
  const { subject } = HOOKS[hook];
  const conditions = [rule, ...Array.isArray(rule.conditions) ? rule.conditions.filter(isObject) : []];
  const has = (key: string): boolean => conditions.some((condition) => key in condition);
  if (subject === "call") {
    const countsEveryTool = rule.state && !has("pattern");
    const hasNoCondition = hook === "tool_call" && !conditions.some(testOf);
    if (!countsEveryTool && !hasNoCondition && !has("writes") && !has("reads")) rule.tool ??= "bash";
    if (hook === "tool_call" && has("pattern") && /bash|powershell|\*/.test(String(rule.tool))) {
      rule.skipCommitMessage ??= true;
    }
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
  const own = conditionsOf(raw).map((condition) =>
    omit(condition as JsonObject, RULE_KEYS.filter((key) => !CONDITION_KEYS.includes(key)))
  );
  if (raw.conditionLogic === "or" && own.length > 1) {
    return {
      problems: [
        ...problems,
        warning(["action"], "this rule does not run: a rewrite with `or` needs a `replacement`; add one"),
      ],
    };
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
  const rule: Draft = omit({ name: comment ?? name, ...fields }, []);
  if (isObject(rule.state)) rule.state = known(rule.state, STATE_KEYS, ["state"], problems);

  const hook = (rule.hook ?? (rule.action === "retry" ? "message_update" : "tool_call")) as Hook;
  if (Object.hasOwn(HOOKS, hook)) {
    translateConditions(rule, HOOKS[hook].subject, problems);
    applyDefaults(rule, hook);
  }
  const usesRtk = rule.action === "rewrite" && rule.replacement === undefined;
  const ownNames: Readonly<Record<string, string>> = { name: "comment", ...!written.builtin && { builtin: "check" } };
  for (const problem of checkRule(usesRtk ? { ...rule, replacement: "" } : rule)) {
    const [key, ...rest] = problem.path;
    const own = Object.hasOwn(ownNames, key) ? ownNames[key] : undefined;
    problems.push(
      own
        ? { ...problem, path: [own, ...rest], message: problem.message.replace(`\`${key}\``, `\`${own}\``) }
        : problem,
    );
  }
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
