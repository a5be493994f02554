import type { Hook } from "../lifecycle/events.ts";
import { HOOKS } from "../lifecycle/hooks.ts";
import { BUILT_IN_TOOLS, isAmong, isShellTool, mayCarry, READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";
import { checkGlob, checkPattern } from "./check_pattern.ts";
import { flagsOf, testOf, TESTS } from "./compile.ts";
import { error, type Problem, warning } from "./diagnostics.ts";
import { closest, listOf, quoted } from "./phrases.ts";
import type { RawCondition } from "./raw.ts";

/** The field that each of these only makes sense beside. */
const NEEDS = { field: "pattern", with: "runs", without: "runs", operand: "runs" } as const;
const ARGUMENTS: Readonly<Record<string, string>> = { has_read: "pattern", edited_since: "runs" };

function checkParts(raw: RawCondition): Problem[] {
  const problems: Problem[] = [];
  const tests = TESTS.filter((test) => raw[test] !== undefined && test !== ARGUMENTS[raw.builtin ?? ""]);
  if (tests.length > 1) {
    problems.push(error([tests[1]], `${listOf(tests, "and")} are separate conditions; list them in \`conditions\``));
  }
  for (const [key, needed] of Object.entries(NEEDS)) {
    if (key in raw && !(needed in raw)) problems.push(error([key], `\`${key}\` needs \`${needed}\` beside it; add it`));
  }
  if (raw.builtin === "edited_since" && raw.runs === undefined) {
    problems.push(
      error(["builtin"], '`edited_since` needs the command to look for; add one such as `"runs": "npm test"`'),
    );
  }
  if (raw.runs !== undefined && /[|&;<>"'*]|^\s*-/.test(raw.runs)) {
    const remedy = "join several with `conditions`, and test arguments with `with` or `operand`";
    problems.push(error(["runs"], `\`runs\` names one program and its subcommands in plain words; ${remedy}`));
  }
  if (raw.runs !== undefined && /^\s*\w+=/.test(raw.runs)) {
    problems.push(error(["runs"], "`runs` starts with the program and sees past variables; remove the variable"));
  }
  if (raw.operand !== undefined && /^(?:\^-|--)[-\w]/.test(raw.operand)) {
    problems.push(warning(["operand"], "flags are not operands; put this one in `with`"));
  }
  if (raw.flags && testOf(raw) && raw.pattern === undefined && raw.operand === undefined) {
    problems.push(
      warning(["flags"], "`flags` are for a regex, and there is none here; put a command's flags in `with`"),
    );
  }
  const excluded = new Set(raw.without);
  if (raw.with?.length && raw.with.every((word) => excluded.has(word))) {
    problems.push(error(["without"], "`without` rules out everything in `with`, so this never holds; remove one"));
  }
  const spaced = [...raw.with ?? [], ...raw.without ?? []].find((word) => /^-[\w-]+(?:\s+-|\s*[|,])/.test(word));
  if (spaced) {
    const key = raw.with?.includes(spaced) ? "with" : "without";
    problems.push(warning([key], `${quoted(spaced)} is taken as a single flag; give each flag as an item of its own`));
  }
  return problems;
}

function checkHook(raw: RawCondition, hook: Hook): Problem[] {
  const { subject, fields } = HOOKS[hook];
  const test = testOf(raw);
  if (test === "builtin") {
    const isTooEarly = raw.builtin === "not_question_ending" && hook === "message_update";
    return isTooEarly ? [error([test], "a streaming reply has no ending yet; use the hook `message_end`")] : [];
  }
  if (test && (subject === "nothing" || (test !== "pattern" && subject !== "call"))) {
    const remedy = subject === "nothing"
      ? "use a `builtin` or no condition"
      : "use the hook `tool_call` or `tool_result`";
    return [error([test], `\`${hook}\` has nothing for \`${test}\` to test; ${remedy}`)];
  }
  const { field } = raw;
  if (field === undefined || fields.includes(field) || (subject === "call" && /^input\../.test(field))) return [];
  const carrier = Object.entries(HOOKS).find(([, other]) => other.fields.includes(field))?.[0];
  const meant = field === "content" || field === "newText" ? "text" : closest(field, fields);
  const remedy = meant
    ? `did you mean \`${meant}\`?`
    : `use ${listOf(subject === "call" ? [...fields, "input.KEY"] : fields)}${
      carrier ? `, or the hook \`${carrier}\`` : ""
    }`;
  return [error(["field"], `\`${hook}\` never carries the field ${quoted(field)}; ${remedy}`)];
}

export function checkCondition(raw: RawCondition, hook: Hook): Problem[] {
  const isReply = testOf(raw) === "pattern" && HOOKS[hook].subject === "reply";
  const regexes = (["pattern", "operand"] as const).flatMap((key) =>
    raw[key] === undefined ? [] : checkPattern(key, raw[key], flagsOf(raw, hook), isReply)
  );
  const globs = (["writes", "reads"] as const).flatMap((key) => {
    const given = raw[key] ?? [];
    return typeof given === "string"
      ? checkGlob([key], given)
      : given.flatMap((glob, index) => checkGlob([key, index], glob));
  });
  return [...checkParts(raw), ...checkHook(raw, hook), ...regexes, ...globs];
}

/** Whether the condition can hold for a call of this tool. */
export function canHold(raw: RawCondition, tool: string): boolean {
  const test = testOf(raw);
  if (raw.negate || test === "builtin") return true;
  if (test === "runs") return isShellTool(tool);
  if (test === "pattern") {
    const { field } = raw;
    return (field !== "command" && field !== "path" && field !== "glob") || mayCarry(tool, field);
  }
  return isShellTool(tool) || (test === "writes" ? WRITING_TOOLS : READING_TOOLS).includes(tool);
}

/** One tool for each way in which the named ones can behave. */
export function sampleTools(tools: readonly string[]): string[] {
  // A wildcard may also stand for a tool that is not built in.
  const others = tools.filter((name) => !BUILT_IN_TOOLS.includes(name)).slice(0, 1);
  return [...BUILT_IN_TOOLS.filter((tool) => isAmong(tools, tool)), ...others];
}
