/**
 * The project's files at one moment. A snapshot holds the files that differ from their commit. All
 * others are known from the commit, so taking one costs about one `git status`.
 */
import type { FileStamp } from "../facts/file_stamp.ts";
import { nearestAmong } from "../matcher/files/paths.ts";
import type { LargeFolder, ListedEntry, Listing } from "./listing.ts";

export interface SnapshotFile extends ListedEntry {
  /** The root of its tree. */
  readonly root: string;
  /** Undefined when it is not on the disk. */
  stamp?: FileStamp;
  /** Where git has not checked, the snapshot has. */
  isUnstaged?: boolean;
  /** A call only names it. It is watched for whose it is, and neither copied nor told of. */
  readonly isAside?: boolean;
  /** For a journal file, the path of its database. */
  database?: string;
}

export interface Tree {
  /** A `named` tree is one file or folder outside the others, which a call's words name. */
  readonly kind: "repository" | "folder" | "named";
  readonly head?: string;
  /** Git's config has a clean filter, under which a file that was only touched looks changed. */
  readonly hasFilters?: boolean;
}

/** A snapshot as plain data. */
export interface StoredSnapshot {
  readonly trees: readonly [string, Tree][];
  readonly files: readonly SnapshotFile[];
  readonly ignored: readonly string[];
  readonly skipped: readonly string[];
  readonly large: readonly LargeFolder[];
  readonly faults: readonly [string, string][];
}

export function isUncommitted(file: SnapshotFile | undefined): boolean {
  return file?.stamp !== undefined && file.stamp.id !== file.committed?.id;
}

/** Whether git holds its content all the same, under another id than its stamp's. */
export function isCommittedAfterAll({ uncheckedAs, isStaged, isUnstaged }: SnapshotFile): boolean {
  return uncheckedAs !== undefined && !isStaged && !isUnstaged;
}

/** Whether it is of the kinds that are copied, its size aside. */
export function isGuarded(file: SnapshotFile | undefined): boolean {
  return isUncommitted(file) && !file!.isLeftOut && !file!.isAside;
}

export class Snapshot {
  readonly trees: Map<string, Tree>;
  readonly files: Map<string, SnapshotFile>;
  readonly ignored: Set<string>;
  /** Places inside the trees that were not listed. */
  readonly skipped: Set<string>;
  /** Those of them that may hold the user's work. */
  readonly large: Map<string, LargeFolder>;
  /** Why a tree could not be listed as it should, by its root. */
  readonly faults: Map<string, string>;

  constructor(stored?: StoredSnapshot) {
    this.trees = new Map(stored?.trees);
    this.files = new Map(stored?.files.map((file) => [file.path, file]));
    this.ignored = new Set(stored?.ignored);
    this.skipped = new Set(stored?.skipped);
    this.large = new Map(stored?.large.map((folder) => [folder.path, folder]));
    this.faults = new Map(stored?.faults);
  }

  toJSON(): StoredSnapshot {
    return {
      trees: [...this.trees],
      files: [...this.files.values()],
      ignored: [...this.ignored],
      skipped: [...this.skipped],
      large: [...this.large.values()],
      faults: [...this.faults],
    };
  }

  /** The nearest tree, or skipped place, that holds the path. */
  placeOf(path: string): string | undefined {
    return nearestAmong({ has: (each) => this.trees.has(each) || this.skipped.has(each) }, path);
  }

  /** Whether a change to this file would show. */
  covers(path: string): boolean {
    const place = this.placeOf(path);
    if (place === undefined || !this.trees.has(place)) return false;
    return !/\/\.git(?:\/|$)/.test(path.slice(place.length));
  }

  /** The file itself, or the folder above it, that its own work tree ignores. */
  ignoredPartOf(path: string): string | undefined {
    const isRoot = (place: string): boolean => this.trees.get(place)?.kind === "repository";
    const place = nearestAmong({ has: (each) => isRoot(each) || this.ignored.has(each) }, path);
    return place === undefined || isRoot(place) ? undefined : place;
  }

  add(root: string, tree: Tree, listing: Listing, isAside?: boolean): void {
    this.trees.set(root, tree);
    for (const path of listing.ignored) this.ignored.add(path);
    for (const path of [...listing.leftOut, ...listing.nested]) this.skipped.add(path);
    for (const file of listing.files) this.files.set(file.path, { ...file, root, isAside });
    this.addLarge(listing.large);
  }

  /** Takes from a later snapshot those of these trees that this one does not cover. */
  addTreesOf(later: Snapshot, roots: readonly string[]): void {
    const added = new Set(roots.filter((root) => later.trees.has(root) && !this.covers(root)));
    for (const root of added) this.trees.set(root, later.trees.get(root)!);
    for (const file of later.files.values()) {
      if (added.has(file.root)) this.files.set(file.path, file);
    }
    for (const place of later.skipped) {
      if (nearestAmong(added, place) !== undefined) this.skipped.add(place);
    }
  }

  addLarge(folders: readonly LargeFolder[]): void {
    for (const folder of folders) {
      this.skipped.add(folder.path);
      this.large.set(folder.path, folder);
    }
  }
}
