import { warning } from "../../language/problems.ts";
import { fromClaude } from "./claude.ts";
import { fromCollie } from "./collie.ts";
import { fromShepherd } from "./shepherd.ts";
import type { Format } from "./table.ts";
import type { Translation } from "./translation.ts";
import { fromWhoasked } from "./whoasked.ts";

const TRANSLATORS: Readonly<Record<Format, (value: unknown, file: string) => Translation>> = {
  claude: fromClaude,
  whoasked: fromWhoasked,
  shepherd: fromShepherd,
  collie: fromCollie,
};

/** @param value Undefined for a file with nothing in it but comments. */
export function translate(value: unknown, format: Format, file: string): Translation {
  if (value !== undefined) return TRANSLATORS[format](value, file);
  const problems = [warning([], "the file is empty, so it changes nothing; add rules or delete it")];
  return { settings: {}, rules: [], problems, isEmpty: true };
}
