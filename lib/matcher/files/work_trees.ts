/** Which git work tree a file or a command is in, as far as the disk tells without git. */
import { posix } from "node:path";
import { remembered } from "../../base/values.ts";
import type { Command } from "../shell/command.ts";
import { gitDirectory } from "../shell/git.ts";
import { joinDirectory } from "../shell/state.ts";
import type { Checkout, Disk, Paths } from "./paths.ts";

export interface WorkTree {
  /** Empty for a place outside the project that is in no repository. */
  readonly root: string;
  /** The tree lies in the project, or belongs to the project's repository. */
  readonly isProjects: boolean;
}

/** The options with which a program starts in another folder, as in `make -C api test`. */
const FOLDER_OPTIONS: ReadonlyMap<string, readonly string[]> = new Map([
  ["make", ["-C", "--directory"]],
  ["npm", ["-C", "--prefix"]],
  ["pnpm", ["-C", "--dir"]],
  ["yarn", ["--cwd"]],
  ["bun", ["--cwd"]],
]);

/** How the git folder of a tree from `git worktree add` ends. */
const LINKED_TREE = /\/worktrees\/[^/]+$/;

function folderOption(command: Command): string | undefined {
  if (command.program === "git") return gitDirectory(command);
  const flags = FOLDER_OPTIONS.get(command.program) ?? [];
  return command.valuesOf(...flags)[0];
}

/** The folders that a command may work in. Undefined stands for one that the line does not tell. */
export function foldersOf(command: Command, paths: Paths): (string | undefined)[] {
  const option = folderOption(command);
  return command.around.directories.map((from) => {
    const folder = option ? joinDirectory(from, option) : from;
    return paths.isUnknown(folder) ? undefined : paths.real(paths.fromShell(".", folder));
  });
}

/** Undefined unless the folder is a work tree's root. A submodule does not count as one. */
function repositoryAt(folder: string, disk: Disk): string | undefined {
  const dotGit = folder.endsWith("/") ? `${folder}.git` : `${folder}/.git`;
  const kind = disk.kind(dotGit);
  if (kind === undefined) return undefined;
  // A sandbox can leave an empty `.git` behind.
  if (kind === "folder") return disk.kind(`${dotGit}/HEAD`) ? dotGit : undefined;
  const pointer = disk.read?.(dotGit)?.replace("gitdir:", "").trim() ?? ".git";
  const gitFolder = posix.resolve(folder, pointer);
  const isSubmodule = gitFolder.includes("/modules/") && !LINKED_TREE.test(gitFolder);
  return isSubmodule ? undefined : gitFolder.replace(LINKED_TREE, "");
}

function nearestCheckout(start: string, { disk }: Paths): Checkout | undefined {
  if (!disk) return undefined;
  let root = start;
  while (true) {
    const repository = repositoryAt(root, disk);
    if (repository !== undefined) return { root, repository };
    const parent = posix.dirname(root);
    if (parent === root) return undefined;
    root = parent;
  }
}

export function workTreeOf(folder: string, paths: Paths): WorkTree {
  const { project } = paths;
  const isInside = paths.within(project, folder) !== undefined;
  const ours = nearestCheckout(project, paths);
  const found = nearestCheckout(folder, paths);
  if (isInside && !ours) return { root: project, isProjects: true };
  if (!found) return { root: "", isProjects: false };
  return { root: found.root, isProjects: isInside || found.repository === ours?.repository };
}

/** One call may put thousands of files of a few folders to each glob. */
function knownCheckout(folder: string, paths: Paths): Checkout | undefined {
  return remembered(paths.checkouts, folder, () => nearestCheckout(folder, paths));
}

/**
 * For a place in another work tree of the root's repository, the same place in the root's own tree.
 *
 * @param folder The real path of the place, or of the folder that it lies in.
 */
export function inTreeOf(root: string, folder: string, paths: Paths): string | undefined {
  const own = knownCheckout(paths.real(root), paths);
  const other = own && knownCheckout(folder, paths);
  if (!other || other.root === own.root || other.repository !== own.repository) return undefined;
  return posix.join(own.root, paths.within(other.root, folder)!);
}

/** As `inTreeOf`, for a file. */
export function fileInTreeOf(root: string, real: string, paths: Paths): string | undefined {
  const folder = inTreeOf(root, posix.dirname(real), paths);
  return folder && posix.join(folder, posix.basename(real));
}

/** Undefined when the line leaves it open, as after `cd "$DIR"`. */
export function workTreeOfCommand(command: Command, paths: Paths): string | undefined {
  const roots = foldersOf(command, paths).map((folder) => folder && workTreeOf(folder, paths).root);
  return roots.every((root) => root === roots[0]) ? roots[0] : undefined;
}
