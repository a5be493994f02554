/**
 * Asks a snapshot and the timeline which of the user's files a command would take beyond recall.
 */
import { posix } from "node:path";
import ignore from "ignore";
import { Failure } from "../base/failure.ts";
import { groupBy, remembered } from "../base/values.ts";
import { stampOf, unreadStamp } from "../facts/file_stamp.ts";
import { onlyTouchedAmong } from "../facts/git/filters.ts";
import { isRepositoryRoot, repositoryRoot, resolvedPath } from "../facts/git/repository.ts";
import { git, gitFields, literally } from "../facts/git/run.ts";
import { statusOf } from "../facts/git/status.ts";
import type { Discard, GitDiscard, Removal } from "../language/keys/work/discards.ts";
import type { Losses, LossQuery } from "../language/fact_requests.ts";
import { localDisk, ownStatsOf } from "../matcher/files/disk.ts";
import { takenBy } from "../matcher/files/glob.ts";
import { nearestAmong } from "../matcher/files/paths.ts";
import { gitSubcommand } from "../matcher/shell/git.ts";
import type { Contents } from "./contents.ts";
import { type Holder, MADE_FOLDER } from "./events.ts";
import { madeFolderAround, MOST_NAMED } from "./named_places.ts";
import { isWithin } from "./project_folder.ts";
import { isUncommitted, type Snapshot, type SnapshotFile } from "./snapshot.ts";
import type { NamedPlaces } from "./snapshotter.ts";
import type { Timeline } from "./timeline.ts";
import { overwritesSkipped } from "./unchecked.ts";

export interface StakesSetting {
  readonly timeline: Timeline;
  readonly contents: Contents;
  /** Real paths. */
  readonly project: string;
  readonly home: string;
  snapshotOf(places: NamedPlaces): Promise<Snapshot>;
}

/** A file, a folder that is too large to list, or a nested repository. */
interface Candidate {
  readonly path: string;
  readonly file?: SnapshotFile;
  readonly isRepository?: boolean;
}

