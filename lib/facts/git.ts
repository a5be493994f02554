/** Runs git without disturbing the repository, and reads its status. */
import { execFile } from "node:child_process";
import { Failure } from "../base/failure.ts";
import { oneLine } from "../base/phrases.ts";
import type { GitState } from "../language/needs.ts";
import { repositoryRoot } from "./repository.ts";

const TIMEOUT_SECONDS = 3;
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;

/** Rejects with a `Failure` that says what git said, or that it was too slow. */
export function git(cwd: string, ...args: string[]): Promise<string> {
  // A repository can name a program as its file monitor, and a lock would get in the way of the model's own git.
  const careful = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const options = { cwd, maxBuffer: MOST_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const child = execFile("git", [...careful, ...args], options, (error, stdout, stderr) => {
      clearTimeout(timer);
      if (!error) return resolve(stdout);
      const said = /^fatal: (.*)/m.exec(stderr)?.[1] ?? (stderr.trim() || error.message.split("\n")[0]);
      reject(new Failure(`git ${args[0]} failed (${oneLine(said, 160)})`));
    });
    // A child of git's may hold the pipes open, so this does not wait for them to close.
    const timer = setTimeout(() => {
      reject(new Failure(`git ${args[0]} took over ${TIMEOUT_SECONDS} s`));
      child.kill("SIGKILL");
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
    }, TIMEOUT_SECONDS * 1000);
  });
}

export interface StatusEntry {
  /** From the work tree's root. A folder that git does not enter ends in a slash. */
  readonly name: string;
  readonly isUntracked: boolean;
  readonly isStaged: boolean;
  readonly isUnstaged: boolean;
}

export async function statusOf(
  folder: string,
  untracked: "no" | "normal" | "all",
  pathspecs: readonly string[] = [],
): Promise<StatusEntry[]> {
  const text = await git(folder, "status", "--porcelain", "-z", "--no-renames", `-u${untracked}`, "--", ...pathspecs);
  return text.split("\0").slice(0, -1).map((line) => ({
    name: line.slice(3),
    isUntracked: line[0] === "?",
    isStaged: !" ?D".includes(line[0]),
    isUnstaged: !" ?D".includes(line[1]),
  }));
}

export async function gitState(cwd: string): Promise<GitState> {
  if (!repositoryRoot(cwd)) return { dirty: false, untracked: false, isOutsideRepository: true };
  const entries = await statusOf(cwd, "normal");
  return {
    dirty: entries.some(({ isUntracked }) => !isUntracked),
    untracked: entries.some(({ isUntracked }) => isUntracked),
  };
}

/** The other work trees whose branch has commits that this one lacks, each as `branch (folder)`. */
export async function unmergedWorktrees(cwd: string): Promise<string[]> {
  const format = "--format=%(if)%(worktreepath)%(then)%(refname:short) (%(worktreepath))%(end)";
  const lines = await git(cwd, "branch", "--no-merged", "HEAD", format).catch(() => "");
  return lines.split("\n").filter(Boolean);
}
