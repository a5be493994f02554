import { LIMITS } from "../../matcher/limits.ts";
import { figure } from "../../language/phrases.ts";
import { type JsonPath, type Problem, warning } from "../../language/problems.ts";
import { isObject } from "../../language/raw.ts";
import { SETTING_KEYS } from "../schema.ts";
import { UnusableFile } from "./translation.ts";

export function looksLikeRule(value: unknown): boolean {
  if (!isObject(value) || "rules" in value) return false;
  const has = (key: string): boolean => key in value;
  const hasSettings = SETTING_KEYS.some((key) => key !== "enabled" && has(key));
  return ["reason", "pattern"].some(has) || (["name", "comment"].some(has) && !hasSettings);
}

/** The rules at a place in a file. A lone rule is read as a list of one. */
export function ruleList(
  value: unknown,
  path: JsonPath,
  problems: Problem[],
  wrapper = "[ … ]",
): { path: JsonPath; written: unknown }[] {
  if (looksLikeRule(value)) {
    problems.push(warning(path, `this lone rule is read, but belongs in a list of rules; wrap it in \`${wrapper}\``));
    return [{ path, written: value }];
  }
  if (!Array.isArray(value)) throw new UnusableFile(path, "a list of rules is expected here; write `[ { … }, { … } ]`");
  if (value.length > LIMITS.rules) {
    const [count, limit] = [value.length, LIMITS.rules].map(figure);
    throw new UnusableFile(path, `${count} rules are more than the limit of ${limit}; remove some`);
  }
  return value.map((written, index) => ({ path: [...path, index], written }));
}
