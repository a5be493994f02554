/** Tells the agent's own files and changes from the user's, by the session's calls and the files' times. */
import { lstatSync } from "node:fs";
import { callsNaming, mayChangeFiles, onlyLooks, type PastEntry } from "../language/past.ts";
import { edited, type FileState, NO_FILE, written } from "../matcher/files/change.ts";
import { localDisk } from "../matcher/files/disk.ts";
import { filesBelow } from "../matcher/files/wildcards.ts";
import { gitSubcommand } from "../matcher/shell/git.ts";
import { editsOf, WRITING_TOOLS } from "../matcher/tools.ts";

/** File times come from a coarser clock than ours, which lags it. */
const LAG_MS = 8;
const MOST_WRITES = 64;
/** These change only files that were clean. Other git commands, such as `stash`, move the user's work about. */
const MERGING = /^(?:merge|rebase|cherry-pick|revert|pull|am)$/;
const MAKING = /^(?:clone|init|worktree|add|commit|fetch|branch)$/;

interface Write {
  readonly entry: PastEntry;
  /** As it was seen just before the call. After a resume that is unknown. */
  readonly before: FileState;
  apply(state: FileState): FileState;
}

const isSameText = (a: string, b: string): boolean =>
  a === b || a.replaceAll("\r\n", "\n") === b.replaceAll("\r\n", "\n");

function spans({ startedAt, endedAt }: PastEntry, time: number): boolean {
  return startedAt !== undefined && endedAt !== undefined && time >= startedAt - LAG_MS && time <= endedAt + 1;
}

function gitIn(entry: PastEntry): string[] {
  return entry.versions()[0].shell?.named("git").filter((each) => !onlyLooks(each)).map((each) =>
    gitSubcommand(each) ?? ""
  ) ?? [];
}

export class Authorship {
  readonly #past: readonly PastEntry[];
  readonly #canMake = new Map<PastEntry, boolean>();

  constructor(past: readonly PastEntry[]) {
    this.#past = past;
  }

  /** Whether the agent made this file or folder, and all that is in it. */
  made(path: string): Promise<boolean> {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return this.wrote(path, () => Promise.resolve([NO_FILE]));
    const isOwn = (each: string): boolean => this.#callsAt(lstatSync(each).birthtimeMs).length > 0;
    return Promise.resolve(isOwn(path) && filesBelow(localDisk, path).paths.every(isOwn));
  }

  /** Whether only the agent has changed the file since it was in one of the states that git keeps. */
  async wrote(path: string, kept: () => Promise<FileState[]>): Promise<boolean> {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return true;
    const writes = this.#writesTo(path);
    const atLastChange = this.#callsAt(stats.mtimeMs);
    if (writes.length === 0 && atLastChange.some((entry) => gitIn(entry).some((name) => MERGING.test(name)))) {
      return true;
    }
    const atBirth = this.#callsAt(stats.birthtimeMs).filter((entry) => !writes.some((write) => write.entry === entry));
    if (writes.length + atBirth.length === 0) return false;

    const bases = await kept();
    // A formatter or a generator changes files that its line does not name.
    const isByCommand = atLastChange.some(({ tool }) => !WRITING_TOOLS.includes(tool));
    const current = localDisk.read!(path);
    const endsAsNow = ({ text }: FileState): boolean =>
      isByCommand ||
      (text !== undefined && current !== undefined
        ? isSameText(text, current)
        : spans(writes.at(-1)!.entry, stats.mtimeMs));
    if (atBirth.length > 0 && bases.every(({ exists }) => !exists)) {
      // An archive's files keep their old times.
      if (writes.length === 0) return isByCommand || stats.mtimeMs <= stats.birthtimeMs;
      if (atBirth[0].startedAt! < writes[0].entry.startedAt!) bases.push(writes[0].before);
    }
    // The file may have been committed or restored in between, so the agent's part can start at any write.
    return bases.some((base) =>
      writes.some((_, start) => {
        const end = replayed(writes.slice(start), base);
        return end !== undefined && endsAsNow(end);
      })
    );
  }

  /** The agent's calls that were running at this time, and that may make files. */
  #callsAt(time: number): PastEntry[] {
    return this.#past.filter((entry) => {
      if (!spans(entry, time)) return false;
      if (!this.#canMake.has(entry)) {
        this.#canMake.set(
          entry,
          mayChangeFiles(entry) && gitIn(entry).every((name) => MAKING.test(name) || MERGING.test(name)),
        );
      }
      return this.#canMake.get(entry);
    });
  }

  #writesTo(path: string): Write[] {
    return callsNaming(this.#past, path).flatMap((entry) => {
      const [call] = entry.versions();
      return call.changes.writesTo(path).map((file): Write => ({
        entry,
        // What is moved here may be the user's.
        before: file.command?.program === "mv" ? { exists: true, text: "\0" } : call.changes.contentOf(file).before,
        apply: (state) =>
          file.removes
            ? NO_FILE
            : (call.tool === "edit" ? edited(state, editsOf(call.input)) : written(state, file.word)).after,
      }));
    }).slice(-MOST_WRITES);
  }
}

/** The file after these writes. Undefined when one of them met content that the others do not explain. */
function replayed(writes: readonly Write[], base: FileState): FileState | undefined {
  let state = base;
  for (const { before, apply } of writes) {
    if (before.text !== undefined && state.text !== undefined && !isSameText(before.text, state.text)) return undefined;
    if (before.exists && before.text === undefined && !state.exists) return undefined;
    state = apply(before.text === undefined ? state : before);
    // With neither its start nor its result known, a change could have been to anything.
    if (before.exists === undefined && state.text === undefined && base.exists) return undefined;
  }
  return state;
}
