import type { JsonPath, Problem } from "../../language/problems.ts";
import type { RawRule, Settings, Terms } from "../../language/raw.ts";
import type { FileScope } from "./table.ts";

export type { Format } from "./table.ts";

export interface TranslatedRule {
  /** Where the rule stands in its file. */
  readonly path: JsonPath;
  /** For a format whose rules have no names of their own. */
  readonly name?: string;
  /** As the file has it. */
  readonly written: unknown;
  /** As `collie.jsonc` would have it. Absent when it cannot be expressed. Valid only if no problem is an error. */
  readonly raw?: RawRule;
  /** For `migrate`: a comment to stand above it. */
  readonly remark?: string;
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
  readonly terms?: Terms;
  /** The file holds no value at all. */
  readonly isEmpty?: boolean;
  /** For `migrate`: where its rules belong, if its place does not tell. */
  readonly scope?: FileScope;
  /** For `migrate`: sentences for the user, and comments on what needs no rule. */
  readonly notes?: readonly string[];
  readonly passedOver?: readonly string[];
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
