/**
 * A waiver is an exception to a rule that a reviewer can see. It is a marker in a file, as in
 * `// collie-allow no-any: the library has no types`, or a `Collie-Allow` trailer of a commit.
 */
import { groupBy } from "../../base/values.ts";
import type { FileChange } from "../../matcher/files/change.ts";
import { type Hunk, lineKey, linesOf, type Side } from "../../matcher/files/hunks.ts";

export interface Waiver {
  readonly rule: string;
  readonly reason: string;
  /** The marker's line. A trailer has none. */
  readonly line?: number;
  /** The marker stands beside a removed line, so `line` is of the old text. */
  readonly isInOldText?: boolean;
}

export const MARKER = "collie-allow";
export const TRAILER = "Collie-Allow";

const MARKER_START = /(?<![\w-])collie-allow[ \t]/;
const TRAILER_LINE = /^Collie-Allow:(.*)$/gim;
/** As in `-->`, `#}` and `%>`, and the end of a C comment, also inside braces. */
const COMMENT_END = /(?:\*\/|\*\)|-->|--\}\}|#\}|-\}|%>|\?>|\]\]).*/s;

/** @param text As in `no-any, no-log: the reason`. Without a reason, it waives nothing. */
function waiversFrom(text: string): Waiver[] {
  const colon = text.search(/:(?!\S)/);
  const end = colon >= 0 ? colon : text.indexOf(":");
  const reason = text.slice(end + 1).replace(COMMENT_END, "").trim();
  if (end < 0 || reason === "") return [];
  const names = text.slice(0, end).split(",").map((name) => name.trim());
  return names.filter(Boolean).map((rule) => ({ rule, reason }));
}

/** Any line counts, as a squash leaves the trailers of its commits in mid-message. */
export function trailersIn(message: string): Waiver[] {
  return [...message.matchAll(TRAILER_LINE)].flatMap(([, text]) => waiversFrom(text));
}

function markersOn(lines: readonly string[], line: number): Waiver[] {
  const text = lines[line - 1] ?? "";
  if (!text.includes(MARKER)) return [];
  const [, ...markers] = text.split(MARKER_START);
  return markers.flatMap(waiversFrom).map((waiver) => ({ ...waiver, line }));
}

/** Whether nothing but the start of a comment comes before the line's marker. */
function standsAlone(text: string): boolean {
  return !/[\p{L}\p{N}]/u.test(text.split(MARKER_START, 1)[0]);
}

function markersFor(lines: readonly string[], line: number): Waiver[] {
  const above = markersOn(lines, line - 1).filter(() => standsAlone(lines[line - 2]));
  return [...markersOn(lines, line), ...above];
}

function markersAddedIn(hunks: readonly Hunk[], change: FileChange): Waiver[] {
  const lines = change.lines("added");
  return hunks.flatMap(({ added }) => added.flatMap(({ number }) => markersOn(lines, number)));
}

export function markersIn(text: string): Waiver[] {
  const lines = text.includes(MARKER) ? linesOf(text) : [];
  return lines.flatMap((_, index) => markersOn(lines, index + 1));
}

export function hasMarkers({ versions }: FileChange): boolean {
  return versions !== undefined &&
    (versions.after.includes(MARKER) || versions.before.includes(MARKER));
}

/** The markers that speak for an added or a removed line. */
export function markersForLine(change: FileChange, side: Side, line: number): Waiver[] {
  const own = markersFor(change.lines(side), line);
  if (side === "added") return own;
  // A removed line can also leave a marker in its place.
  const hunks = change.hunks.filter(({ removed }) =>
    removed.length > 0 && removed[0].number <= line && line <= removed.at(-1)!.number
  );
  const old = own.map((marker) => ({ ...marker, isInOldText: true }));
  return [...old, ...markersAddedIn(hunks, change)];
}

/** The markers that speak for a change to the file as a whole: those that come with it. */
export function markersForFile(change: FileChange): Waiver[] {
  return markersAddedIn(change.hunks, change);
}

interface PlacedMarker {
  readonly marker: Waiver;
  readonly hunk: number;
  /** The line that it speaks for. */
  readonly subject: string;
}

function placedMarkers(change: FileChange, side: Side): PlacedMarker[] {
  const lines = change.lines(side);
  return change.hunks.flatMap((hunk, index) =>
    hunk[side].flatMap(({ text, number }) =>
      markersOn(lines, number).map((marker) => {
        const subject = standsAlone(text) ? lines[number] ?? "" : text;
        return { marker, hunk: index, subject: lineKey(subject) };
      })
    )
  );
}

/**
 * The markers that a change brings. One that moves with its line, or stays as that is edited, is
 * old.
 */
export function newMarkersIn(change: FileChange): Waiver[] {
  if (!hasMarkers(change)) return [];
  const removed = placedMarkers(change, "removed");
  const added = placedMarkers(change, "added");
  const paired = new Set<PlacedMarker>();
  for (const place of ["subject", "hunk"] as const) {
    const keyOf = (each: PlacedMarker): string =>
      JSON.stringify([each.marker.rule, each.marker.reason, each[place]]);
    const spare = groupBy(removed.filter((each) => !paired.has(each)), keyOf);
    for (const each of added) {
      const old = paired.has(each) ? undefined : spare.get(keyOf(each))?.pop();
      if (old) paired.add(each).add(old);
    }
  }
  return added.filter((each) => !paired.has(each)).map(({ marker }) => marker);
}
