/** What git's index tells that `git status` does not. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listedPart } from "../../language/lists.ts";
import { statsOf } from "../../matcher/files/disk.ts";
import { SUBMODULE_MODE, type Version, versionOf } from "./objects.ts";
import { gitFolderOf } from "./repository.ts";
import { git, gitFields, literally } from "./run.ts";

/** A file that `git status` may not list. A submodule's name ends in a slash. */
export interface HiddenEntry {
  readonly name: string;
  readonly kind: "tracked";
  readonly committed?: Version;
  readonly uncheckedAs?: "assumed" | "skipped";
}

/** Plain data, which holds until the index changes. */
export interface IndexFacts {
  readonly stamp: string;
  /** The files that are marked assume-unchanged or skip-worktree, and the submodules. */
  readonly hidden: readonly HiddenEntry[];
  /**
   * The folders that have a build folder's name, and in which git tracks more than a `.gitkeep`.
   */
  readonly sourceFolders: readonly string[];
}

export interface IndexQuery {
  readonly buildOutput: readonly string[];
  readonly seconds?: number;
  /** An earlier answer, which is given again if it still holds. */
  readonly known?: IndexFacts;
}

/** @param line From `git ls-files --stage -v`. */
function hiddenEntryOf(line: string, name: string, root: string): HiddenEntry | undefined {
  const isSubmodule = line.startsWith(SUBMODULE_MODE.toString(8), 2);
  const isMarked = /^[a-zS]/.test(line);
  if (!isSubmodule && !isMarked) return undefined;
  // A sparse checkout marks the files that it leaves out in the same way.
  if (!existsSync(join(root, name))) return undefined;
  if (isSubmodule) return { name: `${name}/`, kind: "tracked" };
  const [tag, mode, id] = line.split(" ");
  const uncheckedAs = tag.toUpperCase() === "S" ? "skipped" : "assumed";
  return { name, kind: "tracked", committed: versionOf(mode, id), uncheckedAs };
}

export async function indexFactsOf(root: string, query: IndexQuery): Promise<IndexFacts> {
  const { buildOutput, seconds, known } = query;
  const stats = statsOf(join(gitFolderOf(root), "index"));
  const stamp = JSON.stringify([stats?.size, stats?.ctimeMs, stats?.ino, buildOutput]);
  if (known?.stamp === stamp) return known;

  const hidden: HiddenEntry[] = [];
  const folders = new Set<string>();
  for (const line of await gitFields(root, ["ls-files", "-z", "--stage", "-v"], { seconds })) {
    const name = line.slice(line.indexOf("\t") + 1);
    const slash = name.lastIndexOf("/");
    if (slash > 0 && name[slash + 1] !== ".") folders.add(name.slice(0, slash));
    const entry = hiddenEntryOf(line, name, root);
    if (entry) hidden.push(entry);
  }
  const sourceFolders = [...folders].flatMap((folder) => listedPart(buildOutput, folder) ?? []);
  return { stamp, hidden, sourceFolders: [...new Set(sourceFolders)] };
}

export interface IndexEntry {
  readonly id: string;
  /** The size that the file had on the disk when git last found it unchanged. */
  readonly size: number;
}

const MOST_PATHSPECS = 100;

/** By name, for those of the files that git tracks. */
export async function indexEntriesOf(
  root: string,
  names: readonly string[],
): Promise<Map<string, IndexEntry>> {
  const entries = new Map<string, IndexEntry>();
  if (names.length === 0) return entries;
  const pathspecs = names.length > MOST_PATHSPECS ? [] : names.map(literally);
  const output = await git(root, "ls-files", "-z", "--stage", "--debug", "--", ...pathspecs);
  for (const [, id, name, size] of output.matchAll(/\d+ (\w+) 0\t([^\0]+)\0[^\0]*? size: (\d+)/g)) {
    entries.set(name, { id, size: Number(size) });
  }
  return entries;
}
