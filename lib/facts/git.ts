import { execFile } from "node:child_process";
import type { GitState } from "../language/keys/git_state.ts";
import { Failure } from "../matcher/failure.ts";
import { repositoryRoot } from "./repository.ts";

const TIMEOUT_MS = 3000;
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;

/** Empty outside a repository or without git. Undefined when git was too slow. */
export function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  // A repository can name a program as its file monitor, and a lock would get in the way of the model's own git.
  const careful = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const options = { cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: MOST_OUTPUT_BYTES } as const;
  return new Promise((resolve) => {
    execFile(
      "git",
      [...careful, ...args],
      options,
      (error, stdout) => resolve(!error ? stdout : error.killed ? undefined : ""),
    );
  });
}

export async function gitState(cwd: string): Promise<GitState | Failure> {
  if (!repositoryRoot(cwd)) return { dirty: false, untracked: false, isOutsideRepository: true };
  const changes = (await git(cwd, "status", "--porcelain", "--untracked-files=normal"))?.split("\n").filter(Boolean);
  if (!changes) return new Failure("git status took too long");
  return {
    dirty: changes.some((line) => !line.startsWith("??")),
    untracked: changes.some((line) => line.startsWith("??")),
  };
}

/** The other work trees whose branch has commits that this one lacks, each as `branch (folder)`. */
export async function unmergedWorktrees(cwd: string): Promise<string[]> {
  const lines = await git(
    cwd,
    "branch",
    "--no-merged",
    "HEAD",
    "--format=%(if)%(worktreepath)%(then)%(refname:short) (%(worktreepath))%(end)",
  );
  return lines?.split("\n").filter(Boolean) ?? [];
}
