/** Finds what is wrong with a raw rule. A rule with no error here compiles, and can fire. */
import { HOOK_NAMES, HOOKS, isGuard } from "../lifecycle/hooks.ts";
import { LIMITS } from "../matcher/limits.ts";
import { BUILT_IN_TOOLS, isShellTool } from "../matcher/tools.ts";
import { advise } from "./advice.ts";
import { canHold, checkCondition, sampleTools } from "./check_condition.ts";
import { checkPattern } from "./check_pattern.ts";
import { conditionsOf, flagsOf, hookOf, pathTo, testOf, TESTS, toolsOf } from "./compile.ts";
import { error, firstProblems, isError, type Problem, under, warning } from "./diagnostics.ts";
import { listOf } from "./phrases.ts";
import { isObject, type JsonObject, type RawCondition, type RawRule } from "./raw.ts";
import { RULE_SCHEMA } from "./schema.ts";
import { shapeChecker } from "./shape.ts";

const checkShape = shapeChecker(RULE_SCHEMA);

const actionOf = (raw: RawRule): string => raw.action ?? HOOKS[hookOf(raw)].actions[0];

function* checkAction(raw: RawRule): Generator<Problem> {
  const hook = hookOf(raw);
  const action = actionOf(raw);
  const { actions } = HOOKS[hook];
  if (!actions.includes(action as never)) {
    const home = Object.entries(HOOKS).find(([, other]) => other.actions.includes(action as never))![0];
    yield error(["action"], `\`${hook}\` cannot \`${action}\`; use ${listOf(actions)}, or the hook \`${home}\``);
  }
  for (const key of ["maxFires", "once"] as const) {
    if (raw[key] && isGuard(action)) {
      yield error([key], `\`${key}\` would let later calls past this \`${action}\` rule; remove it`);
    }
  }
  if (action !== "rewrite" && raw.replacement !== undefined) {
    yield warning(
      ["replacement"],
      `\`replacement\` does nothing for \`${action}\`; add \`"action": "rewrite"\` or remove it`,
    );
  }
  if (action === "rewrite" && raw.replacement === undefined) {
    yield error(["action"], "`rewrite` needs a `replacement`; add it");
  }
}

function* checkConditions(raw: RawRule): Generator<Problem> {
  const hook = hookOf(raw);
  yield* checkCondition(raw, hook);
  for (const [index, condition] of (raw.conditions ?? []).entries()) {
    const problems = checkCondition(condition, hook);
    if (!testOf(condition) && problems.length === 0) {
      problems.push(error([], `this condition tests nothing; add ${listOf(TESTS)}`));
    }
    yield* under(["conditions", index], problems);
  }
  const test = testOf(raw);
  if (test && raw.conditions?.length) {
    yield error([test], `\`${test}\` stands beside \`conditions\`; move it into the list`);
  }
  for (const key of ["flags", "negate"] as const) {
    if (!test && raw[key]) {
      yield error([key], `\`${key}\` belongs to one condition; move it beside the \`pattern\` that it is for`);
    }
  }
}

function* checkStream(raw: RawRule): Generator<Problem> {
  const conditions = conditionsOf(raw);
  const isWanted = (condition: RawCondition): boolean => testOf(condition) === "pattern" && !condition.negate;
  if (!conditions.some(isWanted)) {
    yield error(
      [],
      "a rule on a streaming reply needs a `pattern` that is not negated; add one, or use the hook `message_end`",
    );
  } else if (raw.conditionLogic === "or" && !conditions.every(isWanted)) {
    yield error(
      ["conditionLogic"],
      "on a streaming reply, `or` joins only plain patterns; use `and`, or the hook `message_end`",
    );
  }
}

function neverFires(raw: RawRule, tools: readonly string[]): Problem {
  const conditions = conditionsOf(raw);
  const samples = sampleTools(tools);
  const index = conditions.findIndex((condition) => !samples.some((tool) => canHold(condition, tool)));
  if (index < 0) {
    const remedy = "split the rule or join them with `or`";
    return error(["conditions"], `this can never fire: no tool meets all of these conditions; ${remedy}`);
  }
  const hopeless = conditions[index];
  const key = hopeless.field === undefined ? testOf(hopeless)! : "field";
  const fitting = listOf(BUILT_IN_TOOLS.filter((tool) => canHold(hopeless, tool)));
  const remedy = `set ${tools.some(isShellTool) ? "`field` to `command`, or " : ""}\`tool\` to ${fitting}`;
  const cause = `\`${hopeless.field ?? key}\` does not apply to ${listOf(tools)}`;
  return error([...pathTo(raw, index), key], `this can never fire: ${cause}; ${remedy}`);
}

