import type { Rule } from "../lifecycle/rule.ts";
import type { Problem, SpannedDiagnostic } from "./diagnostics.ts";
import type { Format, TranslatedRule, Translation } from "./formats/translation.ts";

export interface Entry extends TranslatedRule {
  /** Absent only when the rule has no usable name. */
  readonly name?: string;
  /** Absent when the rule is faulty or not supported. A disabled rule has one. */
  readonly rule?: Rule;
}

/** One rule file, read. */
export interface Layer extends Omit<Translation, "rules" | "problems"> {
  readonly file: string;
  readonly format: Format;
  /** Without a byte-order mark. Diagnostics point into it. */
  readonly text: string;
  readonly entries: readonly Entry[];
  readonly diagnostics: readonly SpannedDiagnostic[];
  /** Nothing in the file could be used. */
  readonly isUnusable: boolean;
  /** Gives problems their places in this file. Their paths are from its root. */
  place(problems: readonly Problem[]): SpannedDiagnostic[];
}

export function unusableLayer(file: string, format: Format, text: string, diagnostic: SpannedDiagnostic): Layer {
  return {
    file,
    format,
    text,
    settings: {},
    entries: [],
    diagnostics: [diagnostic],
    isUnusable: true,
    place: () => [],
  };
}
