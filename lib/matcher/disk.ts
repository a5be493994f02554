import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Disk } from "./paths.ts";

/** Linux gives up on a chain of links, and on a path, at about these lengths. */
const MOST_LINKS = 40;
const LONGEST_PATH = 4096;

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A write may create the file and its folders, even through a dangling link, so missing parts are resolved by hand. */
function realPath(path: string, links: number): string {
  const existing = attempt(() => realpathSync.native(path));
  if (existing !== undefined || dirname(path) === path) return existing ?? path;
  const parent = realPath(dirname(path), links);
  const candidate = join(parent, basename(path));
  const target = links < MOST_LINKS ? attempt(() => readlinkSync(candidate)) : undefined;
  return target === undefined ? candidate : realPath(resolve(parent, target), links + 1);
}

/** The real file system, for adapters to pass to the engine. */
export const localDisk: Disk = {
  realPath: (path) => path.length > LONGEST_PATH ? path : realPath(path, 0),
  list: (directory) => attempt(() => readdirSync(directory)) ?? [],
};
