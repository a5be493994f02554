/** The shape of `collie.jsonc`. It validates files, and `rules/schema.json` is generated from it. */
import { arr, bool, int, obj, oneOf, opt, type Schema, str, unsafe } from "@earendil-works/pi-schema";
import { ACTIONS, HOOK_NAMES, HOOKS } from "../lifecycle/hooks.ts";
import { BUILTINS } from "../matcher/conditions.ts";
import { LIMITS } from "../matcher/limits.ts";
import { PRESET_NAMES } from "./presets.ts";
import type { RawRule, Settings } from "./raw.ts";

const NOT_BLANK = "\\S";
const text = (description: string) => opt(str({ pattern: NOT_BLANK, description }));
const flag = (description: string) => opt(bool({ description }));
const texts = (description: string) => opt(arr(str({ pattern: NOT_BLANK }), { description }));
const count = (minimum: number, description: string) => opt(int({ minimum, description }));
const regex = (description: string) => opt(str({ minLength: 1, maxLength: LIMITS.patternLength, description }));
const globs = (description: string) => {
  const glob = { pattern: NOT_BLANK, maxLength: LIMITS.patternLength };
  return opt(
    unsafe<string | string[]>({ type: ["string", "array"], ...glob, items: str(glob), minItems: 1, description }),
  );
};
const examples = (description: string) =>
  opt(arr(unsafe<string | Record<string, unknown>>({ type: ["string", "object"] }), { description }));

const FIELDS = [...new Set(Object.values(HOOKS).flatMap(({ fields }) => fields))];
const hookList = Object.entries(HOOKS).map(([name, { when, actions }]) => `${name}: ${when} (${actions.join(", ")})`);

const conditionFields = {
  field: opt(str({ description: `What the pattern tests: ${FIELDS.join(", ")} or input.KEY.`, examples: FIELDS })),
  pattern: regex("A JavaScript regex, without slashes around it. In JSON each backslash is doubled."),
  flags: opt(str({ description: "The regex's flags. The default is u on reply text, and none elsewhere." })),
  runs: text("A program and its subcommands, such as git push, that the shell line would really run."),
  with: texts("For runs: the command has any of these flags or words."),
  without: texts("For runs: the command has none of these flags or words."),
  operand: regex("For runs: a regex that one of the command's operands matches."),
  writes: globs("A glob, or a list of them, matching a file that the call changes."),
  reads: globs("A glob, or a list of them, matching a file that the call reads."),
  builtin: opt(
    oneOf(BUILTINS, { description: "A fact about the session. has_read takes pattern; edited_since takes runs." }),
  ),
  negate: flag("Inverts the condition."),
};

const rule = obj({
  name: text("The rule's name. A later rule of the same name replaces this one."),
  comment: text("The rule's name, when there is no name."),
  reason: str({ pattern: NOT_BLANK, description: "What the model is told. It may hold {match}, {count} and {chars}." }),
  hook: opt(oneOf(HOOK_NAMES, {
    description: `When the rule is judged: message_update for retry, else tool_call by default. ${
      hookList.join("; ")
    }.`,
  })),
  action: opt(
    oneOf(ACTIONS, { description: "What happens when the rule fires. The default is its hook's first action." }),
  ),
  tool: text("Tool names joined by |, with * as a wildcard. The default is bash for a bare pattern, else every tool."),
  ...conditionFields,
  conditions: opt(
    arr(obj(conditionFields), { description: "Several conditions, in place of one on the rule itself." }),
  ),
  conditionLogic: opt(oneOf(["and", "or"], { description: "How the conditions are joined. The default is and." })),
  scope: opt(oneOf(["prose", "all"], {
    description: "For reply text: prose (the default) skips code, block quotes and quotations; all skips nothing.",
  })),
  skipCommitMessage: flag("Hides the message of a git commit from command patterns."),
  replacement: opt(
    str({ description: "For rewrite: replaces the pattern's matches ($1 works), or the words of runs." }),
  ),
  state: opt(obj({
    countKind: oneOf(["calls", "errors", "chars"], {
      description: "Calls, errors in a row, or characters of results.",
    }),
    gte: count(0, "The rule fires at this count and at each multiple of it."),
    lte: count(0, "The rule is quiet past this count."),
    tools: texts("The tools that are counted. The default is the rule's own."),
  }, { description: "A counter that the rule waits for." })),
  resetOn: texts("A successful call of one of these tools zeroes the counter."),
  maxFires: count(1, "The most times that the rule fires in one user request. Not for block or ask."),
  once: flag("The rule fires once in a session, and again after each compaction. Not for block or ask."),
  enabled: flag("False switches the rule off."),
  subagent: flag("False skips the rule in subagents."),
  requiresTools: texts("The rule applies only while all of these tools can be called."),
  requireSuccess: flag("For tool_result: skips calls that failed."),
  stopReason: opt(arr(oneOf(["stop", "length", "toolUse", "error", "aborted"]), {
    minItems: 1,
    description: "The ways of ending that the rule applies to. For agent_end the default is stop.",
  })),
  examples: opt(obj({
    match: examples("Texts for the rule's main field, or tool inputs, on which it fires."),
    noMatch: examples("Texts for the rule's main field, or tool inputs, on which it stays quiet."),
  }, { description: "Cases that pi-collie test runs." })),
});

const settings = obj({
  $schema: opt(str({ description: "Where editors find this schema." })),
  enabled: flag("False switches every rule off."),
  presets: opt(
    arr(oneOf(PRESET_NAMES), { description: "The shipped rule sets to use. It replaces the earlier list." }),
  ),
  disable: texts("Names of rules, or of whole presets, to switch off."),
  maxRetries: count(0, "Re-answers for one user request. 0 only warns. The default is 2."),
  maxSteers: count(0, "Forced extra turns for one user request. The default is 3."),
  ruleEdits: opt(oneOf(["confirm", "allow", "off"], {
    description:
      "Whether the model's edits to guards and rewrites need your yes (the default), are allowed, or are off.",
  })),
  wrappers: texts("More programs that run their arguments, such as with-secrets or uv run."),
  rules: opt(unsafe<unknown[]>({ type: "array", description: "Your rules, in order of precedence." })),
});

const fieldsOf = (schema: object): Record<string, object> =>
  (schema as { properties: Record<string, object> }).properties;

export const RULE_SCHEMA: Schema<RawRule> = rule;
export const SETTINGS_SCHEMA: Schema<Settings> = settings;
export const RULE_KEYS: readonly string[] = Object.keys(fieldsOf(rule));
export const SETTING_KEYS: readonly string[] = Object.keys(fieldsOf(settings));
export const CONDITION_KEYS: readonly string[] = Object.keys(conditionFields);

export function jsonSchema(): object {
  const fields = fieldsOf(settings);
  const items = { ...rule, anyOf: [{ required: ["name"] }, { required: ["comment"] }] };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "pi-collie rule file",
    allowComments: true,
    allowTrailingCommas: true,
    ...settings,
    properties: { ...fields, rules: { ...fields.rules, maxItems: LIMITS.rules, items } },
  };
}
