/** Finds on the disk the files that a wildcard or a folder stands for. */
import { posix } from "node:path";
import { unlessFails } from "../../base/failure.ts";
import { SafeRegex } from "../regex/safe_regex.ts";
import type { Disk, DiskEntry, Place } from "./paths.ts";

export { expandBraces } from "./braces.ts";

/** For one word. What lies further is not looked at. */
const MOST_ENTRIES = 20_000;
/** With so few stars RegExp is quick on any file's name, which saves an analysis for each word. */
const MOST_SIMPLE_STARS = 2;
const LONGEST_NAME = 255;
const NOT_ENTERED = [".git", "node_modules"];

export interface FoundPaths {
  readonly paths: readonly string[];
  /** Nothing was left out, except perhaps in build folders. */
  readonly isWhole: boolean;
}

export const hasWildcard = (name: string): boolean => /[*?[]/.test(name);

type FoundEntry = DiskEntry & { readonly path: string };

/** A class such as `[!a-z]`, or else one sign. */
const WILDCARD_PIECE = /\[[!^]?[^\]\\]+\]|[^\w]/g;

function pieceAsRegex(piece: string): string {
  if (piece === "*") return ".*";
  if (piece === "?") return ".";
  const isClass = piece.length > 1;
  return isClass ? piece.replace("[!", "[^") : `\\${piece}`;
}

/** As in a shell, a wildcard stands for no leading dot. Below `**`, as for `find`, it does. */
export function nameMatcher(wildcard: string, takesDot = false): (name: string) => boolean {
  const source = wildcard.replace(WILDCARD_PIECE, pieceAsRegex);
  const starCount = wildcard.split("*").length - 1;
  const quickLength = starCount <= MOST_SIMPLE_STARS ? LONGEST_NAME : undefined;
  // A range such as `[z-a]` is no regex, and matches nothing.
  const regex = unlessFails(() => new SafeRegex(`^${source}$`, "s", quickLength));
  const skipsHidden = !takesDot && !wildcard.startsWith(".");
  return (name) => {
    if (skipsHidden && name.startsWith(".")) return false;
    return Boolean(regex?.find(name));
  };
}

/** Lists folders, up to a cap on all their entries together. */
class Lister {
  isWhole = true;
  #left = MOST_ENTRIES;
  readonly #disk: Disk;
  readonly #isBuildOutput: Place["isBuildOutput"];

  constructor(disk: Disk, isBuildOutput: Place["isBuildOutput"]) {
    this.#disk = disk;
    this.#isBuildOutput = isBuildOutput;
  }

  /** Nearest first, and build folders last, so that a large `.venv` crowds out no user's file. */
  entries(start: string, isDeep: boolean): FoundEntry[] {
    const found: FoundEntry[] = [];
    const ownQueue: string[] = [];
    const buildQueue: string[] = [];
    if (this.#isBuildOutput?.(posix.basename(start))) buildQueue.push(start);
    else ownQueue.push(start);

    for (const queue of [ownQueue, buildQueue]) {
      // The queue grows while it is read.
      for (const folder of queue) {
        if (this.#left <= 0) {
          if (queue === ownQueue) this.isWhole = false;
          break;
        }
        for (const { name, isFolder } of this.#disk.list(folder)) {
          const path = folder.endsWith("/") ? folder + name : `${folder}/${name}`;
          found.push({ name, isFolder, path });
          this.#left--;
          if (!isDeep || !isFolder || NOT_ENTERED.includes(name)) continue;
          if (this.#isBuildOutput?.(name)) buildQueue.push(path);
          else queue.push(path);
        }
      }
    }
    return found;
  }
}

export function filesBelow(
  disk: Disk,
  folder: string,
  isBuildOutput?: Place["isBuildOutput"],
): FoundPaths {
  const lister = new Lister(disk, isBuildOutput);
  const files = lister.entries(folder, true).filter(({ isFolder }) => !isFolder);
  return { paths: files.map(({ path }) => path), isWhole: lister.isWhole };
}

export function expandWildcards(
  disk: Disk,
  path: string,
  isBuildOutput?: Place["isBuildOutput"],
): FoundPaths {
  const lister = new Lister(disk, isBuildOutput);
  const [root, ...names] = path.split("/");
  let paths = [`${root}/`];
  for (const [index, name] of names.entries()) {
    const isDeep = names[index - 1] === "**";
    if (name === "**" && index < names.length - 1) continue;
    if (!isDeep && !hasWildcard(name)) {
      paths = paths.map((folder) => posix.join(folder, name));
      continue;
    }
    const matches = nameMatcher(name, isDeep);
    paths = paths
      .flatMap((folder) => lister.entries(folder, isDeep))
      // A name such as `[id]` also stands for itself.
      .filter((entry) => entry.name === name || matches(entry.name))
      .map((entry) => entry.path);
  }
  // A plain last name may have been joined on without a look at the disk.
  if (!hasWildcard(names.at(-1)!)) paths = paths.filter((found) => disk.kind(found));
  return { paths, isWhole: lister.isWhole };
}