function* checkCall(raw: RawRule): Generator<Problem> {
  const conditions = conditionsOf(raw);
  const tools = toolsOf(raw);
  const samples = sampleTools(tools);
  if (tools.length === 0) return yield error(["tool"], "`tool` names no tool; fill it in or remove it");
  if (conditions.length === 0 && raw.tool === undefined && !raw.state && hookOf(raw) === "tool_call") {
    yield error(
      [],
      'with no `tool` and no condition this would fire on every call; add one, or `"tool": "*"` if you mean it',
    );
  }
  const joins = raw.conditionLogic === "or" ? "some" : "every";
  if (conditions.length > 0 && !samples.some((tool) => conditions[joins]((condition) => canHold(condition, tool)))) {
    yield neverFires(raw, tools);
  }
  const isRewritable = (condition: RawCondition): boolean =>
    !condition.negate && /^(?:runs|pattern)$/.test(testOf(condition)!);
  if (raw.action === "rewrite" && !conditions.some(isRewritable)) {
    yield error(["action"], "`rewrite` has nothing to replace; add a `pattern` or `runs` that is not negated");
  }
}

function* checkOptions(raw: RawRule): Generator<Problem> {
  const hook = hookOf(raw);
  const { subject } = HOOKS[hook];
  const { gte = 0, lte = Infinity } = raw.state ?? {};
  if (gte > lte) yield error(["state", "lte"], "this can never fire: `lte` is below `gte`; raise it");
  if (
    raw.state?.countKind === "errors" && gte > 0 && raw.requireSuccess && hook === "tool_result" && !raw.state.tools
  ) {
    yield error(
      ["requireSuccess"],
      "this can never fire: a success ends the streak of errors; remove `requireSuccess`",
    );
  }
  const isUseful = {
    tool: subject === "call" || raw.state !== undefined,
    scope: subject === "reply",
    skipCommitMessage: subject === "call",
    requireSuccess: hook === "tool_result",
    stopReason: hook === "agent_end" || hook === "message_end",
  };
  for (const [key, holds] of Object.entries(isUseful)) {
    if (!holds && raw[key as keyof RawRule]) {
      yield warning([key], `\`${key}\` does nothing on \`${hook}\`; remove it, or set \`hook\``);
    }
  }
  if (raw.resetOn?.length && !raw.state) yield warning(["resetOn"], "`resetOn` does nothing without `state`; add it");
  for (const [list, examples] of Object.entries(raw.examples ?? {})) {
    const index = examples.findIndex((example) => typeof example !== "string");
    if (index >= 0 && subject !== "call") {
      yield error(["examples", list, index], `an example for \`${hook}\` is a string`);
    }
  }
}

function checkMeaning(raw: RawRule): Problem[] {
  const problems = [checkAction, checkConditions, checkOptions].flatMap((check) => firstProblems(check(raw)));
  // Such a rule is there only to switch off an earlier one of its name.
  const isStub = raw.enabled === false && conditionsOf(raw).length === 0;
  if (isStub || problems.some(isError)) return problems;
  const hook = hookOf(raw);
  const reach = hook === "message_update" ? checkStream(raw) : HOOKS[hook].subject === "call" ? checkCall(raw) : [];
  return [...problems, ...firstProblems(reach), ...firstProblems(advise(raw))];
}

/** The rest of a misshapen rule may mean something else once mended, but a bad regex stays bad. */
function* checkRegexes(rule: JsonObject): Generator<Problem> {
  const hook = hookOf(rule);
  if (!HOOK_NAMES.includes(hook)) return;
  const parts = [rule, ...Array.isArray(rule.conditions) ? rule.conditions : []];
  for (const [index, part] of parts.entries()) {
    if (!isObject(part)) continue;
    const { pattern, flags = flagsOf(part, hook) } = part;
    if (typeof pattern !== "string" || typeof flags !== "string" || pattern.length > LIMITS.patternLength) continue;
    const faults = checkPattern("pattern", pattern, flags, false).filter(isError);
    yield* under(index === 0 ? [] : ["conditions", index - 1], faults);
  }
}

export function checkRule(value: unknown): Problem[] {
  if (!isObject(value)) {
    return [error([], 'a rule must be an object, such as `{ "name": …, "pattern": …, "reason": … }`')];
  }
  const problems = checkShape(value);
  if (value.name === undefined && value.comment === undefined) {
    problems.push(error(["name"], "`name` is missing; add it"));
  }
  if (problems.length === 0) return checkMeaning(value as unknown as RawRule);
  const isStub = value.enabled === false && value.reason === undefined && !testOf(value) && !value.conditions;
  const advised = (problem: Problem): Problem =>
    isStub && problem.path[0] === "reason"
      ? error(problem.path, "`reason` is missing; add it, or switch a rule off by listing its name under `disable`")
      : problem;
  return [...problems.map(advised), ...firstProblems(checkRegexes(value))];
}
