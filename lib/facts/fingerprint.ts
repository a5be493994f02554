import { lstatSync } from "node:fs";
import { join } from "node:path";
import { localDisk } from "../matcher/disk.ts";
import { filesBelow } from "../matcher/wildcards.ts";
import { git } from "./git.ts";
import { repositoryRoot } from "./repository.ts";

function stampOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false, bigint: true });
  return `${path} ${stats?.size} ${stats?.mtimeNs}`;
}

/** A text that changes when a file of the project does. Undefined when that would take too long to tell. */
export async function fingerprintOf(folder: string): Promise<string | undefined> {
  const root = repositoryRoot(folder);
  if (!root) {
    const { paths, isWhole } = filesBelow(localDisk, folder);
    return isWhole ? paths.map(stampOf).join("\n") : undefined;
  }
  const [head, status] = await Promise.all([
    git(root, "rev-parse", "HEAD"),
    git(root, "status", "--porcelain", "--branch", "-z", "--no-renames", "--untracked-files=all"),
  ]);
  if (!status) return undefined;
  return [head, status, ...status.split("\0").slice(1, -1).map((line) => stampOf(join(root, line.slice(3))))].join(
    "\n",
  );
}
