import safety from "../../rules/safety.json" with { type: "json" };
import styleEnStrict from "../../rules/style-en-strict.json" with { type: "json" };
import styleEn from "../../rules/style-en.json" with { type: "json" };
import styleZhStrict from "../../rules/style-zh-strict.json" with { type: "json" };
import styleZh from "../../rules/style-zh.json" with { type: "json" };
import workflow from "../../rules/workflow.json" with { type: "json" };
import type { Rule } from "../lifecycle/rule.ts";
import { compileRule } from "./compile.ts";
import openings from "./preset_openings.json" with { type: "json" };
import type { RawRule } from "./raw.ts";

/** Tests validate these files, so starting Pi does not have to. */
const PRESETS = {
  "style-en": styleEn,
  "style-zh": styleZh,
  "style-en-strict": styleEnStrict,
  "style-zh-strict": styleZhStrict,
  safety,
  workflow,
} as Readonly<Record<string, { readonly rules: readonly RawRule[] }>>;

export const PRESET_NAMES: readonly string[] = Object.keys(PRESETS);
export const DEFAULT_PRESETS: readonly string[] = ["style-en", "style-zh", "safety"];

export function isStylePreset(name: string): boolean {
  return name.startsWith("style-");
}

export function presetSource(name: string): string {
  return `preset ${name}`;
}

export function rawPresetRules(name: string): readonly RawRule[] {
  return PRESETS[name].rules;
}

export function allPresetRules(): RawRule[] {
  return PRESET_NAMES.flatMap(rawPresetRules);
}

/** @param ruleFiles Rule files at places of the user's choosing, which `safety` protects like the usual ones. */
export function presetRules(name: string, ruleFiles: readonly string[] = []): Rule[] {
  const literal = (path: string): string => path.replaceAll("\\", "/").replace(/[()[\]{}*?!]/g, "\\$&");
  return rawPresetRules(name).map((raw) => {
    const writes = raw.name === "safety/rule-files" ? [raw.writes!, ruleFiles.map(literal)].flat() : raw.writes;
    return compileRule({ ...raw, writes }, presetSource(name), { openings });
  });
}
