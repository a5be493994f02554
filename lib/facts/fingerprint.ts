import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { localDisk } from "../matcher/files/disk.ts";
import { filesBelow } from "../matcher/files/wildcards.ts";
import { git, statusOf } from "./git.ts";
import { repositoryRoot } from "./repository.ts";

function stampOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false, bigint: true });
  return `${path} ${stats?.size} ${stats?.mtimeNs}`;
}

async function stampsIn(root: string): Promise<string> {
  const [head, entries] = await Promise.all([git(root, "rev-parse", "HEAD").catch(() => ""), statusOf(root, "all")]);
  const paths = entries.map(({ name }) => join(root, name));
  const stamps = paths.map((path) => existsSync(join(path, ".git")) ? stampsIn(path) : stampOf(path));
  return JSON.stringify([head, entries, await Promise.all(stamps)]);
}

/** A text that changes when a file of the project does. Undefined when that cannot be told. */
export async function fingerprintOf(folder: string): Promise<string | undefined> {
  const root = repositoryRoot(folder);
  if (root) return await stampsIn(root).catch(() => undefined);
  const { paths, isWhole } = filesBelow(localDisk, folder);
  return isWhole ? paths.map(stampOf).join("\n") : undefined;
}
