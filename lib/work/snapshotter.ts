/** Takes snapshots, and reads a file again only when it has changed since the last one. */
import type { Buffer } from "node:buffer";
import { posix } from "node:path";
import { Failure } from "../base/failure.ts";
import {
  type FileStamp,
  stampAcrossRename,
  unreadStamp,
  withContent,
} from "../facts/file_stamp.ts";
import { isRepositoryRoot } from "../facts/git/repository.ts";
import { GitTooSlow } from "../facts/git/run.ts";
import type { Lists } from "../language/lists.ts";
import { localDisk } from "../matcher/files/disk.ts";
import { nearestAmong } from "../matcher/files/paths.ts";
import { databaseOf } from "./databases.ts";
import {
  GIT_SECONDS,
  type GitMemo,
  listFolder,
  Listing,
  listRepository,
  MOST_FILES,
} from "./listing.ts";
import { isWithin, projectRootOf } from "./project_folder.ts";
import { Snapshot, type SnapshotFile, type StoredSnapshot } from "./snapshot.ts";
import { checkUnchecked } from "./unchecked.ts";

export const MOST_READ_FILES = 10_000;
const MOST_NESTED = 16;
const MOST_TIMEOUTS = 2;
/** A repository that was too slow gets another chance after this time. */
const TIMEOUT_PAUSE_MS = 10 * 60_000;

/** Git will not work here at all, so the folder is watched as one with no git. */
const GIT_REFUSES = /dubious ownership|unsafe repository|not a git repo|invalid gitfile|ENOENT/;

/** Node cannot open a file whose name is not UTF-8 by the name that it decodes. */
const UNDECODED = "\uFFFD";
const UNOPENED: FileStamp = {
  id: "unopened",
  mode: 0o100644,
  size: 1,
  stamp: "unopened",
  isRecent: false,
  isRead: false,
};

/** Real paths from a call's words. */
export interface NamedPlaces {
  /** Other work trees of the project. */
  readonly trees: readonly string[];
  /** Files that it writes, and places that it may make. */
  readonly paths: readonly string[];
  /** Folders that it removes. Only those that may hold the user's work are listed. */
  readonly folders: readonly string[];
}

export const NO_PLACES: NamedPlaces = { trees: [], paths: [], folders: [] };

export function joinedPlaces(a: NamedPlaces, b: NamedPlaces): NamedPlaces {
  return {
    trees: [...new Set([...a.trees, ...b.trees])],
    paths: [...new Set([...a.paths, ...b.paths])],
    folders: [...new Set([...a.folders, ...b.folders])],
  };
}

/** Whether a snapshot for these places would list nothing that this one lacks. */
export function coversPlaces(snapshot: Snapshot, places: NamedPlaces, project: string): boolean {
  const isListed = (path: string): boolean => snapshot.covers(path) || snapshot.large.has(path);
  const folders = places.folders.filter((path) => isUnlistedWork(path, project, snapshot));
  return [...places.trees, ...places.paths, ...folders].every(isListed);
}

/**
 * Whether only the size of the project, or of an ignored folder, keeps the path from being listed.
 */
function isUnlistedWork(path: string, project: string, snapshot: Snapshot): boolean {
  const place = snapshot.placeOf(path);
  if (place !== undefined) return snapshot.large.has(place);
  return isWithin(project, path) && !/\/\.git(?:\/|$)/.test(path);
}

/** With real paths. */
export interface SnapshotterSetting {
  readonly cwd: string;
  readonly home: string;
  /** The host's own files, which change while a call runs. */
  readonly passedOver: readonly string[];
  /** Gets each content that is read. A snapshot holds none. */
  onRead?(file: SnapshotFile, bytes: Buffer): void;
}

interface Timeouts {
  readonly count: number;
  readonly time: number;
}

/** What saves the next process work. Plain data. */
export interface SnapshotterMemo {
  readonly last?: StoredSnapshot;
  readonly git: Record<string, GitMemo>;
  readonly timeouts: Record<string, Timeouts>;
}

/**
 * Past the cap, files that a call names come first, then tracked ones, then those near the root.
 */
