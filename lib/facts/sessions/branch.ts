/** Reads the entries on a recording's active branch, without holding the recording in memory. */
import type { Buffer } from "node:buffer";
import { join } from "node:path";
import { isObject, type JsonObject } from "../../language/raw.ts";
import { linesOf } from "./lines.ts";

export const NEWEST_VERSION = 3;

export interface Header {
  readonly version: number;
  readonly cwd: string | undefined;
}

export interface Observer {
  onDamage(line: number): void;
  /** With the size of a line that has been dealt with. */
  onProgress(bytes: number): void;
}

/** How Pi starts nearly every line. Any other line is parsed in full. */
const LINKS = /^\{"type":"\w+","id":"([\w-]+)","parentId":(?:null|"([\w-]+)")/;
const LINKS_BYTES = 160;

export function usualSessionFolder(agentDir: string, cwd: string): string {
  return join(agentDir, "sessions", `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);
}

const isBlank = (bytes: Buffer): boolean => bytes.toString("latin1").trim() === "";

function parseEntry(bytes: Buffer): JsonObject | undefined {
  try {
    // Trimming also drops a byte-order mark.
    const value: unknown = JSON.parse(bytes.toString().trimStart());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined when the file is not a recording. */
export function headerOf(file: string): Header | undefined {
  for (const bytes of linesOf(file)) {
    if (isBlank(bytes)) continue;
    const { type, version, cwd } = parseEntry(bytes) ?? {};
    if (type !== "session") break;
    return { version: typeof version === "number" ? version : 1, cwd: typeof cwd === "string" ? cwd : undefined };
  }
}

function linksOf(bytes: Buffer): JsonObject | undefined {
  const [, id, parentId = null] = LINKS.exec(bytes.toString("latin1", 0, LINKS_BYTES)) ?? [];
  return id === undefined ? parseEntry(bytes) : { id, parentId };
}

/** The numbers of the lines that lead to the last entry, and of those too damaged to tell. */
function activeLines(file: string): Set<number> {
  const lineOf = new Map<unknown, number>();
  const parentOf: number[] = [];
  const lines = new Set<number>();
  let line = 0;
  let leaf = 0;
  for (const bytes of linesOf(file)) {
    line++;
    const links = linksOf(bytes);
    if (!links) lines.add(line);
    if (!links || links.type === "session") continue;
    // A parent that was lost to damage most likely followed the entry before it.
    parentOf[line] = links.parentId === null ? 0 : lineOf.get(links.parentId) ?? leaf;
    if (links.id !== undefined) lineOf.set(links.id, line);
    leaf = line;
  }
  for (let at = leaf; at > 0; at = parentOf[at]) lines.add(at);
  return lines;
}

export function* activeEntries(
  file: string,
  { version }: Header,
  observer: Observer,
): Generator<{ entry: JsonObject; line: number }> {
  // Version 1 has no branches.
  const active = version > 1 ? activeLines(file) : undefined;
  let line = 0;
  for (const bytes of linesOf(file)) {
    line++;
    observer.onProgress(bytes.length + 1);
    if (active && !active.has(line)) continue;
    const entry = parseEntry(bytes);
    if (entry) yield { entry, line };
    else if (!isBlank(bytes)) observer.onDamage(line);
  }
}
