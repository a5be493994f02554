import { checkRule } from "../check_rule.ts";
import { type Problem, warning } from "../diagnostics.ts";
import { closest } from "../phrases.ts";
import { PRESET_NAMES } from "../presets.ts";
import { isObject, type JsonObject, type RawRule, type Settings } from "../raw.ts";
import { SETTING_KEYS, SETTINGS_SCHEMA } from "../schema.ts";
import { shapeChecker } from "../shape.ts";
import { looksLikeRule, ruleList } from "./rule_list.ts";
import { type Translation, UnusableFile } from "./translation.ts";

const checkSettings = shapeChecker(SETTINGS_SCHEMA);

/** A faulty setting is left out. In a list that guards depend on, only the faulty item is. */
function usableSettings(written: JsonObject): Settings {
  const { presets, wrappers } = written;
  const mended: JsonObject = {
    ...Array.isArray(wrappers) && { wrappers: wrappers.filter((each) => typeof each === "string" && each.trim()) },
    ...Array.isArray(presets) && { presets: usablePresets(presets) },
  };
  const given = SETTING_KEYS.filter((key) => key in written && key !== "$schema" && key !== "rules")
    .map((key) => [key, mended[key] ?? written[key]] as const);
  return Object.fromEntries(given.filter(([key, value]) => checkSettings({ [key]: value }).length === 0));
}

/** A slip in spelling `safety` must not switch the guards off. */
function usablePresets(names: readonly unknown[]): string[] {
  const meant = [...new Set(names)].filter((name) => typeof name === "string").map((name) =>
    closest(name, ["safety"]) ?? name
  );
  return meant.filter((name) => PRESET_NAMES.includes(name));
}

export function fromCollie(value: unknown): Translation {
  const problems: Problem[] = [];
  const translate = (list: unknown, path: string[]): Translation["rules"] =>
    ruleList(list, path, problems, path.length > 0 ? "[ … ]" : '{ "rules": [ … ] }').map((entry) => ({
      ...entry,
      raw: entry.written as RawRule,
      problems: checkRule(entry.written),
    }));

  if (Array.isArray(value)) {
    problems.push(warning([], 'this list is read, but belongs in `{ "rules": [ … ] }`; wrap it in that'));
  }
  if (Array.isArray(value) || looksLikeRule(value)) return { settings: {}, rules: translate(value, []), problems };
  if (!isObject(value)) throw new UnusableFile([], 'an object is expected here; write `{ "rules": [ … ] }`');

  const rules = "rules" in value ? translate(value.rules, ["rules"]) : [];
  const faults = checkSettings(value).filter(({ path }) => path[0] !== "rules");
  return { settings: usableSettings(value), rules, problems: [...problems, ...faults] };
}