function rankOf({ path, kind, isLeftOut }: SnapshotFile, named: ReadonlySet<string>): number {
  if (named.has(path)) return 0;
  if (kind === "tracked") return 1;
  return isLeftOut ? Infinity : path.split("/").length;
}

export class Snapshotter {
  /** The latest snapshot. */
  last: Snapshot | undefined;
  readonly #setting: SnapshotterSetting;
  readonly #git: Map<string, GitMemo>;
  readonly #timeouts: Map<string, Timeouts>;

  constructor(setting: SnapshotterSetting, memo?: SnapshotterMemo) {
    this.#setting = setting;
    this.last = memo?.last && new Snapshot(memo.last);
    this.#git = new Map(Object.entries(memo?.git ?? {}));
    this.#timeouts = new Map(Object.entries(memo?.timeouts ?? {}));
  }

  get memo(): SnapshotterMemo {
    const git = [...this.#git].filter(([root]) => this.last?.trees.has(root));
    return {
      last: this.last?.toJSON(),
      git: Object.fromEntries(git),
      timeouts: Object.fromEntries(this.#timeouts),
    };
  }

  /** Gives a repository that was too slow another chance. */
  forgetTimeouts(): void {
    this.#timeouts.clear();
  }

  async take(lists: Lists, { trees, paths, folders }: NamedPlaces = NO_PLACES): Promise<Snapshot> {
    const { cwd, home } = this.#setting;
    const snapshot = new Snapshot();
    const visited = new Set<string>();
    const visit = async (root: string): Promise<void> => {
      if (visited.has(root)) return;
      visited.add(root);
      const nested = await this.#addTree(root, lists, snapshot);
      await Promise.all(nested.map(visitNested));
    };
    const visitNested = async (root: string): Promise<void> => {
      if (visited.size <= MOST_NESTED || visited.has(root)) return await visit(root);
      snapshot.faults.set(root, `there are over ${MOST_NESTED} nested repositories`);
    };

    const project = projectRootOf(cwd, home);
    await Promise.all([project, ...trees].map(visit));
    // The repository around the working directory may ignore all of it.
    const ignoredAbove = cwd === project ? undefined : nearestAmong(snapshot.ignored, cwd);
    if (ignoredAbove !== undefined) {
      snapshot.ignored.delete(ignoredAbove);
      snapshot.large.delete(ignoredAbove);
      await visit(cwd);
    }
    const unlisted = folders.filter((path) => isUnlistedWork(path, project, snapshot));
    for (const path of [...unlisted, ...paths]) {
      if (snapshot.covers(path) || isWithin(path, home)) continue;
      if (isRepositoryRoot(path)) await visit(path);
      else this.#addNamed(path, project, lists, snapshot);
    }
    this.#passOver(snapshot);
    this.#stampFiles(snapshot, new Set(paths));
    await checkUnchecked(snapshot, this.last);
    this.last = snapshot;
    return snapshot;
  }

  /** Returns the repositories inside. */
  async #addTree(root: string, lists: Lists, snapshot: Snapshot): Promise<readonly string[]> {
    try {
      if (isWithin(root, this.#setting.home)) {
        throw new Failure("pi-collie never scans the home folder or one above it");
      }
      const listed = isRepositoryRoot(root) && await this.#addRepository(root, lists, snapshot);
      if (listed) return listed.nested;
      const listing = listFolder(root, lists);
      snapshot.add(root, { kind: "folder" }, listing);
      return listing.nested;
    } catch (thrown) {
      const cause = thrown instanceof Failure ? thrown.cause : String(thrown);
      if (!snapshot.faults.has(root)) snapshot.faults.set(root, cause);
      return [];
    }
  }

  /**
   * Undefined when git fails. The files are then still copied, as those of a folder with no git.
   *
   * @throws {Failure} when git is too slow, as walking the folder would be slower still.
   */
  async #addRepository(
    root: string,
    lists: Lists,
    snapshot: Snapshot,
  ): Promise<Listing | undefined> {
    const { count = 0, time = 0 } = this.#timeouts.get(root) ?? {};
    if (count >= MOST_TIMEOUTS && Date.now() - time < TIMEOUT_PAUSE_MS) {
      throw new Failure(`git status took over ${GIT_SECONDS} s`);
    }
    try {
      const { listing, memo } = await listRepository(root, lists, this.#git.get(root));
      const hasFilters = memo.filters.names.length > 0;
      snapshot.add(root, { kind: "repository", head: listing.head, hasFilters }, listing);
      this.#git.set(root, memo);
      this.#timeouts.delete(root);
      return listing;
    } catch (thrown) {
      if (thrown instanceof GitTooSlow) {
        this.#timeouts.set(root, { count: count + 1, time: Date.now() });
      }
      if (thrown instanceof GitTooSlow || !(thrown instanceof Failure)) throw thrown;
      if (!GIT_REFUSES.test(thrown.cause)) snapshot.faults.set(root, thrown.cause);
      return undefined;
    }
  }

  #addNamed(path: string, project: string, lists: Lists, snapshot: Snapshot): void {
    if (snapshot.large.has(path)) return;
    const large = snapshot.large.get(snapshot.placeOf(path) ?? "");
    const kind = large?.kind ?? "untracked";
    const listing = new Listing(path, lists);
    const isWork = isUnlistedWork(path, project, snapshot) &&
      listing.leftOutPart(posix.relative(large?.path ?? project, path), kind) === undefined;
    const isFolder = localDisk.kind(path) === "folder";
    if (!isFolder) listing.files.push({ path, kind });
    if (!isFolder || listing.walk(path, kind, MOST_FILES.withoutGit)) {
      snapshot.add(path, { kind: "named" }, listing, !isWork);
    } else if (isWork) {
      listing.addLarge(path, kind, MOST_FILES.withoutGit);
      snapshot.addLarge(listing.large);
    }
  }

  #passOver(snapshot: Snapshot): void {
    for (const place of this.#setting.passedOver) {
      snapshot.skipped.add(place);
      snapshot.large.delete(place);
      for (const path of snapshot.files.keys()) {
        if (path.startsWith(place) && isWithin(place, path)) snapshot.files.delete(path);
      }
    }
  }

