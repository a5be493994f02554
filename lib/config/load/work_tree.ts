/** What git's files tell of a work tree. Running git would slow a load. */
import { basename, dirname, join, relative, resolve } from "node:path";
import { localDisk, statsOf } from "../../matcher/files/disk.ts";
import { readRuleFile } from "./read.ts";

/** Where a file that holds one path leads. The path may be relative to the file's folder. */
function targetOf(file: string, prefix = ""): string | undefined {
  const { text } = readRuleFile(file);
  if (!text?.startsWith(prefix)) return undefined;
  return localDisk.realPath(resolve(dirname(file), text.slice(prefix.length).trimEnd()));
}

/** Changes with the index of a sparse checkout. Undefined for any other work tree. */
export function sparseStampOf(top: string): string | undefined {
  const dotGit = join(top, ".git");
  const gitFolder = targetOf(dotGit, "gitdir: ") ?? dotGit;
  if (!statsOf(join(gitFolder, "info", "sparse-checkout"))) return undefined;
  // `git sparse-checkout disable` keeps the patterns, and writes this setting.
  const settings = readRuleFile(join(gitFolder, "config.worktree")).text ?? "";
  if (/^\s*sparseCheckout = false/m.test(settings)) return undefined;
  const stats = statsOf(join(gitFolder, "index"));
  return JSON.stringify([top, stats?.size, stats?.ctimeMs, stats?.ino]);
}

/**
 * The folder of the main work tree that corresponds to this one. Undefined outside a linked work
 * tree, and where the repository is bare.
 *
 * @param top The root of the folder's work tree.
 */
export function counterpartOf(folder: string, top: string): string | undefined {
  const link = join(localDisk.realPath(top), ".git");
  const record = targetOf(link, "gitdir: ");
  if (record === undefined || basename(dirname(record)) !== "worktrees") return undefined;
  // Any download can hold a `.git` file, so the repository must know of this work tree too.
  if (targetOf(join(record, "gitdir")) !== link) return undefined;
  const repository = dirname(dirname(record));
  if (basename(repository) !== ".git") return undefined;
  return join(dirname(repository), relative(top, folder));
}
