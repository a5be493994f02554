/** The contents that git holds, by their ids. */
import type { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { LIMITS } from "../../base/limits.ts";
import { groupBy, remembered } from "../../base/values.ts";
import { gitAtOnce, gitBytes, gitFields, type GitOptions, literally } from "./run.ts";

/**
 * One content of a file. Its id is the one that git gives those bytes, so files and commits compare
 * directly.
 */
export interface Version {
  readonly id: string;
  readonly mode: number;
}

/** A side is undefined where the file does not exist. */
export interface VersionPair {
  /** From the work tree's root. */
  readonly name: string;
  readonly before: Version | undefined;
  readonly after: Version | undefined;
}

export const SUBMODULE_MODE = 0o160000;

export const isLink = ({ mode }: Pick<Version, "mode">): boolean => (mode & 0o170000) === 0o120000;

export function idOf(bytes: Uint8Array): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** From git's own fields. Undefined for no file, and for a submodule. */
export function versionOf(mode: string, id: string): Version | undefined {
  const bits = parseInt(mode, 8);
  return bits === 0 || bits === SUBMODULE_MODE ? undefined : { id, mode: bits };
}

/** @param args Those of a git command that can list changes, such as `diff-tree -r OLD NEW`. */
export async function pairsFrom(
  root: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<VersionPair[]> {
  const [command, ...rest] = args;
  const fields = await gitFields(root, [
    command,
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    ...rest,
  ], options);
  const pairs: VersionPair[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [oldMode, newMode, oldId, newId] = fields[index].trim().slice(1).split(" ");
    pairs.push({
      name: fields[index + 1],
      before: versionOf(oldMode, oldId),
      after: versionOf(newMode, newId),
    });
  }
  return pairs;
}

/** Git's output is held whole, so one run gives at most about this much. */
const MOST_BYTES_AT_ONCE = 128 * 2 ** 20;
/** Blobs that come to less than this are read without first asking for their sizes. */
const FEW_BYTES = 2 ** 20;

/** Reads the output of `git cat-file --batch`. A missing object has only a header. */
function* blobsIn(output: Buffer): Generator<[id: string, bytes: Buffer]> {
  let index = 0;
  while (index < output.length) {
    const start = output.indexOf("\n", index) + 1;
    const [id, type, size] = output.toString("utf8", index, start - 1).split(" ");
    index = size === undefined ? start : start + Number(size) + 1;
    if (type === "blob") yield [id, output.subarray(start, index - 1)];
  }
}

/** What git lacks, or what is too large to compare, is left out. */
export async function blobsOf(
  root: string,
  ids: readonly string[],
  seconds?: number,
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;

  function ask(flag: string, names: Iterable<string>, enoughBytes?: number): Promise<Buffer> {
    const input = [...names].map((name) => `${name}\n`).join("");
    return gitBytes(root, ["cat-file", flag], { input, seconds, enoughBytes });
  }

  const start = await ask("--batch", new Set(ids), FEW_BYTES);
  if (start.length < FEW_BYTES) return new Map(blobsIn(start));

  const headers = `${await ask("--batch-check", new Set(ids))}`.split("\n");
  const wanted = headers.map((line) => line.split(" "))
    .filter(([, type, size]) => type === "blob" && Number(size) <= LIMITS.comparedBytes);
  let total = 0;
  const batches = groupBy(wanted, ([, , size]) => {
    total += Number(size);
    return Math.floor(total / MOST_BYTES_AT_ONCE);
  });
  for (const batch of batches.values()) {
    const output = await ask("--batch", batch.map(([id]) => id));
    for (const [id, bytes] of blobsIn(output)) blobs.set(id, bytes);
  }
  return blobs;
}

/**
 * For each value that was found, the files that hold it. The values go to git on its standard
 * input, as arguments would show in the list of processes.
 *
 * @param names The files to search. None means all.
 */
export async function committedFilesWith(
  root: string,
  commit: string,
  values: readonly string[],
  names: readonly string[],
): Promise<Map<string, string[]>> {
  const args = [
    "grep",
    "--no-color",
    "--no-line-number",
    "--no-column",
    "-z",
    "-I",
    "-o",
    "-F",
    "-f",
    "-",
    commit,
  ];
  const output = await gitBytes(root, [...args, "--", ...names.map(literally)], {
    input: values.join("\n"),
    allowsExitOne: true,
  });
  const found = new Map<string, string[]>();
  for (const [, name, match] of `${output}`.matchAll(/^[^:\0]*:([^\0]*)\0(.*)$/gm)) {
    for (const value of values.filter((each) => match.includes(each))) {
      remembered(found, value, () => []).push(posix.join(root, name));
    }
  }
  return found;
}

/**
 * The files with this extension that hold the line in the last commit. It blocks, as it is asked
 * between two tokens of a reply. Where git fails or is slow, there are none.
 */
export function committedWithLine(root: string, line: string, extension: string): string[] {
  const sought = line.trim();
  if (sought === "") return [];
  const args = ["grep", "--no-color", "-l", "-z", "-F", "-f", "-", "HEAD", "--", `*${extension}`];
  const output = gitAtOnce(root, args, sought) ?? "";
  return output.split("\0").slice(0, -1).map((name) =>
    posix.join(root, name.slice("HEAD:".length))
  );
}
