import type { JsonPath, Problem } from "../diagnostics.ts";
import type { RawRule, Settings } from "../raw.ts";

export type Format = "collie" | "whoasked" | "shepherd";

export interface TranslatedRule {
  /** Where the rule stands in its file. */
  readonly path: JsonPath;
  /** As the file has it. */
  readonly written: unknown;
  /** As `collie.jsonc` would have it. Absent when it cannot be expressed. Valid only if no problem is an error. */
  readonly raw?: RawRule;
  /** Paths are from the rule. */
  readonly problems: readonly Problem[];
}

/** What a file of any format says. */
export interface Translation {
  readonly settings: Settings;
  /** pi-whoasked's `enabled`, which switches re-answering only. */
  readonly reanswers?: boolean;
  /** pi-whoasked's `rules`, which stand in for the style presets. */
  readonly replacesStyle?: boolean;
  readonly rules: readonly TranslatedRule[];
  readonly problems: readonly Problem[];
}

/** Thrown when nothing in a file can be used. */
export class UnusableFile extends Error {
  readonly path: JsonPath;

  constructor(path: JsonPath, message: string) {
    super(message);
    this.path = path;
  }
}
