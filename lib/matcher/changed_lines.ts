/** Which lines a change adds or removes. Lines are compared without their indentation, and a moved one is neither. */

/** Neighbouring lines, joined by newlines. */
export interface Run {
  readonly text: string;
  /** Of its first line, from 1. */
  readonly line: number;
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

export const keyOf = (line: string): string => line.trimStart();

export function countLines(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(keyOf(line), (counts.get(keyOf(line)) ?? 0) + 1);
  return counts;
}

/** The lines of which `after` has more copies than `before`. Those that both start and end with are not among them. */
export function addedRuns(before: string, after: string): Run[] {
  const [old, next] = [linesOf(before), linesOf(after)];
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const changed = next.slice(head, next.length - tail);
  const [had, has] = [countLines(old.slice(head, old.length - tail)), countLines(changed)];
  const runs: { lines: string[]; line: number }[] = [];
  for (const [index, text] of changed.entries()) {
    if (has.get(keyOf(text))! <= (had.get(keyOf(text)) ?? 0)) continue;
    const line = head + index + 1;
    const last = runs.at(-1);
    if (last && last.line + last.lines.length === line) last.lines.push(text);
    else runs.push({ lines: [text], line });
  }
  return runs.map(({ lines, line }) => ({ text: lines.join("\n"), line }));
}
