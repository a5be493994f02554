/** Reads the entries on a recording's active branch, without holding the recording in memory. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { RecordedLine } from "../../authoring/replay/play.ts";
import { type JsonObject, parsedObject } from "../../base/values.ts";
import { isFiringRecord } from "../../session/records.ts";
import { RecordingReader } from "./recording.ts";
import { FIRING_ENTRY } from "./records.ts";

export const NEWEST_VERSION = 3;

export interface Header {
  readonly version: number;
  readonly cwd: string | undefined;
}

export interface Observer {
  onDamage(line: number): void;
  /** With the name of a rule that fired while the session was recorded. */
  onFiring(rule: string): void;
  /** With the size of a part of the file that has been dealt with. */
  onProgress(bytes: number): void;
}

export function usualSessionFolder(agentDir: string, cwd: string): string {
  return join(agentDir, "sessions", `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);
}

/** Trimming also drops a byte-order mark. */
const parseEntry = (line: string): JsonObject | undefined => parsedObject(line.trimStart());

/** Undefined when the file is not a recording. */
export function headerOf(file: string): Header | undefined {
  for (const text of linesIn(file, "utf8")) {
    if (text.trim() === "") continue;
    const { type, version, cwd } = parseEntry(text) ?? {};
    if (type !== "session") break;
    return {
      version: typeof version === "number" ? version : 1,
      cwd: typeof cwd === "string" ? cwd : undefined,
    };
  }
}

/** Pi writes a message's id and parent before its time and its text, which need no parsing yet. */
function linksIn(line: string): JsonObject | undefined {
  const end = line.indexOf(',"timestamp":');
  const head = end < 0 ? undefined : parsedObject(`${line.slice(0, end)}}`);
  return head && "id" in head && "parentId" in head ? head : parseEntry(line);
}

/** The numbers of the lines that lead to the last entry, and of those too damaged to tell. */
function activeLines(file: string): Set<number> {
  const lineOf = new Map<unknown, number>();
  const parentOf: number[] = [];
  const lines = new Set<number>();
  let line = 0;
  let leaf = 0;
  // Ids are only compared with each other, so the quickest decoding will do.
  for (const text of linesIn(file, "latin1")) {
    line++;
    const links = linksIn(text);
    if (!links) lines.add(line);
    if (!links || links.type === "session") continue;
    // A parent that was lost to damage most likely followed the entry before it.
    parentOf[line] = links.parentId === null ? 0 : lineOf.get(links.parentId) ?? leaf;
    if (links.id !== undefined) lineOf.set(links.id, line);
    leaf = line;
  }
  for (let each = leaf; each > 0; each = parentOf[each]) lines.add(each);
  return lines;
}

/** The events on the active branch, and then the session's end. */
export function* eventsIn(
  file: string,
  { version }: Header,
  observer?: Observer,
): Generator<RecordedLine> {
  const reader = new RecordingReader();
  // Version 1 has no branches.
  const active = version > 1 ? activeLines(file) : undefined;
  let line = 0;
  for (const text of linesIn(file, "utf8", observer)) {
    line++;
    if (active && !active.has(line)) continue;
    const entry = parseEntry(text);
    if (!entry && text.trim() !== "") observer?.onDamage(line);
    if (entry?.customType === FIRING_ENTRY && isFiringRecord(entry.data)) {
      observer?.onFiring(entry.data.rule);
    }
    for (const event of reader.eventsOf(entry)) yield { event, line, tools: reader.tools };
  }
  yield { event: { type: "session_shutdown" }, line };
}

/** `node:readline` would also break lines at U+2028, which JSON may hold. */
function* linesIn(
  file: string,
  encoding: "utf8" | "latin1",
  observer?: Observer,
): Generator<string> {
  const descriptor = openSync(file, "r");
  const decoder = new StringDecoder(encoding);
  const buffer = Buffer.alloc(2 ** 16);
  try {
    let rest = "";
    for (let size; (size = readSync(descriptor, buffer)) > 0; observer?.onProgress(size)) {
      const chunk = decoder.write(buffer.subarray(0, size));
      let start = 0;
      for (let end; (end = chunk.indexOf("\n", start)) >= 0; start = end + 1) {
        yield rest + chunk.slice(start, end);
        rest = "";
      }
      rest += chunk.slice(start);
    }
    if (rest !== "") yield rest;
  } finally {
    closeSync(descriptor);
  }
}
