/** Asks git which files a command would take beyond recall. */
import { lstatSync } from "node:fs";
import { posix } from "node:path";
import type { Losses, LossQuery } from "../language/keys/loses_work.ts";
import { isBuildOutput } from "../matcher/build_output.ts";
import { type FileState, NO_FILE } from "../matcher/change.ts";
import type { GitDiscard, Removal } from "../matcher/discards.ts";
import { Authorship } from "./authorship.ts";
import { git } from "./git.ts";
import { repositoryRoot } from "./repository.ts";

interface Changed {
  readonly root: string;
  /** From the root. */
  readonly name: string;
  readonly isUntracked: boolean;
  readonly isStaged: boolean;
  readonly isUnstaged: boolean;
}

/** The question names a few, so there is no need to find them all. */
const ENOUGH = 100;
const MOST_PATHSPECS = 100;

async function changesIn(
  folder: string,
  pathspecs: readonly string[],
  untracked = "all",
): Promise<Changed[] | undefined> {
  const root = repositoryRoot(folder);
  // With `--branch`, an empty answer is always an error.
  const status = root &&
    await git(folder, "status", "--porcelain", "--branch", "-z", "--no-renames", `-u${untracked}`, "--", ...pathspecs);
  if (!status) return undefined;
  return status.split("\0").slice(1, -1).map((line) => ({
    root: root!,
    name: line.slice(3),
    isUntracked: line[0] === "?",
    isStaged: !" ?D".includes(line[0]),
    isUnstaged: !" ?D".includes(line[1]),
  })).filter(({ name, isUntracked }) => !isUntracked || !isBuildOutput(name));
}

/** @param keepsIndex What is staged survives, so the agent's part may start there. */
async function usersAmong(changes: readonly Changed[], authorship: Authorship, keepsIndex: boolean): Promise<string[]> {
  const lost: string[] = [];
  for (const { root, name, isUntracked } of changes) {
    const path = posix.join(root, name).replace(/\/$/, "");
    const stateAt = async (revision: string): Promise<FileState> => {
      const text = await git(root, "cat-file", "blob", `${revision}:${name}`);
      return text ? { exists: true, text } : NO_FILE;
    };
    const isOwn = isUntracked
      ? authorship.made(path)
      : authorship.wrote(path, () => Promise.all((keepsIndex ? ["HEAD", ""] : ["HEAD"]).map(stateAt)));
    if (!await isOwn && lost.push(path) === ENOUGH) break;
  }
  return lost;
}

async function lostByGit(
  { directory, scope, pathspecs }: GitDiscard,
  authorship: Authorship,
): Promise<string[] | undefined> {
  const takesTracked = scope !== "untracked" && scope !== "loose";
  const takesUntracked = scope !== "tracked" && scope !== "unstaged";
  if (scope === "all" && repositoryRoot(directory!) !== directory) return undefined;
  const changes = await changesIn(directory!, pathspecs, !takesUntracked ? "no" : scope === "loose" ? "normal" : "all");
  const taken = changes?.filter(({ name, isUntracked, isStaged, isUnstaged }) =>
    isUntracked
      ? scope !== "loose" || !name.endsWith("/")
      : takesTracked && (isUnstaged || (isStaged && scope !== "unstaged"))
  );
  return taken && usersAmong(taken, authorship, scope === "unstaged");
}

class Removals {
  readonly #all: readonly Removal[];
  readonly #project: string;
  readonly #authorship: Authorship;
  readonly #changes = new Map<string, Promise<Changed[] | undefined>>();

  constructor(all: readonly Removal[], project: string, authorship: Authorship) {
    this.#all = all;
    this.#project = project;
    this.#authorship = authorship;
  }

  async lostBy({ path, place }: Removal): Promise<string[] | undefined> {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const isOutside = place === "outside";
    if (isOutside && stats && await this.#authorship.made(path)) return [];
    const ofProject = await this.#changesIn(repositoryRoot(this.#project));
    if (!stats) return ofProject && [];
    const root = repositoryRoot(posix.dirname(path));
    const changes = await this.#changesIn(root);
    if (!changes) return isOutside ? [path] : undefined;
    const name = posix.relative(root!, path);
    // Outside the project, a file that git ignores or knows nothing of is still somebody's.
    const isUnknown = isOutside &&
      (name.split("/")[0] === ".git" || !await git(root!, "ls-files", "--", `:(literal)${name}`));
    if (isUnknown) return [path];
    const below = changes.filter((each) =>
      (each.isUntracked || each.isUnstaged) && `${each.name}/`.startsWith(`${name}/`)
    );
    return usersAmong(below, this.#authorship, true);
  }

  /** One `git status` for each repository, however many files the command removes. */
  #changesIn(root: string | undefined): Promise<Changed[] | undefined> {
    if (root === undefined) return Promise.resolve(undefined);
    if (!this.#changes.has(root)) {
      const names = this.#all.filter(({ path }) => path.startsWith(`${root}/`)).map(({ path }) =>
        `:(literal)${posix.relative(root, path)}`
      );
      this.#changes.set(
        root,
        changesIn(root, names.length > MOST_PATHSPECS ? [] : names, names.length > 0 ? "all" : "no"),
      );
    }
    return this.#changes.get(root)!;
  }
}

export async function lossesOf({ discards, project, past }: LossQuery): Promise<Losses> {
  const authorship = new Authorship(past);
  const removals = new Removals(discards.filter((each) => each.kind === "removal"), project, authorship);
  const losses: (string[] | undefined)[] = [];
  for (const each of discards) {
    losses.push(await (each.kind === "git" ? lostByGit(each, authorship) : removals.lostBy(each)));
  }
  return losses;
}
