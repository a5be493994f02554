/** Asks git which files a command would take beyond recall. */
import { lstatSync } from "node:fs";
import { posix } from "node:path";
import picomatch from "picomatch";
import { Failure } from "../base/failure.ts";
import type { GitDiscard, Removal } from "../language/keys/work/discards.ts";
import { isListed, listedPart } from "../language/lists.ts";
import type { Losses, LossQuery } from "../language/needs.ts";
import { type FileState, NO_FILE } from "../matcher/files/change.ts";
import { localDisk } from "../matcher/files/disk.ts";
import { filesBelow } from "../matcher/files/wildcards.ts";
import { Authorship } from "./authorship.ts";
import { git, type StatusEntry, statusOf } from "./git.ts";
import { repositoryRoot } from "./repository.ts";

const MOST_PATHSPECS = 100;

/** The entries of a status under each name and each folder above it, so that a removal finds its own at once. */
function byFolder(entries: readonly StatusEntry[]): Map<string, StatusEntry[]> {
  const found = new Map<string, StatusEntry[]>();
  for (const entry of entries) {
    for (let name = entry.name.replace(/\/$/, ""); name !== "."; name = posix.dirname(name)) {
      if (!found.has(name)) found.set(name, []);
      found.get(name)!.push(entry);
    }
  }
  return found.set("", [...entries]);
}

class Inquiry {
  readonly #query: LossQuery;
  readonly #authorship: Authorship;
  readonly #statuses = new Map<string, Promise<Map<string, StatusEntry[]>>>();
  readonly #roots = new Map<string, string | undefined>();

  constructor(query: LossQuery) {
    this.#query = query;
    this.#authorship = new Authorship(query.past);
  }

  async lostByGit({ directory, scope, pathspecs }: GitDiscard): Promise<string[] | undefined> {
    const root = repositoryRoot(directory!);
    if (!root || !localDisk.kind(directory!) || (scope === "all" && root !== directory)) return undefined;
    const takesTracked = scope !== "untracked" && scope !== "loose";
    const takesUntracked = scope !== "tracked" && scope !== "unstaged";
    const entries = await statusOf(
      directory!,
      !takesUntracked ? "no" : scope === "loose" ? "normal" : "all",
      pathspecs,
    );
    const taken = (await this.#withoutBuildOutput(root, entries)).filter((
      { name, isUntracked, isStaged, isUnstaged },
    ) =>
      isUntracked
        ? scope !== "loose" || !name.endsWith("/")
        : takesTracked && (isUnstaged || (isStaged && scope !== "unstaged"))
    );
    return this.#usersAmong(root, taken, scope === "unstaged");
  }

  async lostByRemoval({ path: named, place, unsearched }: Removal): Promise<string[] | undefined> {
    const path = unsearched?.replace(/\/[^/]*[*?[].*/, "") ?? named;
    const isOutside = place === "outside";
    if (!lstatSync(path, { throwIfNoEntry: false })) return this.#rootOf(this.#query.project) ? [] : undefined;
    if (isOutside && await this.#authorship.made(path)) return [];
    const root = this.#rootOf(unsearched ? path : posix.dirname(path));
    if (!root) return isOutside ? [named] : undefined;
    const name = posix.relative(root, path);
    // Outside the project, a file that git ignores or knows nothing of is still somebody's.
    const isUnknown = isOutside &&
      (name.split("/")[0] === ".git" || !await git(root, "ls-files", "--", `:(literal)${name}`));
    if (isUnknown) return [named];
    const isTaken = unsearched ? picomatch([unsearched, `${unsearched}/**`], { dot: true }) : () => true;
    const below = ((await this.#statusIn(root)).get(name) ?? []).filter((each) =>
      (each.isUntracked || each.isUnstaged) && isTaken(posix.join(root, each.name))
    );
    return this.#usersAmong(root, below, true);
  }

  /** With no answer from git, every file may be lost that is neither the agent's nor build output by its name. */
  async mayBeLost({ path, place, unsearched }: Removal): Promise<string[]> {
    if (place === "built") return [];
    const { buildOutput } = this.#query;
    const below = filesBelow(localDisk, path, (name) => isListed(buildOutput, name));
    if (unsearched || !below.isWhole) return [path];
    const lost: string[] = [];
    for (const each of localDisk.kind(path) === "folder" ? below.paths : [path]) {
      if (!listedPart(buildOutput, posix.relative(path, each)) && !await this.#authorship.made(each)) lost.push(each);
    }
    return lost;
  }

  #rootOf(folder: string): string | undefined {
    if (!this.#roots.has(folder)) this.#roots.set(folder, repositoryRoot(folder));
    return this.#roots.get(folder);
  }

  /** One `git status` for each repository, however many files the command removes. */
  #statusIn(root: string): Promise<Map<string, StatusEntry[]>> {
    if (!this.#statuses.has(root)) {
      const removals = this.#query.discards.filter((each) => each.kind === "removal");
      const names = removals.filter(({ path }) => path.startsWith(`${root}/`))
        .map(({ path }) => `:(literal)${posix.relative(root, path)}`);
      const takesAll = names.length > MOST_PATHSPECS || removals.some(({ unsearched }) => unsearched);
      const entries = statusOf(root, "all", takesAll ? [] : names).then((all) => this.#withoutBuildOutput(root, all));
      this.#statuses.set(root, entries.then(byFolder));
    }
    return this.#statuses.get(root)!;
  }

  /** A folder called `build` holds source if git tracks a file in it. */
  async #withoutBuildOutput(root: string, entries: readonly StatusEntry[]): Promise<StatusEntry[]> {
    const parts = entries.map(({ name, isUntracked }) => isUntracked && listedPart(this.#query.buildOutput, name));
    const folders = [...new Set(parts.filter((part) => typeof part === "string"))].slice(0, MOST_PATHSPECS);
    const tracked = folders.length === 0
      ? []
      : (await git(root, "ls-files", "-z", "--", ...folders.map((each) => `:(literal)${each}`))).split("\0");
    const sources = new Set(
      tracked.filter((name) => !/\/\.\w+$/.test(name)).map((name) => listedPart(this.#query.buildOutput, name)),
    );
    return entries.filter((_, index) => !parts[index] || sources.has(parts[index]));
  }

  /** @param keepsIndex What is staged survives, so the agent's part may start there. */
  async #usersAmong(root: string, entries: readonly StatusEntry[], keepsIndex: boolean): Promise<string[]> {
    const lost: string[] = [];
    for (const { name, isUntracked } of entries) {
      const path = posix.join(root, name).replace(/\/$/, "");
      const stateAt = (revision: string): Promise<FileState> =>
        git(root, "cat-file", "blob", `${revision}:${name}`).then((text) => ({ exists: true, text }), () => NO_FILE);
      const isOwn = isUntracked
        ? this.#authorship.made(path)
        : this.#authorship.wrote(path, () => Promise.all((keepsIndex ? ["HEAD", ""] : ["HEAD"]).map(stateAt)));
      if (!await isOwn) lost.push(path);
    }
    return lost;
  }
}

export async function lossesOf(query: LossQuery): Promise<Losses> {
  const inquiry = new Inquiry(query);
  const files: (string[] | undefined)[] = [];
  let fault: string | undefined;
  for (const each of query.discards) {
    try {
      files.push(await (each.kind === "git" ? inquiry.lostByGit(each) : inquiry.lostByRemoval(each)));
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      fault = thrown.cause;
      files.push(each.kind === "git" ? undefined : await inquiry.mayBeLost(each));
    }
  }
  return { files, fault };
}
