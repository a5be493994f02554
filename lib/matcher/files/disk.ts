/** The real file system, behind the `Disk` interface. No call here throws. */
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { isAbsolute, join, parse, resolve, sep } from "node:path";
import { unlessFails } from "../../base/failure.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Disk, DiskEntry } from "./paths.ts";

/** Linux gives up on a chain of links, and on a path, at about these lengths. */
const MOST_LINKS = 40;
const LONGEST_PATH = 4096;
/** On a disk with a coarse clock, a second write within this time may not change a file's times. */
export const CLOCK_STEP_MS = 2000;

/** Asks first whether the path exists, since Deno builds an error for each one that does not. */
export const statsOf = (path: string): Stats | undefined =>
  existsSync(path) ? unlessFails(() => statSync(path)) : undefined;

/** As `statsOf`, but of a link itself and not of what it leads to. */
export const ownStatsOf = (path: string): Stats | undefined =>
  unlessFails(() => lstatSync(path, { throwIfNoEntry: false }));

const nativeRealPath = (path: string): string | undefined =>
  unlessFails(() => realpathSync.native(path));

/**
 * A write may create the file and its folders, even through a dangling link. The system resolves
 * only paths that exist, so for the others links are followed here.
 */
function realPath(path: string, linksFollowed: number): string {
  // Most paths exist, and one call then answers for the whole of them.
  const whole = existsSync(path) ? nativeRealPath(path) : undefined;
  if (whole !== undefined) return whole;

  let existing = parse(path).root;
  const names = path.slice(existing.length).split(sep);
  let index = 0;
  for (; index < names.length; index++) {
    const candidate = join(existing, names[index]);
    const entry = ownStatsOf(candidate);
    if (!entry) break;
    const isFollowed = entry.isSymbolicLink() && linksFollowed < MOST_LINKS;
    const target = isFollowed ? unlessFails(() => readlinkSync(candidate)) : undefined;
    if (target !== undefined) {
      const destination = nativeRealPath(candidate) ?? resolve(existing, target);
      return realPath(resolve(destination, ...names.slice(index + 1)), linksFollowed + 1);
    }
    existing = candidate;
  }
  const missing = names.slice(index).join(sep);
  // The system's own answer also corrects the case of names where case is ignored.
  return join(nativeRealPath(existing) ?? existing, missing);
}

function kindOf(path: string): ReturnType<Disk["kind"]> {
  const stats = statsOf(path);
  if (!stats) return undefined;
  return stats.isDirectory() ? "folder" : "file";
}

/** Reads only a plain file, since a device or a pipe could block for ever. */
function read(path: string): string | undefined {
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size > LIMITS.comparedBytes) return undefined;
  return unlessFails(() => new TextDecoder().decode(readFileSync(path)));
}

export function namesIn(folder: string): string[] {
  return kindOf(folder) === "folder" ? unlessFails(() => readdirSync(folder)) ?? [] : [];
}

function list(folder: string): DiskEntry[] {
  const entries = unlessFails(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
}

/** For hosts to pass to the engine, which does no I/O of its own. */
export const localDisk: Disk = {
  realPath(path) {
    if (path.length > LONGEST_PATH || !isAbsolute(path)) return path;
    return realPath(resolve(path), 0);
  },
  list,
  kind: kindOf,
  read,
};