  #stampFiles(snapshot: Snapshot, named: ReadonlySet<string>): void {
    let files = [...snapshot.files.values()];
    if (files.length > MOST_READ_FILES) {
      const ranked = files.map((file) => ({ file, rank: rankOf(file, named) }));
      files = ranked.sort((a, b) => a.rank - b.rank || 0).map(({ file }) => file);
    }
    const readBefore = this.#readBefore(snapshot);
    for (const [index, file] of files.entries()) {
      const unread = unreadStamp(file.path);
      if (!unread) {
        const exists = file.kind !== "tracked" || file.isUnstaged;
        if (exists && file.path.includes(UNDECODED)) file.stamp = UNOPENED;
        continue;
      }
      file.database = databaseOf(file.path, (path) => snapshot.files.has(path));
      const id = readBefore(file.path, unread);
      if (id !== undefined) file.stamp = { ...unread, id, isRead: true };
      else if (index >= MOST_READ_FILES || file.isLeftOut) file.stamp = unread;
      else this.#read(file, unread);
    }
  }

  /** Gives the id of a file that the last snapshot read, under this name or one that is gone. */
  #readBefore(snapshot: Snapshot): (path: string, unread: FileStamp) => string | undefined {
    const lastFiles = this.last?.files ?? new Map<string, SnapshotFile>();
    const renamed = new Map<string, string>();
    for (const { path, stamp } of lastFiles.values()) {
      if (!stamp?.isRead || stamp.isRecent || snapshot.files.has(path)) continue;
      renamed.set(stampAcrossRename(stamp), stamp.id);
    }
    return (path, unread) => {
      const last = lastFiles.get(path)?.stamp;
      if (!last) return renamed.get(stampAcrossRename(unread));
      return last.isRead && !last.isRecent && last.stamp === unread.stamp ? last.id : undefined;
    };
  }

  #read(file: SnapshotFile, unread: FileStamp): void {
    const { bytes, ...stamp } = withContent(file.path, unread);
    file.stamp = stamp;
    if (bytes) this.#setting.onRead?.(file, bytes);
  }
}
