/** The tracked files that `git status` does not compare with the disk, and what overwrites them. */
import { posix } from "node:path";
import { groupBy } from "../base/values.ts";
import { gitIdsOf } from "../facts/git/filters.ts";
import { pairsFrom } from "../facts/git/objects.ts";
import type { GitDiscard } from "../language/keys/work/discards.ts";
import { gitSubcommand } from "../matcher/shell/git.ts";
import type { Snapshot, SnapshotFile } from "./snapshot.ts";

/** A larger file counts as changed, since hashing it would hold up the call. */
const MOST_HASHED_BYTES = 100 * 2 ** 20;

const heldIdOf = ({ staged, committed }: SnapshotFile): string | undefined =>
  (staged ?? committed)?.id;

/** Whether the last snapshot checked this very content against the same version. */
function isAsBefore(file: SnapshotFile, old: SnapshotFile | undefined): old is SnapshotFile {
  if (!old?.uncheckedAs || !old.stamp || old.stamp.isRecent) return false;
  return old.stamp.stamp === file.stamp!.stamp && heldIdOf(old) === heldIdOf(file);
}

/**
 * Sets `isUnstaged` where git has not. Unequal ids prove no change in a file that is unread, has
 * its line ends converted or lies in a SHA-256 repository, so git is asked once for each content.
 */
export async function checkUnchecked(
  snapshot: Snapshot,
  last: Snapshot | undefined,
): Promise<void> {
  const doubtful: SnapshotFile[] = [];
  for (const file of snapshot.files.values()) {
    if (!file.uncheckedAs || !file.stamp) continue;
    const old = last?.files.get(file.path);
    if (isAsBefore(file, old)) {
      file.isUnstaged = old.isUnstaged;
      continue;
    }
    file.isUnstaged = file.stamp.id !== heldIdOf(file);
    if (file.isUnstaged && file.stamp.size <= MOST_HASHED_BYTES) doubtful.push(file);
  }
  for (const [root, files] of groupBy(doubtful, ({ root }) => root)) {
    for (const [file, id] of await gitIdsOf(root, files)) file.isUnstaged = id !== heldIdOf(file);
  }
}

/** The revision from which a command takes single files, if it may name one. */
function sourceOf({ command }: GitDiscard): string | undefined {
  const subcommand = gitSubcommand(command);
  if (subcommand === "restore") return command.valuesOf("-s", "--source").at(-1);
  const [, first, ...files] = command.operands;
  return subcommand === "checkout" && files.length > 0 ? first.value : undefined;
}

/** Git leaves a skip-worktree file alone, unless told not to or given another version of it. */
export async function overwritesSkipped(
  discard: GitDiscard,
  root: string,
): Promise<(path: string) => boolean> {
  if (discard.command.has("--ignore-skip-worktree-bits")) return () => true;
  const source = sourceOf(discard);
  if (source === undefined) return () => false;
  const args = ["diff-index", "--cached", "--end-of-options", source, "--"];
  // Git fails where the word is a path, and no revision.
  const pairs = await pairsFrom(root, args).catch(() => []);
  const replaced = pairs.filter(({ before }) => before);
  const paths = new Set(replaced.map(({ name }) => posix.join(root, name)));
  return (path) => paths.has(path);
}
