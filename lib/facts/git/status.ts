/** Reads `git status`, with no filter run: Git LFS, for one, would write in `.git`. */
import { Failure } from "../../base/failure.ts";
import type { GitState } from "../../language/fact_requests.ts";
import { type FilterFacts, filterFactsOf, onlyTouchedAmong, withoutFilters } from "./filters.ts";
import { SUBMODULE_MODE, type Version, versionOf } from "./objects.ts";
import { repositoryRoot } from "./repository.ts";
import { gitFields } from "./run.ts";

export interface StatusEntry {
  /**
   * From the work tree's root. A folder that git does not enter ends in a slash, and so does a
   * submodule.
   */
  readonly name: string;
  readonly kind: "tracked" | "untracked" | "ignored";
  /** The index holds content that the commit lacks. A deletion is no content. */
  readonly isStaged?: boolean;
  /** The work tree holds content that the index lacks. */
  readonly isUnstaged?: boolean;
  readonly committed?: Version;
  readonly staged?: Version;
  /**
   * Why git has not compared a tracked file with the disk: it is marked assume-unchanged or
   * skip-worktree, or `git rm --cached` has left it there as an untracked or ignored one.
   */
  readonly uncheckedAs?: "assumed" | "skipped" | "untracked" | "ignored";
}

export interface Status {
  /** Undefined before the first commit. */
  readonly head: string | undefined;
  readonly entries: readonly StatusEntry[];
}

export interface StatusQuery {
  readonly untracked: "no" | "normal" | "all";
  readonly takesIgnored?: boolean;
  readonly takesSubmodules?: boolean;
  readonly pathspecs?: readonly string[];
  readonly seconds?: number;
  /** Saves asking git for them. */
  readonly filters?: FilterFacts;
}

/** @param line One of `git status --porcelain=v2`. */
function entryOf(line: string): StatusEntry {
  if (line[0] === "?") return { name: line.slice(2), kind: "untracked" };
  if (line[0] === "!") return { name: line.slice(2), kind: "ignored" };
  const fields = line.split(" ");
  const isConflict = line[0] === "u";
  const name = fields.slice(isConflict ? 10 : 8).join(" ");
  const isSubmodule = fields.slice(3, 6).some((mode) => parseInt(mode, 8) === SUBMODULE_MODE);
  // In a conflict, the second of three stages is the one of `HEAD`.
  const committed = isConflict ? versionOf(fields[4], fields[8]) : versionOf(fields[3], fields[6]);
  return {
    name: isSubmodule ? `${name}/` : name,
    kind: "tracked",
    isStaged: !".D".includes(line[2]),
    // A conflict's letters tell of the two sides, and nothing of the disk.
    isUnstaged: isConflict || !".D".includes(line[3]),
    committed,
    staged: isConflict ? committed : versionOf(fields[4], fields[7]),
  };
}

export async function statusOf(folder: string, query: StatusQuery): Promise<Status> {
  const { untracked, takesIgnored, takesSubmodules, pathspecs = [], seconds } = query;
  const filters = query.filters ?? await filterFactsOf(folder, seconds);
  const args = [
    ..."status --porcelain=v2 -z --branch --no-ahead-behind --no-renames".split(" "),
    `-u${untracked}`,
    // Plain `--ignored` would list each file of `node_modules`.
    ...takesIgnored ? ["--ignored=matching"] : [],
    ...takesSubmodules ? [] : ["--ignore-submodules=all"],
    "--",
    ...pathspecs,
  ];
  const lines = await gitFields(folder, args, { seconds, settings: withoutFilters(filters) });
  const head = lines.find((line) => line.startsWith("# branch.oid "))?.split(" ")[2];
  if (head === undefined) throw new Failure("git status gave no answer that can be read");
  return {
    head: head === "(initial)" ? undefined : head,
    entries: lines.filter((line) => line[0] !== "#").map(entryOf),
  };
}

export async function gitState(cwd: string): Promise<GitState> {
  const root = repositoryRoot(cwd);
  if (!root) return { dirty: false, untracked: false, isOutsideRepository: true };
  const filters = await filterFactsOf(root);
  const { entries } = await statusOf(root, { untracked: "normal", takesSubmodules: true, filters });
  const changed = entries.filter(({ kind }) => kind === "tracked");
  const mayBeTouched = filters.names.length > 0 &&
    changed.every(({ isStaged, isUnstaged }) => isUnstaged && !isStaged);
  const touched = await onlyTouchedAmong(root, mayBeTouched ? changed.map(({ name }) => name) : []);
  return {
    dirty: changed.length > touched.size,
    untracked: entries.some(({ kind }) => kind === "untracked"),
  };
}
