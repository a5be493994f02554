import { checkRule } from "../check_rule.ts";
import { type Problem, warning } from "../diagnostics.ts";
import { PRESET_NAMES } from "../presets.ts";
import { isObject, omit, type RawRule, type Settings } from "../raw.ts";
import { SETTINGS_SCHEMA } from "../schema.ts";
import { shapeChecker } from "../shape.ts";
import { looksLikeRule, ruleList } from "./rule_list.ts";
import { type Translation, UnusableFile } from "./translation.ts";

const checkSettings = shapeChecker(SETTINGS_SCHEMA);

export function fromCollie(value: unknown): Translation {
  const problems: Problem[] = [];
  const translate = (list: unknown, path: string[]): Translation["rules"] =>
    ruleList(list, path, problems).map((entry) => ({
      ...entry,
      raw: entry.written as RawRule,
      problems: checkRule(entry.written),
    }));

  if (Array.isArray(value)) {
    problems.push(warning([], 'these rules run, but belong in `{ "rules": [ … ] }`; wrap them in it'));
  }
  if (Array.isArray(value) || looksLikeRule(value)) return { settings: {}, rules: translate(value, []), problems };
  if (!isObject(value)) throw new UnusableFile([], 'an object is expected here; write `{ "rules": [ … ] }`');

  const written = omit(value, ["rules"]);
  problems.push(...checkSettings(written));
  const settings = omit(written, ["$schema", ...problems.map(({ path }) => String(path[0]))]);
  // One misspelt preset must not bring the whole default list back.
  if (Array.isArray(written.presets)) settings.presets = written.presets.filter((name) => PRESET_NAMES.includes(name));
  return { settings: settings as Settings, rules: "rules" in value ? translate(value.rules, ["rules"]) : [], problems };
}
