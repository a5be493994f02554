/** Reads Codex's patches as one call for each file, and writes such calls as a patch again. */
import { resolve } from "node:path";
import { shellQuoted } from "../base/phrases.ts";
import { editsOf, type TextEdit, withNewlines } from "../matcher/tools.ts";
import type { ReadFile, TranslatedCall } from "./adapter.ts";
import { editsFor, type Splice } from "./edits.ts";

interface HunkLine {
  readonly sign: " " | "-" | "+";
  readonly text: string;
}

interface Hunk {
  /** Lines to find, one after the other, before the hunk's own. */
  readonly anchors: string[];
  readonly lines: HunkLine[];
  isAtEnd: boolean;
}

export interface FilePatch {
  readonly kind: "Add" | "Update" | "Delete";
  readonly path: string;
  movedTo?: string;
  readonly hunks: Hunk[];
}

export const PATCH_TOOL = "apply_patch";

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/s;
const MOVE_HEADER = /^\*\*\* Move to: (.+)$/s;

function lastHunkOf({ hunks }: FilePatch, startsNew = false): Hunk {
  if (hunks.length === 0 || (startsNew && hunks.at(-1)!.lines.length > 0)) {
    hunks.push({ anchors: [], lines: [], isAtEnd: false });
  }
  return hunks.at(-1)!;
}

function takeLine(file: FilePatch, line: string): void {
  const movedTo = MOVE_HEADER.exec(line.trim())?.[1];
  if (movedTo && file.hunks.length === 0) file.movedTo = movedTo;
  else if (line.trim() === "*** End of File") lastHunkOf(file).isAtEnd = true;
  else if (line.startsWith("@@")) {
    const hunk = lastHunkOf(file, true);
    if (line.trim() !== "@@") hunk.anchors.push(line.slice(3));
  } else if (/^(?:[ +-]|$)/.test(line)) {
    const sign = (line[0] ?? " ") as HunkLine["sign"];
    lastHunkOf(file).lines.push({ sign, text: line.slice(1) });
  }
}

/** It reads more than Codex accepts, since a patch that Codex refuses does no harm. */
export function parsePatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  for (const line of patch.trim().split(/\r?\n/)) {
    const file = files.at(-1);
    // Within an update, a line that starts with a space is the file's own text.
    const marker = file?.kind === "Update" ? line.trimEnd() : line.trim();
    const header = FILE_HEADER.exec(marker);
    if (header) files.push({ kind: header[1] as FilePatch["kind"], path: header[2], hunks: [] });
    else if (file && marker !== "*** End Patch") takeLine(file, line);
  }
  return files;
}

const textOf = (lines: readonly HunkLine[], without: HunkLine["sign"]): string[] =>
  lines.filter(({ sign }) => sign !== without).map(({ text }) => text);

const joined = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");

