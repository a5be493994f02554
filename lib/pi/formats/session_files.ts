/** Reads the entries on a recording's active branch, without holding the recording in memory. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { RecordedLine } from "../../authoring/replay/play.ts";
import { isObject, type JsonObject } from "../../base/values.ts";
import { RecordingReader } from "./recording.ts";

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
  for (const bytes of byteLinesOf(file)) {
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
  for (const bytes of byteLinesOf(file)) {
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

/** The events on the active branch, and then the session's end. */
export function* eventsIn(file: string, { version }: Header, observer?: Observer): Generator<RecordedLine> {
  const reader = new RecordingReader();
  // Version 1 has no branches.
  const active = version > 1 ? activeLines(file) : undefined;
  let line = 0;
  for (const bytes of byteLinesOf(file)) {
    line++;
    observer?.onProgress(bytes.length + 1);
    if (active && !active.has(line)) continue;
    const entry = parseEntry(bytes);
    if (!entry && !isBlank(bytes)) observer?.onDamage(line);
    for (const event of reader.eventsOf(entry)) yield { event, line, tools: reader.tools };
  }
  yield { event: { type: "session_shutdown" }, line };
}

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

/**
 * A file's lines as bytes, so that a caller decodes only what it needs. Each is valid until the next is asked for.
 * `node:readline` would decode everything, and would also break lines at U+2028, which JSON may hold.
 */
export function* byteLinesOf(file: string): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let kept = 0;
    for (let read; (read = readSync(descriptor, buffer, kept, buffer.length - kept, null)) > 0;) {
      const filled = buffer.subarray(0, kept + read);
      let start = 0;
      for (let end; (end = filled.indexOf(NEWLINE, Math.max(start, kept))) >= 0; start = end + 1) {
        yield filled.subarray(start, end);
      }
      kept = filled.length - start;
      if (kept === buffer.length) buffer = Buffer.allocUnsafe(2 * kept);
      filled.copy(buffer, 0, start);
    }
    if (kept > 0) yield buffer.subarray(0, kept);
  } finally {
    closeSync(descriptor);
  }
}
