/** Files that differ between two moments, and their texts. */
import type { Buffer } from "node:buffer";
import { open } from "node:fs/promises";
import { posix } from "node:path";
import { LIMITS } from "../../base/limits.ts";
import { groupBy } from "../../base/values.ts";
import { type FileState, NO_FILE } from "../../matcher/files/change.ts";
import { isBinary, type ListedFile, SNIFFED_LENGTH } from "../../matcher/files/listed.ts";
import { type FileStamp, stampOf } from "../file_stamp.ts";
import { filteredAmong, filterFactsOf } from "./filters.ts";
import { blobsOf, isLink, type Version } from "./objects.ts";
import { gitBytes } from "./run.ts";

/** A version on the disk, or one that git holds. */
export type Content = Version & Partial<FileStamp>;

/** A side is undefined where the file does not exist. */
export interface Difference {
  readonly path: string;
  /** The repository that holds the contents which are not on the disk. */
  readonly repository: string | undefined;
  readonly before: Content | undefined;
  readonly after: Content | undefined;
  /** In a merge: the file as each of the other parents has it. */
  readonly merged?: readonly (Version | undefined)[];
}

type Age = "old" | "new";

/** The id of a tree with no files, which depends on the repository's hash function. */
export async function emptyTreeOf(root: string): Promise<string> {
  return `${await gitBytes(root, ["hash-object", "-t", "tree", "--stdin"])}`.trim();
}

/** Gives the bytes of an old content that is no longer in memory, if it was copied. */
export type Copies = (id: string) => Buffer | undefined;

const LFS_POINTER = /^version \S+git-lfs\S+\noid \S+\nsize \d+\n$/;

const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

const isOnDisk = (content: Content | undefined): boolean => content?.stamp !== undefined;

const hasDiskSide = ({ before, after }: Difference): boolean => isOnDisk(before) || isOnDisk(after);

async function startOnDisk(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read({ length: SNIFFED_LENGTH });
    return buffer.subarray(0, bytesRead) as Buffer;
  } finally {
    await file.close();
  }
}

/** Reads the texts of one repository's files. */
class TextReader {
  readonly #root: string | undefined;
  readonly #copies: Copies | undefined;
  #blobs = new Map<string, Buffer>();
  #filtered = new Set<string>();

  constructor(root: string | undefined, copies: Copies | undefined) {
    this.#root = root;
    this.#copies = copies;
  }

  async fetch(differences: readonly Difference[], seconds: number | undefined): Promise<void> {
    const root = this.#root;
    if (root === undefined) return;
    const contents = differences.flatMap(({ before, after, merged = [] }) => [
      before,
      after,
      ...merged,
    ]);
    const ids = contents.flatMap((content) => content && !isOnDisk(content) ? content.id : []);
    const names = differences.filter(hasDiskSide).map(({ path }) => posix.relative(root, path));
    this.#blobs = await blobsOf(root, ids, seconds);
    if (names.length === 0) return;

    // Asking costs a run of git, and most repositories have no filter and no `$Id$` to expand.
    const filters = await filterFactsOf(root, seconds);
    const hasIdent = [...this.#blobs.values()].some((bytes) => bytes.includes("$Id$"));
    if (filters.names.length === 0 && !hasIdent) return;
    const filtered = await filteredAmong(root, names, seconds);
    this.#filtered = new Set(filtered.map((name) => posix.join(root, name)));
  }

  async listed(difference: Difference): Promise<ListedFile> {
    const { path } = difference;
    const before = await this.#stateOf(path, difference.before, "old");
    const after = await this.#stateOf(path, difference.after, "new");
    const merged = difference.merged &&
      await Promise.all(difference.merged.map((content) => this.#stateOf(path, content, "old")));
    // Two texts from git compare as they are, so a commit cannot hide lines behind a new attribute.
    const isFiltered = hasDiskSide(difference)
      ? this.#filtered.has(path)
      : LFS_POINTER.test(after.text ?? "");
    const hasLink = [difference.before, difference.after].some((side) => side && isLink(side));
    const isOpaque = isFiltered || hasLink;
    return { path, before, after, merged, id: difference.after?.id, isOpaque };
  }

  async #stateOf(path: string, content: Content | undefined, age: Age): Promise<FileState> {
    if (!content) return NO_FILE;
    const bytes = this.#bytesOf(path, content, age);
    if (bytes) return { exists: true, text: textOf(bytes) };
    // A binary file has no lines, so it need not be read whole. Its id tells it from others.
    const start = textOf(await this.#startOf(path, content).catch(() => new Uint8Array()));
    return { exists: true, text: isBinary(path, start) ? start + content.id : undefined };
  }

  #bytesOf(path: string, content: Content, age: Age): Buffer | undefined {
    if (!isOnDisk(content)) return this.#blobs.get(content.id);
    if (content.bytes) return content.bytes;
    return age === "old" ? this.#copies?.(content.id) : stampOf(path, LIMITS.comparedBytes)?.bytes;
  }

  /** An old content that has left the disk is taken to be of the kind of the new one. */
  #startOf(path: string, content: Content): Promise<Buffer> {
    if (isOnDisk(content)) return startOnDisk(path);
    const args = ["cat-file", "blob", content.id];
    return gitBytes(this.#root!, args, { enoughBytes: SNIFFED_LENGTH });
  }
}

/** @throws {Failure} when git fails. */
export async function withTexts(
  all: readonly Difference[],
  copies?: Copies,
  seconds?: number,
): Promise<ListedFile[]> {
  const listed: ListedFile[] = [];
  for (const [root, differences] of groupBy(all, ({ repository }) => repository)) {
    const reader = new TextReader(root, copies);
    await reader.fetch(differences, seconds);
    for (const difference of differences) listed.push(await reader.listed(difference));
  }
  return listed;
}
