/** Which files hold secrets: those that the rule `secrets/files` guards. */
import { PRESET_LISTS, presetRules } from "../../config/presets.ts";
import type { Context } from "../../language/condition.ts";
import { evaluate } from "../../language/evaluate.ts";
import type { Rule } from "../../language/rule.ts";
import { contextOf } from "../../lifecycle/lint.ts";
import { ListedChanges } from "../../matcher/files/listed.ts";
import type { Paths } from "../../matcher/files/paths.ts";

export const SECRET_FILES_RULE = "secrets/files";

let preset: Rule | undefined;

/** @param rule As the user's overrides leave it. The default is the preset's own. */
export function isSecretFile(path: string, paths: Paths, rule?: Rule): boolean {
  const { condition } = rule ?? (preset ??= presetRules("secrets").find(({ name }) => name === SECRET_FILES_RULE)!);
  const changes = new ListedChanges(paths, [{
    path,
    real: path,
    reads: true,
    writes: false,
    removes: false,
    order: 0,
  }]);
  const assume: Context["assume"] = ({ traits }) => traits.about === "file" ? undefined : false;
  return evaluate(condition, { ...contextOf({ lists: PRESET_LISTS }), changes, assume }).holds !== false;
}
