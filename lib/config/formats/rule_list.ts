import { LIMITS } from "../../matcher/limits.ts";
import { type JsonPath, type Problem, warning } from "../diagnostics.ts";
import { isObject } from "../raw.ts";
import { UnusableFile } from "./translation.ts";

export function looksLikeRule(value: unknown): boolean {
  return isObject(value) && !("rules" in value) && ["reason", "comment", "name", "pattern"].some((key) => key in value);
}

/** The rules at a place in a file. A lone rule is read as a list of one. */
export function ruleList(value: unknown, path: JsonPath, problems: Problem[]): { path: JsonPath; written: unknown }[] {
  if (looksLikeRule(value)) {
    const list = path.length > 0 ? "`[ … ]`" : "a list of rules";
    problems.push(warning(path, `this lone rule runs, but belongs in ${list}; wrap it in one`));
    return [{ path, written: value }];
  }
  if (!Array.isArray(value)) throw new UnusableFile(path, "a list of rules is expected here; write `[ { … }, { … } ]`");
  if (value.length > LIMITS.rules) {
    const [count, limit] = [value.length, LIMITS.rules].map((each) => each.toLocaleString("en"));
    throw new UnusableFile(path, `${count} rules are more than the limit of ${limit}; remove some`);
  }
  return value.map((written, index) => ({ path: [...path, index], written }));
}
