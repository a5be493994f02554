/** A rule's files in one work tree, as a snapshot has them. */
import { posix } from "node:path";
import { Failure } from "../../base/failure.ts";
import { groupBy } from "../../base/values.ts";
import { gitIdsOf, onlyTouchedAmong } from "../../facts/git/filters.ts";
import { repositoryRoot } from "../../facts/git/repository.ts";
import { type Side, takenAmong } from "../../facts/git/staging.ts";
import type { StatusEntry } from "../../facts/git/status.ts";
import type { CommitQuery, NamedFiles } from "../../language/passes.ts";
import { ownStatsOf } from "../../matcher/files/disk.ts";
import { isWithin } from "../project_folder.ts";
import type { Snapshot, SnapshotFile } from "../snapshot.ts";
import { type Content, type Ids, idsOf, isSameVersion } from "./content.ts";

/** What checks and builds leave behind is no part of what they check. */
function isContent({ kind, isLeftOut, isBuilt, isAside }: SnapshotFile): boolean {
  return kind !== "ignored" && !isLeftOut && !isBuilt && !isAside;
}

const nameIn = (root: string, path: string): string => path.slice(root.length + 1);

/** A repository's files in the snapshot, as `git status` listed them. */
export function statusEntriesOf(snapshot: Snapshot, root: string): StatusEntry[] {
  const files = [...snapshot.files.values()].filter((file) => file.root === root);
  return files.map((file) => ({ ...file, name: nameIn(root, file.path) }));
}

export class Checkout implements Content {
  readonly named: NamedFiles;
  readonly heads: Content["heads"];
  /** The files that differ from their commits. */
  files: Content["files"];
  readonly #snapshot: Snapshot;
  /** By name: those of the rule's files that git lists. */
  readonly #listed = new Map<string, SnapshotFile>();
  /** By path: the further ids that git has given. */
  readonly #gitIds = new Map<string, Ids>();
  #hasAskedGit = false;

  private constructor(named: NamedFiles, snapshot: Snapshot) {
    const { tree } = named;
    this.named = named;
    this.#snapshot = snapshot;
    const trees = [...snapshot.trees].filter(([root, { kind }]) =>
      root === tree || (kind === "repository" && isWithin(tree, root) && named.includes(root))
    );
    const repositories = trees.filter(([, { kind }]) => kind === "repository");
    this.heads = new Map(repositories.map(([root, { head = "" }]) => [nameIn(tree, root), head]));

    const roots = new Set(trees.map(([root]) => root));
    for (const file of snapshot.files.values()) {
      if (!roots.has(file.root) || !isContent(file)) continue;
      const name = nameIn(tree, file.path);
      if (named.covers(name)) this.#listed.set(name, file);
    }
    this.files = this.#uncommitted();
  }

  /**
   * Undefined where files are never listed, as in the home folder.
   *
   * @throws {Failure} when git has failed.
   */
  static async of(named: NamedFiles, snapshot: Snapshot): Promise<Checkout | undefined> {
    const fault = snapshot.faults.get(named.tree);
    if (fault?.startsWith("git ")) throw new Failure(fault);
    if (!snapshot.trees.has(named.tree)) return undefined;
    const checkout = new Checkout(named, snapshot);
    // Under a filter, a file that was only touched looks changed.
    if (snapshot.trees.get(named.tree)!.hasFilters) await checkout.askGit();
    return checkout;
  }

  sees(name: string): boolean {
    const path = posix.join(this.named.tree, name);
    const file = this.#snapshot.files.get(path);
    if (file) return isContent(file);
    return this.#snapshot.covers(path) && this.#snapshot.ignoredPartOf(path) === undefined;
  }

  /** @param time In milliseconds. */
  wasWrittenSince(name: string, time: number): boolean {
    const { mtimeMs = 0, ctimeMs = 0 } = ownStatsOf(`${this.named.tree}/${name}`) ?? {};
    return Math.floor(Math.max(mtimeMs, ctimeMs)) > time;
  }

  stagedIds(name: string): Ids {
    const file = this.#listed.get(name)!;
    const onDisk = this.#idsOnDisk(file);
    const staged = idsOf(file.staged);
    // After `git rm --cached`, a file that is ignored from now on stays on the disk.
    const isUntracked = staged.length === 0 &&
      this.#snapshot.ignoredPartOf(file.path) !== undefined;
    return isUntracked || isSameVersion(onDisk, staged) ? onDisk : staged;
  }

  /** Where the commit gets each of the rule's files that it takes. */
  async takenBy({ folder, staging }: CommitQuery): Promise<Map<string, Side>> {
    const root = repositoryRoot(folder);
    if (root === undefined) return new Map();
    const taken = await takenAmong(root, statusEntriesOf(this.#snapshot, root), staging);
    const named = [...taken].map((
      [name, side],
    ): [string, Side] => [nameIn(this.named.tree, `${root}/${name}`), side]);
    return new Map(named.filter(([name]) => this.#listed.has(name)));
  }

  /** Learns git's own ids of the listed files. Returns whether that was still to do. */
  async askGit(): Promise<boolean> {
    if (this.#hasAskedGit) return false;
    this.#hasAskedGit = true;
    for (const [root, files] of groupBy(this.#listed.values(), ({ root }) => root)) {
      const { kind, hasFilters } = this.#snapshot.trees.get(root)!;
      if (kind !== "repository") continue;
      for (const [{ path, stamp }, id] of await gitIdsOf(root, files)) {
        this.#gitIds.set(path, idsOf({ id, mode: stamp!.mode }));
      }
      if (hasFilters) await this.#findOnlyTouched(root, files);
    }
    this.files = this.#uncommitted();
    return true;
  }

  async #findOnlyTouched(root: string, files: readonly SnapshotFile[]): Promise<void> {
    const suspects = files.filter(({ isUnstaged }) => isUnstaged);
    const touched = await onlyTouchedAmong(root, suspects.map(({ path }) => nameIn(root, path)));
    for (const { path, staged, stamp } of suspects) {
      if (!staged || !stamp || !touched.has(nameIn(root, path))) continue;
      this.#gitIds.set(path, idsOf({ id: staged.id, mode: stamp.mode }));
    }
  }

  #uncommitted(): Map<string, Ids> {
    const files = new Map<string, Ids>();
    for (const [name, file] of this.#listed) {
      const ids = this.#idsOnDisk(file);
      if (!isSameVersion(ids, idsOf(file.committed))) files.set(name, ids);
    }
    return files;
  }

  #idsOnDisk({ path, stamp, staged, isUnstaged }: SnapshotFile): Ids {
    if (!stamp) return [];
    const asStaged = isUnstaged ? [] : idsOf(staged);
    return [...new Set([...idsOf(stamp), ...asStaged, ...this.#gitIds.get(path) ?? []])];
  }
}
