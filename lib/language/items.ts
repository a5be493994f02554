/** The commands and files of a call that a `some` goes through. */
import { NONE } from "../base/values.ts";
import type { Call } from "../matcher/call.ts";
import type { ChangedFile, Changes } from "../matcher/files/changes.ts";
import type { Command } from "../matcher/shell/command.ts";
import type { CommandName } from "../matcher/shell/runs.ts";
import type { Context, Item, Role, Some } from "./condition.ts";

export const changesOf = ({ changes, call }: Context): Changes => changes ?? call!.changes;

export function orderOf({ command, file }: Item): number | undefined {
  return file?.order ?? command?.around.order;
}

/**
 * The calls that have not run yet, and will have by this moment of the line: those earlier in the
 * reply, and this one. Each comes with the order of its first command that does not count.
 */
export function callsAhead(context: Context): [call: Call, end: number][] {
  const { call, index, past } = context;
  if (!call || index < past.entries.length) return [];
  const waiting = past.pending.map((entry): [Call, number] => [entry.versions()[0], Infinity]);
  return [...waiting, [call, orderOf(context) ?? 0]];
}

/** On the line that is judged, the past is what runs further left. */
function comesFirst(order: number, command: Command | undefined, { earlier }: Context): boolean {
  const from = earlier?.from;
  if (!from) return true;
  return order < orderOf(from)! && !(command && from.command?.isWithin(command));
}

/** A wrapper that only hands its arguments on is seen only by a rule that names it. */
export function commandItems(names: readonly CommandName[], seesRunners: boolean): Some["items"] {
  const programs = [...new Set(names.map(({ program }) => program))];
  const takesAny = programs.length === 0 || programs.some((program) => program.includes("*"));
  // Undefined stands for any program.
  const sought = takesAny ? [undefined] : programs;

  function isSeen({ handsOn, around, program }: Command): boolean {
    if (around.isBehindRunner && !seesRunners) return false;
    return !handsOn || programs.includes(program) || (handsOn === "as a runner" && !seesRunners);
  }

  return (context) => {
    // A change that is judged with no call stands for any command.
    if (!context.call && context.changes) return [{}];
    const line = context.call?.shell;
    if (!line) return NONE;
    const items: Item[] = [];
    for (const program of sought) {
      for (const command of program === undefined ? line.possible : line.named(program)) {
        const isDue = isSeen(command) && comesFirst(command.around.order, command, context);
        // Items of commands and of files have one shape, which keeps the evaluator quick.
        if (isDue) items.push({ command, file: undefined });
      }
    }
    if (programs.length > 1) items.sort((a, b) => orderOf(a)! - orderOf(b)!);
    return items;
  };
}

/** Whether the rule is for the file at hand, whatever its lines. */
type Covers = (context: Context) => boolean;

/** A move adds no lines if the rule covered the old place too. */
function asSeenBy(covers: Covers | undefined, file: ChangedFile, context: Context): ChangedFile {
  if (!file.moved) return file;
  const old = { ...file, path: file.moved.from, real: file.moved.from };
  return covers?.({ ...context, file: old }) ? file.moved.as : file;
}

/** Lets lines move between the files that the rule covers. */
function withPeers(files: ChangedFile[], covers: Covers, context: Context): ChangedFile[] {
  const changes = changesOf(context);
  if (files.length < 2 && changes.earlier.length === 0) return files;
  const isCovered = (file: ChangedFile): boolean => file.writes && covers({ ...context, file });
  const peers = changes.pairing(() => ({
    files: files.filter(isCovered),
    earlier: changes.earlier.map((file) => asSeenBy(covers, file, context)).filter(isCovered),
  }));
  return files.map((file) => ({ ...file, peers, origin: file }));
}

/**
 * @param ofCommand Only the files of the command at hand.
 * @param roles Those of the keys that will judge them.
 */
export function fileItems(
  ofCommand: boolean,
  roles: readonly Role[] = [],
  covers?: Covers,
): Some["items"] {
  const takesReads = roles.includes("reads");
  const takesInsides = roles.includes("removed lines");
  const pairsLines = covers !== undefined && roles.includes("lines");

  function isSeen(file: ChangedFile, context: Context): boolean {
    // In the past, a file counts as read only if it was named.
    const isRead = takesReads && !(context.earlier && file.isSwept);
    if (!(file.writes || isRead) || !comesFirst(file.order, undefined, context)) return false;
    // A change that is judged with no call has no commands to choose from.
    if (!ofCommand || !context.call) return true;
    return context.command !== undefined && file.command?.isWithin(context.command) === true;
  }

  return (context) => {
    const changes = context.changes ?? context.call?.changes;
    if (!changes || changes.files.length === 0) return NONE;
    let files: ChangedFile[] = [];
    for (const file of changes.files) {
      if (isSeen(file, context)) files.push(asSeenBy(covers, file, context));
    }
    if (files.length === 0) return NONE;
    if (takesInsides && files.some(({ removes }) => removes)) {
      files = files.concat(files.flatMap((file) => changes.removedWith(file).files));
    }
    if (pairsLines) files = withPeers(files, covers, context);
    return files.map((file) => ({ command: ofCommand ? context.command : file.command, file }));
  };
}
