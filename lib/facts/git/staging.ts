/** Which files a commit will take, given one `git status` and the staging that comes first. */
import { posix } from "node:path";
import type { Staging } from "../../language/passes.ts";
import { localDisk } from "../../matcher/files/disk.ts";
import { repositoryRoot } from "./repository.ts";
import { type StatusEntry, statusOf } from "./status.ts";

/** Where the commit gets a file from. */
export type Side = "index" | "disk";

/** No wildcard, no magic and no root: it names one file or folder. */
const PLAIN_PATHSPEC = /^(?![:/]|\w:)[^*?[\\]+$/;

async function matcherFor(root: string, step: Staging): Promise<(name: string) => boolean> {
  const { folder, pathspecs } = step;
  if (pathspecs.length === 0) return () => true;
  if (!pathspecs.every((pathspec) => PLAIN_PATHSPEC.test(pathspec))) {
    const { entries } = await statusOf(folder, { untracked: "all", pathspecs });
    const names = new Set(entries.map(({ name }) => name));
    return (name) => names.has(name);
  }
  const places = pathspecs.map((pathspec) => posix.relative(root, posix.join(folder, pathspec)));
  return (name) => places.some((place) => !place || name === place || name.startsWith(`${place}/`));
}

/** A file that is marked as unchanged has no state, and git stages nothing of it. */
const isHidden = ({ kind, isStaged }: StatusEntry): boolean =>
  kind === "tracked" && isStaged === undefined;

function isStagedChange({ staged, committed }: StatusEntry): boolean {
  return staged?.id !== committed?.id || staged?.mode !== committed?.mode;
}

/**
 * By name. A file may be taken and still be as its commit has it.
 *
 * @param entries Of a status with all untracked files.
 */
export async function takenAmong(
  root: string,
  entries: readonly StatusEntry[],
  staging: readonly Staging[],
): Promise<Map<string, Side>> {
  const stageable = entries.filter((entry) => entry.kind !== "ignored" && !isHidden(entry));
  const taken = new Map<string, Side>();
  for (const entry of stageable.filter(isStagedChange)) taken.set(entry.name, "index");

  const added = new Set<string>();
  for (const step of staging) {
    if (!localDisk.kind(step.folder) || repositoryRoot(step.folder) !== root) continue;
    const isNamed = await matcherFor(root, step);
    for (const { name, kind, uncheckedAs } of stageable.filter(({ name }) => isNamed(name))) {
      if (step.takes === "all") added.add(name);
      if (step.takes === "none") taken.delete(name);
      else if (uncheckedAs === "ignored") continue;
      else if (kind === "tracked" || added.has(name)) taken.set(name, "disk");
    }
  }
  return taken;
}
