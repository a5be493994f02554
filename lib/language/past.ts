/** A session's history, as conditions see it. */
import type { Call } from "../matcher/call.ts";
import type { Changes, RecordedChange } from "../matcher/files/changes.ts";
import type { Values } from "../matcher/files/glob_names.ts";
import { type Input, WRITING_TOOLS } from "../matcher/tools.ts";
import type { ShownLines } from "./shown_lines.ts";

/** A place in one call where a condition on the past held. The session stores it as plain data. */
export interface HistoryMatch {
  /** The order of its command on the line. Absent when the call as a whole met the condition. */
  readonly order?: number;
  /** The file that met the condition, if one did. */
  readonly path?: string;
  /** The root of its work tree. Absent when that is unknown. */
  readonly tree?: string;
  /** Its file is ignored or outside the project, in a place that the condition does not name. */
  readonly isAside?: true;
  /** What each `<name>` in the condition's globs stood for. */
  readonly values?: Values;
  /** The condition may have held. Nobody can tell any more. */
  readonly isUnsure?: true;
}

/** What only the moment of a call could tell about it. It never holds a file's text. */
export interface CallRecord {
  readonly status: "passed" | "failed" | "blocked";
  /** By the id of each condition that was put to the call. */
  readonly met: Readonly<Record<string, readonly HistoryMatch[]>>;
  /** The files that the agent's hand turned out to change, for conditions that are added later. */
  readonly changed?: readonly RecordedChange[];
}

/** A message of the user's, or a call. */
export interface PastEntry {
  /** A `dropped` call was let through, and never ran. */
  readonly status: "said" | "pending" | "passed" | "failed" | "blocked" | "dropped";
  /** Empty for a message. */
  readonly tool: string;
  /** The calls of one reply share this number. */
  readonly reply: number;
  /** As the model wrote it. */
  readonly input: Input;
  /** The message, or the call's result. */
  readonly text: string | undefined;
  /** A stored session keeps these hashes, as it has secrets hidden in inputs, and no results. */
  readonly inputId?: string;
  readonly resultId?: string;
  readonly shown?: readonly ShownLines[];
  readonly record: CallRecord | undefined;
  /** The host reported no exit status, so `passed` only says that the call has run. */
  readonly isStatusUnknown?: boolean;
  /** The call as it ran, and as it was written if a rewrite changed it. */
  versions(): readonly Call[];
  /** What one of those changed: as snapshots show it, and elsewhere as its words tell. */
  changesOf(version: Call): Changes;
}

export interface Past {
  readonly entries: readonly PastEntry[];
  /** The entries before this index will not change. */
  readonly settled: number;
  /** Goes up when a settled entry changes after all, as when the last of parallel calls ends. */
  readonly revision: number;
  /** The number of the reply that is under way. */
  readonly reply: number;
  /** The index at which this request starts. */
  readonly requestStart: number;
  /** The user's messages in this request. Undefined stands for one whose text is unknown. */
  readonly prompts: readonly (string | undefined)[];
  /** The calls of this reply that have been let through, and have not finished. */
  readonly pending: readonly PastEntry[];
}

export const hasRun = ({ status }: Pick<PastEntry, "status">): boolean =>
  status === "passed" || status === "failed";

/** A shell line that fails may have done part of its work. */
function tookEffect({ status, tool }: PastEntry): boolean {
  return status === "passed" || (status === "failed" && !WRITING_TOOLS.includes(tool));
}

/** Those of `callsNaming` whose words say that they write the file. */
export function callsWriting(entries: readonly PastEntry[], path: string, real = path): Call[] {
  const calls = callsNaming(entries, path).map((entry) => entry.versions()[0]);
  return calls.filter(({ changes }) => changes.writesTo(real).length > 0);
}

export function mayChangeFiles(entry: PastEntry): boolean {
  return tookEffect(entry) && entry.versions()[0].mayChangeFiles;
}

/** The calls that ran and spell out this file's name, which spares parsing all the others. */
export function callsNaming(entries: readonly PastEntry[], path: string): PastEntry[] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return entries.filter((entry) =>
    tookEffect(entry) && String(entry.input.command ?? entry.input.path).includes(name)
  );
}

/** The index of the last call in which the agent's hand changed the file, or -1. */
export function lastChangeOf(path: string, { entries }: Past): number {
  const naming = new Set(callsNaming(entries, path));
  return entries.findLastIndex((entry) => {
    if (entry.record?.changed?.some((change) => change.path === path)) return true;
    return naming.has(entry) && entry.versions()[0].changes.writesTo(path).length > 0;
  });
}
