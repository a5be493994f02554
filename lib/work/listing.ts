/** Lists the files of one tree whose content git could not bring back. It reads none of them. */
import { posix } from "node:path";
import { Failure } from "../base/failure.ts";
import { figure } from "../base/phrases.ts";
import { type FilterFacts, filterFactsOf } from "../facts/git/filters.ts";
import { type IndexFacts, indexFactsOf } from "../facts/git/index_file.ts";
import { isRepositoryRoot } from "../facts/git/repository.ts";
import { type StatusEntry, statusOf } from "../facts/git/status.ts";
import { isListed, type Lists } from "../language/lists.ts";
import { localDisk, ownStatsOf } from "../matcher/files/disk.ts";
import { isWithin } from "./project_folder.ts";

export const MOST_FILES = { withoutGit: 10_000, inIgnoredFolder: 1_000, ignored: 5_000 } as const;
export const GIT_SECONDS = 5;

type FileKind = StatusEntry["kind"];

export interface ListedEntry extends Omit<StatusEntry, "name"> {
  readonly path: string;
  /** By its name, it is a log or the like, of which no copy is kept. */
  readonly isLeftOut?: boolean;
  /** It is build output, or with no git it may be. Its loss is neither asked about nor told. */
  readonly isBuilt?: boolean;
}

/** A folder with too many files to list. */
export interface LargeFolder {
  readonly path: string;
  readonly kind: FileKind;
  readonly inode: number | undefined;
  /** It has more entries than this. */
  readonly leastEntries: number;
}

/** What git said of a repository, and need not be asked again until it changes. */
export interface GitMemo {
  readonly filters: FilterFacts;
  readonly index: IndexFacts;
}

export class Listing {
  head: string | undefined;
  readonly files: ListedEntry[] = [];
  /** The roots of the repositories inside it. */
  readonly nested: string[] = [];
  /** The files and folders that git ignores. */
  readonly ignored: string[] = [];
  /** What is left out whole, by its name. */
  readonly leftOut: string[] = [];
  readonly large: LargeFolder[] = [];
  readonly #root: string;
  readonly #lists: Lists;
  readonly #sourceFolders: ReadonlySet<string>;
  /** By path, where each tracked file is in `files`. */
  readonly #tracked = new Map<string, number>();
  #room: number = MOST_FILES.ignored;
  /** Git lists a folder's files in a row, so all but the first of a `.venv` cost one comparison. */
  #lastLeftOut = "\0";

  /** @param sourceFolders Folders such as `build` in which git tracks source. */
  constructor(root: string, lists: Lists, sourceFolders: readonly string[] = []) {
    this.#root = root;
    this.#lists = lists;
    this.#sourceFolders = new Set(sourceFolders);
  }

