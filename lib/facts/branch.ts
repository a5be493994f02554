import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { repositoryRoot } from "./repository.ts";

/** Read from the disk, since starting git costs more than the rest of a verdict. Empty where there is no branch. */
export async function branchOf(folder: string): Promise<string> {
  const root = repositoryRoot(folder);
  if (!root) return "";
  const dotGit = join(root, ".git");
  // In a linked work tree or a submodule, `.git` is a file that names the real folder.
  const gitFolder = statSync(dotGit).isFile()
    ? resolve(root, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim())
    : dotGit;
  const name = /^ref: refs\/heads\/(.+)/.exec(readFileSync(join(gitFolder, "HEAD"), "utf8"))?.[1] ?? "";
  // With reftable storage, HEAD holds only this stand-in.
  if (name !== ".invalid") return name;
  return (await (await import("./git.ts")).git(root, "branch", "--show-current")).trim();
}
