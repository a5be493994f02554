/**
 * The trust of a project's rule files outside Pi.
 *
 * A `fails` check runs outside the agent's sandbox, and the agent can edit the file that holds it.
 * So a yes is given to each such part of a file as it reads now, and never to the folder. For that
 * reason Pi's saved yes does not count here. Its no does.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessFails } from "../base/failure.ts";
import { isObject, type JsonObject } from "../base/values.ts";
import type { LoadOptions, Remedies } from "../config/load/loader.ts";
import { OWN_FILES } from "../config/load/near_misses.ts";
import { foldersUpFrom, projectFolders, type Roots } from "../config/load/places.ts";
import { counterpartOf } from "../config/load/work_tree.ts";
import { localDisk } from "../matcher/files/disk.ts";

/** By the real path of a project's folder, the ids of the privileges that got a yes. */
export type Approvals = Readonly<Record<string, readonly string[]>>;

export const TRUST_FORMAT = 1;

const REMEDIES: Remedies = {
  trust: "run `pi-collie trust` in that folder, in a terminal of your own",
  dropLost: "start a new session",
};

export function trustFileIn(agentDir: string): string {
  return join(agentDir, OWN_FILES.trust);
}

function readObject(file: string): JsonObject | undefined {
  const content = unlessFails(() => JSON.parse(new TextDecoder().decode(readFileSync(file))));
  return isObject(content) ? content : undefined;
}

/** Undefined when the file is missing, damaged, or of another format. */
export function readApprovals(agentDir: string): Approvals | undefined {
  const content = readObject(trustFileIn(agentDir));
  if (content?.version !== TRUST_FORMAT || !isObject(content.projects)) return undefined;
  const isSound = Object.values(content.projects).every(Array.isArray);
  return isSound ? content.projects as Approvals : undefined;
}

/** Whether Pi's answer for this folder, or for the nearest one above it that has one, is no. */
function isRefused(folder: string, answers: JsonObject): boolean {
  const given = foldersUpFrom(localDisk.realPath(folder)).map((each) => answers[each]);
  return given.find((answer) => typeof answer === "boolean") === false;
}

/** By each of the project's folders. A linked work tree also has those of the main one. */
function approvalsAround({ cwd, agentDir }: Roots): Approvals {
  const stored = readApprovals(agentDir);
  if (!stored) return {};
  const folders = projectFolders(cwd);
  return Object.fromEntries(folders.map((folder) => {
    const main = counterpartOf(folder, folders[0]) ?? folder;
    const own = stored[localDisk.realPath(folder)] ?? [];
    const borrowed = stored[localDisk.realPath(main)] ?? [];
    return [folder, [...new Set([...own, ...borrowed])]];
  }));
}

/** How a hook loads the rules. It reads two small files, and no rule file. */
export function loadOptionsFor(roots: Roots): LoadOptions {
  const { cwd, agentDir } = roots;
  const answersOfPi = readObject(join(agentDir, "trust.json")) ?? {};
  const trustOf = (folder: string): LoadOptions["trust"] =>
    isRefused(folder, answersOfPi) ? "untrusted" : "limited";
  return {
    cwd,
    agentDir,
    trust: trustOf(cwd),
    trustAbove: trustOf,
    approved: approvalsAround(roots),
    remedies: REMEDIES,
  };
}