/** Codex tries the lines as written, and then forgives spaces and typographic signs. */
const READINGS: readonly ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => line.trim().replace(/[^\x20-\x7e]|["' -]/gu, "?"),
];

function indexOfLines(lines: readonly string[], wanted: readonly string[], from: number): number {
  for (const read of READINGS) {
    const pattern = wanted.map(read);
    for (let index = Math.max(from, 0); index + pattern.length <= lines.length; index++) {
      if (pattern.every((line, offset) => read(lines[index + offset]) === line)) return index;
    }
  }
  return -1;
}

/** The index of the hunk's first line in the file, or -1. */
function placeOf(hunk: Hunk, lines: readonly string[], from: number): number {
  for (const anchor of hunk.anchors) {
    from = indexOfLines(lines, [anchor], from) + 1;
    if (from === 0) return -1;
  }
  const old = textOf(hunk.lines, "+");
  if (old.length === 0) return lines.length;
  return indexOfLines(lines, old, hunk.isAtEnd ? lines.length - old.length : from);
}

/** An empty line between two hunks reads as context, which the file need not have. */
function withoutLastBlank(hunk: Hunk): Hunk {
  const last = hunk.lines.at(-1);
  return last?.sign === " " && last.text === ""
    ? { ...hunk, lines: hunk.lines.slice(0, -1) }
    : hunk;
}

/** Undefined when a hunk is not found. */
function splicesOf(hunks: readonly Hunk[], text: string): Splice[] | undefined {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const starts = [0];
  for (const line of lines) starts.push(Math.min(starts.at(-1)! + line.length + 1, text.length));

  const splices: Splice[] = [];
  let from = 0;
  for (const hunk of hunks.map(withoutLastBlank)) {
    let index = placeOf(hunk, lines, from);
    if (index < 0) return undefined;
    for (const { sign, text: line } of hunk.lines) {
      const start = starts[index];
      if (sign !== "+") index++;
      if (sign === " ") continue;
      const last = splices.at(-1)?.end === start ? splices.pop() : undefined;
      const endsLastLine = !last && sign === "+" && index === lines.length && /[^\n]$/.test(text);
      const added = (endsLastLine ? "\n" : "") + (sign === "+" ? `${line}\n` : "");
      splices.push({
        start: last?.start ?? start,
        end: starts[index],
        text: (last?.text ?? "") + added,
      });
    }
    // A hunk that only adds goes to the file's end, and later hunks may come before it.
    if (hunk.lines.some(({ sign }) => sign !== "+")) from = index;
  }
  return splices.sort((a, b) => a.start - b.start);
}

function editsIn({ hunks }: FilePatch, text: string | undefined): TextEdit[] {
  const splices = text === undefined ? undefined : splicesOf(hunks, text);
  if (splices) return editsFor(text!, splices);
  return hunks.map(({ lines }) => (
    { oldText: joined(textOf(lines, "+")), newText: joined(textOf(lines, "-")) }
  ));
}

const asWord = (path: string): string => /^[\w./@+-]+$/.test(path) ? path : shellQuoted(path);

function shellCall(...words: string[]): TranslatedCall {
  return { tool: "bash", input: { command: words.map(asWord).join(" ") } };
}

function callsFor(file: FilePatch, cwd: string, read: ReadFile): TranslatedCall[] {
  const path = resolve(cwd, file.path);
  if (file.kind === "Delete") return [shellCall("rm", path)];
  if (file.kind === "Add") {
    const added = file.hunks.flatMap(({ lines }) => lines).filter(({ sign }) => sign === "+");
    return [{ tool: "write", input: { path, content: joined(textOf(added, "-")) } }];
  }
  const text = read(path);
  const edits = editsIn(file, text === undefined ? undefined : withNewlines(text));
  if (!file.movedTo) return [{ tool: "edit", input: { path, edits } }];
  // The new lines are judged where they end up.
  const target = resolve(cwd, file.movedTo);
  return [shellCall("mv", path, target), { tool: "edit", input: { path: target, edits } }];
}

export function callsInPatch(patch: string, cwd: string, read: ReadFile): TranslatedCall[] {
  const files = parsePatch(patch);
  const addedAt = new Map(
    files.flatMap(({ kind, path }, index) => kind === "Add" ? [[path, index]] : []),
  );
  // To write a file anew, models delete it and add it again.
  const isRewritten = ({ kind, path }: FilePatch, index: number): boolean =>
    kind === "Delete" && (addedAt.get(path) ?? 0) > index;
  return files.flatMap((file, index) => isRewritten(file, index) ? [] : callsFor(file, cwd, read));
}

function signed(sign: string, text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n").map((line) => sign + line);
}

/** Undefined for calls that remove or move a file. */
export function patchOf(calls: readonly TranslatedCall[]): string | undefined {
  if (calls.some(({ tool }) => tool === "bash")) return undefined;
  const lines = calls.flatMap(({ tool, input }) => {
    if (tool === "write") {
      return [`*** Add File: ${input.path}`, ...signed("+", `${input.content}`)];
    }
    const hunks = editsOf(input).flatMap((
      { oldText, newText },
    ) => ["@@", ...signed("-", oldText), ...signed("+", newText)]);
    return [`*** Update File: ${input.path}`, ...hunks];
  });
  return joined(["*** Begin Patch", ...lines, "*** End Patch"]);
}