  add(entry: StatusEntry): void {
    if (entry.kind === "untracked" && entry.name.startsWith(this.#lastLeftOut)) return;
    const { name: written, ...facts } = entry;
    const { kind } = facts;
    const name = written.replace(/\/$/, "");
    const isFolder = name !== written;
    const path = posix.join(this.#root, name);
    const leftOut = kind === "tracked" ? undefined : this.leftOutPart(name, kind);
    if (kind === "ignored") this.ignored.push(path);

    if (leftOut === undefined) {
      if (!isFolder) this.#addFile({ ...facts, path });
      else if (isRepositoryRoot(path)) this.nested.push(path);
      else if (kind !== "tracked") this.#addFolder(path, kind);
    } else if (kind === "ignored") {
      this.leftOut.push(path);
    } else if (isFolder || leftOut !== name) {
      this.leftOut.push(posix.join(this.#root, leftOut));
      this.#lastLeftOut = `${leftOut}/`;
    } else {
      const isBuilt = isListed(this.#lists.buildOutput, posix.basename(name));
      this.#addFile({ ...facts, path, isLeftOut: true, isBuilt });
    }
  }

  /**
   * Adds what lies below a folder, or nothing if that is over `most` entries. It follows no link.
   */
  walk(start: string, kind: FileKind, most: number, isBuilt?: true): boolean {
    const files: string[] = [];
    const nested: string[] = [];
    const leftOut: string[] = [];
    const mayBeBuilt: string[] = [];
    const folders = [start];
    let count = 0;
    for (const folder of folders) {
      for (const { name, isFolder } of localDisk.list(folder)) {
        count++;
        if (count > most) return false;
        const path = `${folder}/${name}`;
        if (name === ".git" || this.#isLeftOut(name, kind)) leftOut.push(path);
        else if (!isFolder) files.push(path);
        else if (isRepositoryRoot(path)) nested.push(path);
        else if (!isBuilt && isListed(this.#lists.alsoSource, name)) mayBeBuilt.push(path);
        else folders.push(path);
      }
    }
    if (kind === "ignored" || isBuilt) this.#room -= count;
    for (const path of files) this.#addFile({ path, kind, isBuilt });
    this.nested.push(...nested);
    this.leftOut.push(...leftOut);
    // Only git could tell whether such a folder holds source, so a small one is copied.
    for (const path of mayBeBuilt) {
      if (!this.walk(path, kind, this.#roomForFolder, true)) this.leftOut.push(path);
    }
    return true;
  }

  addLarge(path: string, kind: FileKind, leastEntries: number): void {
    this.large.push({ path, kind, inode: ownStatsOf(path)?.ino, leastEntries });
  }

  get #roomForFolder(): number {
    return Math.min(MOST_FILES.inIgnoredFolder, this.#room);
  }

  /**
   * A tracked file may come twice. Its first entry knows the commit, and the second why git has
   * not compared it with the disk.
   */
  #addFile(file: ListedEntry): void {
    const { path, kind, isBuilt } = file;
    const index = this.#tracked.get(path);
    if (index === undefined) {
      if (kind === "tracked") this.#tracked.set(path, this.files.length);
      this.files.push(file);
      return;
    }
    const uncheckedAs = kind === "tracked" ? file.uncheckedAs : kind;
    this.files[index] = { ...this.files[index], uncheckedAs, isBuilt };
  }

  #addFolder(path: string, kind: FileKind): void {
    const most = this.#roomForFolder;
    if (this.walk(path, kind, most)) return;
    this.addLarge(path, kind, most);
    // The files that git has just stopped tracking there are known without a walk.
    for (const each of this.#tracked.keys()) {
      if (isWithin(path, each)) this.#addFile({ path: each, kind });
    }
  }

  #isBuildOutput(name: string, kind: FileKind): boolean {
    const { buildOutput, alsoSource } = this.#lists;
    return isListed(buildOutput, name) && (kind === "ignored" || !isListed(alsoSource, name));
  }

  #isLeftOut(name: string, kind: FileKind): boolean {
    const { notCopied, notCopiedIfIgnored } = this.#lists;
    if (kind === "ignored" && isListed(notCopiedIfIgnored, name)) return true;
    return this.#isBuildOutput(name, kind) || isListed(notCopied, name);
  }

  /** The start of a relative path, up to the first name that is left out. */
  leftOutPart(path: string, kind: FileKind): string | undefined {
    const names = path.split("/");
    for (const [index, name] of names.entries()) {
      // Git lists what is in `lib` only where it does not ignore `lib` itself.
      const isLeftOut = index === names.length - 1
        ? this.#isLeftOut(name, kind)
        : this.#isBuildOutput(name, kind) || isListed(this.#lists.notCopied, name);
      if (!isLeftOut) continue;
      const part = names.slice(0, index + 1).join("/");
      if (!this.#sourceFolders.has(part)) return part;
    }
    return undefined;
  }
}

/** @throws {Failure} when git fails. */
export async function listRepository(
  root: string,
  lists: Lists,
  known: GitMemo | undefined,
): Promise<{ listing: Listing; memo: GitMemo }> {
  const seconds = GIT_SECONDS;
  const filters = await filterFactsOf(root, seconds, known?.filters);
  const status = await statusOf(root, { untracked: "all", takesIgnored: true, seconds, filters });
  const { buildOutput } = lists;
  const index = await indexFactsOf(root, { buildOutput, seconds, known: known?.index });
  const listing = new Listing(root, lists, index.sourceFolders);
  listing.head = status.head;
  for (const entry of [...status.entries, ...index.hidden]) listing.add(entry);
  return { listing, memo: { filters, index } };
}

/** @throws {Failure} when the folder is too large. */
export function listFolder(root: string, lists: Lists): Listing {
  const listing = new Listing(root, lists);
  if (listing.walk(root, "untracked", MOST_FILES.withoutGit)) return listing;
  throw new Failure(`it has no git, and more than ${figure(MOST_FILES.withoutGit)} files`);
}
