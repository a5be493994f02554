/** Which lines of a file a call's result has shown to the model. */
import type { Call } from "../matcher/call.ts";
import { linesOf } from "../matcher/files/change.ts";
import { hashOf } from "./call_ids.ts";

/** What a stored session keeps in place of a result, for one file that the call read. */
export interface ShownLines {
  /** A hash of the file's distinct lines at that moment. */
  readonly content: string;
  /** Indexes into those lines. The end of each span lies past it. */
  readonly spans: readonly (readonly [start: number, end: number])[];
}

/** A call that reads more files than this searches them, and shows none whole. */
const MOST_FILES = 20;
const LINE_NUMBER = /^\d+[\t:]\s*/;

/** In order, less indentation and blank lines. */
export function distinctLines(text: string): string[] {
  const lines = linesOf(text).map((line) => line.trim());
  return [...new Set(lines)].filter(Boolean);
}

/** Each line of a result, also without the number that `nl` or `grep -n` puts before it. */
export function printedIn(result: string): string[] {
  const lines = distinctLines(result);
  return [...lines, ...lines.map((line) => line.replace(LINE_NUMBER, ""))];
}

const contentOf = (lines: readonly string[]): string => hashOf(lines.join("\n"));

function spansOf(lines: readonly string[], printed: ReadonlySet<string>): ShownLines["spans"] {
  const spans: [number, number][] = [];
  for (const [index, line] of lines.entries()) {
    if (!printed.has(line)) continue;
    const last = spans.at(-1);
    if (last?.[1] === index) last[1]++;
    else spans.push([index, index + 1]);
  }
  return spans;
}

/** It reads the files, so it is for the moment when the call ends. */
export function shownBy({ changes, paths }: Call, result: string): ShownLines[] {
  const read = new Set(changes.files.filter(({ reads }) => reads).map(({ real }) => real));
  if (read.size === 0 || read.size > MOST_FILES) return [];
  const printed = new Set(printedIn(result));
  return [...read].flatMap((path) => {
    const lines = distinctLines(paths.disk?.read?.(path) ?? "");
    const spans = spansOf(lines, printed);
    return spans.length > 0 ? { content: contentOf(lines), spans } : [];
  });
}

/** @param lines The `distinctLines` of a text. Only what was shown of that very text counts. */
export function shownAmong(lines: readonly string[], shown: readonly ShownLines[]): string[] {
  const id = contentOf(lines);
  return shown
    .filter(({ content }) => content === id)
    .flatMap(({ spans }) => spans)
    .flatMap(([start, end]) => lines.slice(start, end));
}