/** For a wildcard whose search was cut short, the folder in which it starts. */
function placeOf({ path, unsearched }: Removal): string {
  return unsearched?.replace(/\/[^/]*[*?[].*/, "") ?? path;
}

/**
 * The root of the repository that would tell of the discard. One in the home folder is not asked.
 */
function rootOf(discard: Discard, home: string): string | undefined {
  let folder = discard.kind === "git" ? discard.directory : placeOf(discard);
  if (discard.kind === "removal" && !discard.unsearched) folder = posix.dirname(folder!);
  const root = folder && localDisk.kind(folder) ? repositoryRoot(folder) : undefined;
  return root === undefined || isWithin(root, home) ? undefined : root;
}

function placesOf(discards: readonly Discard[], setting: StakesSetting): NamedPlaces {
  const { timeline, project, home } = setting;
  const trees = new Set<string>();
  const paths: string[] = [];
  const folders: string[] = [];
  for (const discard of discards) {
    const root = rootOf(discard, home);
    const isInProject = root !== undefined && isWithin(project, root);
    if (root !== undefined && (discard.kind === "git" || !isInProject)) trees.add(root);
    if (discard.kind === "git") continue;
    const path = placeOf(discard);
    const made = discard.place === "outside" ? madeFolderAround(path, timeline) : undefined;
    if (made !== undefined) paths.push(made);
    else if (discard.place !== "outside") folders.push(path);
  }
  trees.delete(project);
  return { trees: [...trees], paths, folders: folders.slice(0, MOST_NAMED) };
}

/** What `rm` would take: all but content that is staged or committed. */
function isOnlyOnDisk(file: SnapshotFile): boolean {
  return isUncommitted(file) && file.isUnstaged !== false && !file.isBuilt;
}

/** @param isOverwritten Whether the command would write over the file if it is skip-worktree. */
function isInScope(file: SnapshotFile, discard: GitDiscard, isOverwritten: boolean): boolean {
  const { scope, takesIgnored, command } = discard;
  const takesTracked = scope === "tracked" || scope === "all";
  if (file.isStaged && takesTracked) return true;
  if (!isOnlyOnDisk(file)) return false;
  // After `git rm --cached`, a file is swept up as a loose one, and its commit can still replace it.
  const isReplaced = file.kind === "tracked" && takesTracked && gitSubcommand(command) !== "rm";
  switch (file.uncheckedAs ?? file.kind) {
    case "ignored":
      return isReplaced || takesIgnored === true;
    case "untracked":
      return isReplaced || ["untracked", "loose", "all"].includes(scope);
    case "skipped":
      return isOverwritten || scope === "all";
    default:
      return takesTracked || scope === "unstaged";
  }
}

/**
 * Whether the command's pathspecs take in a path. Git is asked only where plain paths do not tell.
 */
async function selectorOf(discard: GitDiscard, root: string): Promise<(path: string) => boolean> {
  const { directory, scope, pathspecs, takesIgnored } = discard;
  const isLoose = scope === "loose";
  let selected = pathspecs.map((pathspec) => resolvedPath(directory!, pathspec));
  if (isLoose || pathspecs.some((pathspec) => /^:|[*?[\\]/.test(pathspec))) {
    const untracked = isLoose ? "normal" : "all";
    const query = { untracked, takesIgnored, takesSubmodules: true, pathspecs } as const;
    const { entries } = await statusOf(directory!, query);
    const taken = entries
      .filter(({ name, kind }) => !isLoose || (kind !== "tracked" && !name.endsWith("/")))
      .map(({ name }) => name);
    // The status leaves out the files that are marked as unchanged.
    const listTracked = ["ls-files", "-z", "--full-name", "--", ...pathspecs];
    const tracked = isLoose ? [] : await gitFields(directory!, listTracked);
    selected = [...taken, ...tracked].map((name) => posix.join(root, name).replace(/\/$/, ""));
  } else if (pathspecs.length === 0) {
    selected = [root];
  }
  const places = new Set(selected);
  return (path) => nearestAmong(places, path) !== undefined;
}

class Inquiry {
  /** Why git gave no answer. */
  fault: string | undefined;
  readonly #snapshot: Snapshot;
  readonly #setting: StakesSetting;
  #byPlace: Map<string, Candidate[]> | undefined;

  constructor(snapshot: Snapshot, setting: StakesSetting) {
    this.#snapshot = snapshot;
    this.#setting = setting;
  }

  /** Undefined where git cannot be asked. */
  async lostByGit(discard: GitDiscard): Promise<string[] | undefined> {
    const { directory, scope, takesIgnored, takesNested, spares = [] } = discard;
    const root = rootOf(discard, this.#setting.home);
    if (root === undefined || (scope === "all" && root !== directory)) return undefined;
    this.fault ??= this.#snapshot.faults.get(root);
    if (this.#snapshot.trees.get(root)?.kind !== "repository") return undefined;

    const isSelected = await selectorOf(discard, root);
    const candidates = this.#below(root);
    const hasSkipped = candidates.some(({ file }) => file?.uncheckedAs === "skipped");
    const isOverwritten = hasSkipped ? await overwritesSkipped(discard, root) : () => false;
    const spared = ignore({ ignorecase: false }).add(spares);
    const takesUntracked = scope !== "tracked" && scope !== "unstaged";
    const isTaken = ({ path, file, isRepository }: Candidate): boolean => {
      const name = posix.relative(root, path) + (file ? "" : "/");
      if (path === root || !isSelected(path) || spared.ignores(name)) return false;
      if (file?.root === root) return isInScope(file, discard, isOverwritten(path));
      if (!file && !isRepository) return takesIgnored === true;
      // Only a command that names a submodule reaches into it, and `git clean` needs `-ff`.
      const isSubmodule = localDisk.kind(`${file?.root ?? path}/.git`) === "file";
      return takesNested === true && (takesUntracked || isSubmodule) &&
        (!file || isOnlyOnDisk(file));
    };
    // The command sweeps up whatever is there, so a file that may be the user's counts too.
    return await this.#usersAmong(candidates.filter(isTaken), ["user", "both", "unsure"]);
  }

  /** Undefined where the place alone decides. */
  async lostByRemoval(removal: Removal): Promise<string[] | undefined> {
    const { path: named, place, unsearched } = removal;
    const path = placeOf(removal);
    const root = rootOf(removal, this.#setting.home);
    if (!ownStatsOf(path) || await this.#isAgents(path, place === "outside")) return [];
    if (place === "outside" && !await this.#isTracked(path, root)) return [named];
    if (root !== undefined && path === `${root}/.git`) {
      return await this.#hasOwnCommits(root) ? [path] : [];
    }
    const snapshot = this.#snapshot;
    const fault = root === undefined ? undefined : snapshot.faults.get(root);
    this.fault ??= fault;
    if (fault !== undefined && place === "built") return [];
    const hasGit = fault !== undefined || snapshot.trees.get(root ?? "")?.kind === "repository";
    if (!hasGit && place === "whole") return undefined;
    const nearest = snapshot.placeOf(path);
    const isUnlisted = nearest === undefined
      ? hasGit
      : snapshot.large.has(nearest) && nearest !== path;
    if (isUnlisted) return this.#isMadeFolder(nearest) ? [] : [named];

    const isTaken = unsearched ? takenBy(unsearched) : () => true;
    const isAtStake = (candidate: Candidate): boolean => {
      const { file } = candidate;
      if (!isTaken(candidate.path)) return false;
      if (!file) return true;
      // With no git, a copy takes the place of the question.
      const isCopied = file.stamp?.isRead || file.isLeftOut;
      const isAsked = hasGit || snapshot.trees.get(file.root)!.kind === "repository" || !isCopied;
      return isAsked && !file.isAside && isOnlyOnDisk(file);
    };
    return await this.#usersAmong(this.#below(path).filter(isAtStake), ["user", "both"]);
  }

  /**
   * The candidates at or below a path, from an index, as a wildcard may name thousands of paths.
   */
  #below(place: string): readonly Candidate[] {
    if (this.#byPlace) return this.#byPlace.get(place) ?? [];
    const { files, large, trees, faults } = this.#snapshot;
    const roots = [...trees].filter(([, { kind }]) => kind === "repository").map(([root]) => root);
    const candidates: Candidate[] = [
      ...[...files.values()].map((file) => ({ path: file.path, file })),
      ...[...large.keys()].map((path) => ({ path })),
      ...[...roots, ...faults.keys()].map((path) => ({ path, isRepository: true })),
    ];
    this.#byPlace = new Map();
    for (const candidate of candidates) {
      for (
        let end = candidate.path.length;
        end > 0;
        end = candidate.path.lastIndexOf("/", end - 1)
      ) {
        remembered(this.#byPlace, candidate.path.slice(0, end), () => []).push(candidate);
      }
    }
    return this.#below(place);
  }

  #isMadeFolder(path: string | undefined): boolean {
    return path !== undefined && this.#setting.timeline.historyOf(path)?.now?.id === MADE_FOLDER;
  }

  /** Outside the project, a file that git ignores or knows nothing of is still somebody's. */
  async #isTracked(path: string, root: string | undefined): Promise<boolean> {
    if (root === undefined) return false;
    const name = posix.relative(root, path);
    if (name.split("/")[0] === ".git") return false;
    return await git(root, "ls-files", "--", literally(name || ".")) !== "";
  }

  /** Whether the agent made this file, or outside the project this folder and all that is in it. */
  async #isAgents(path: string, isOutside: boolean): Promise<boolean> {
    const { timeline } = this.#setting;
    if (unreadStamp(path)) {
      const isKnown = timeline.historyOf(path) !== undefined;
      return isKnown && timeline.holderOf(path, this.#stampOf(path)) === "agent";
    }
    if (!isOutside || !madeFolderAround(path, timeline) || !this.#snapshot.covers(path)) {
      return false;
    }
    const inside = this.#below(path).filter(({ file }) => !file || isOnlyOnDisk(file));
    const users = await this.#usersAmong(inside, ["user", "both"]);
    return users.length === 0;
  }

  #stampOf(path: string): SnapshotFile["stamp"] {
    return this.#snapshot.files.get(path)?.stamp ?? stampOf(path);
  }

  async #usersAmong(
    candidates: readonly Candidate[],
    holders: readonly Holder[],
  ): Promise<string[]> {
    const { timeline } = this.#setting;
    const files = candidates.flatMap(({ file }) => file ?? [])
      .filter(({ path, stamp }) => holders.includes(timeline.holderOf(path, stamp)));
    const touched = await this.#onlyTouchedAmong(files);
    const lost = files.map(({ path }) => path).filter((path) => !touched.has(path));
    for (const { path, file, isRepository } of candidates) {
      if (file) continue;
      const isUsers = isRepository
        ? isRepositoryRoot(path) &&
          (this.#snapshot.faults.has(path) || await this.#hasOwnCommits(path))
        : !this.#isMadeFolder(path);
      if (isUsers) lost.push(path);
    }
    return lost;
  }

  async #onlyTouchedAmong(files: readonly SnapshotFile[]): Promise<Set<string>> {
    const candidates = files.filter(({ root, isUnstaged, isStaged }) =>
      isUnstaged && !isStaged && this.#snapshot.trees.get(root)!.hasFilters
    );
    const touched = new Set<string>();
    for (const [root, ofRoot] of groupBy(candidates, ({ root }) => root)) {
      const ids = new Map(
        ofRoot.map((file) => [posix.relative(root, file.path), file.committed?.id]),
      );
      const names = await onlyTouchedAmong(root, [...ids.keys()], ids);
      for (const name of names) touched.add(posix.join(root, name));
    }
    return touched;
  }

  /**
   * Commits or stashes that no remote has. Those of a submodule or linked tree are kept elsewhere.
   */
  async #hasOwnCommits(root: string): Promise<boolean> {
    if (localDisk.kind(`${root}/.git`) !== "folder") return false;
    if (await git(root, "rev-list", "-1", "--all", "--not", "--remotes") === "") return false;
    const made = this.#setting.timeline.historyOf(`${root}/.git`)?.now;
    const head = await git(root, "rev-parse", "HEAD");
    return made?.id !== head.trim();
  }
}

export async function stakesOf({ discards }: LossQuery, setting: StakesSetting): Promise<Losses> {
  const { timeline, contents } = setting;
  const isReal = (discard: Discard): boolean =>
    discard.kind === "git" || ownStatsOf(placeOf(discard)) !== undefined;
  if (!discards.some(isReal)) return { files: discards.map(() => []) };

  const snapshot = await setting.snapshotOf(placesOf(discards.filter(isReal), setting));
  const inquiry = new Inquiry(snapshot, setting);
  const files: (string[] | undefined)[] = [];
  const usersTexts: Record<string, string | undefined> = {};
  for (const discard of discards) {
    try {
      const lost = discard.kind === "git"
        ? inquiry.lostByGit(discard)
        : inquiry.lostByRemoval(discard);
      files.push(await lost);
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      inquiry.fault = thrown.cause;
      files.push(discard.kind === "git" ? undefined : [discard.path]);
    }
    if (discard.kind === "git" || discard.place !== "replaced") continue;
    const { path } = discard;
    if (timeline.holderOf(path, snapshot.files.get(path)?.stamp) !== "both") continue;
    usersTexts[path] = contents.read(timeline.historyOf(path)!.users!.version.id)?.toString();
  }
  return { files, fault: inquiry.fault, usersTexts };
}
