/** The rule files that a sparse checkout leaves off the disk, as git's index has them. */
import type { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import process from "node:process";
import { unlessFails } from "../../base/failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { remembered } from "../../base/values.ts";
import { aboutFile, type Diagnostic } from "../diagnostics.ts";
import { projectFolders } from "./places.ts";
import { decoded, type FileContent, TOO_LARGE } from "./read.ts";
import { sparseStampOf } from "./work_tree.ts";

const GIT_MS = 5000;

/** From `git ls-files -z -t --stage`: the mode, id and name of a skip-worktree entry. */
const SKIPPED_ENTRY = /(?<=^|\0)S (\d+) (\w+) 0\t([^\0]+)/g;
const LINK_MODE = "120000";
const UNREAD = "the sparse checkout leaves this file out, and it cannot be read from git";

/** Undefined when git fails. It fetches nothing, as that would write in `.git`. */
function outputOf(top: string, ...args: string[]): Buffer | undefined {
  const careful = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const env = { ...process.env, GIT_NO_LAZY_FETCH: "1" };
  const options = { cwd: top, env, timeout: GIT_MS, maxBuffer: 2 ** 28, stdio: "pipe" } as const;
  return unlessFails(() => execFileSync("git", [...careful, ...args], options));
}

/** It holds until the index changes. */
export class SparseFiles {
  /** The JSON files that are left out. Any of them may be a rule file, or one that is extended. */
  readonly files: readonly string[];
  readonly diagnostics: Diagnostic[] = [];
  readonly #top: string;
  readonly #entries = new Map<string, { readonly mode: string; readonly id: string }>();
  readonly #contents = new Map<string, FileContent>();

  /** @param top The root of the work tree. */
  constructor(top: string) {
    this.#top = top;
    const output = outputOf(top, "ls-files", "-z", "-t", "--stage", "--", "*.json", "*.jsonc");
    for (const [, mode, id, name] of `${output ?? ""}`.matchAll(SKIPPED_ENTRY)) {
      this.#entries.set(join(top, name), { mode, id });
    }
    this.files = [...this.#entries.keys()];
    if (output) return;
    const message = "git cannot list the files that this sparse checkout leaves out, so any " +
      "rules in them are off; run `git sparse-checkout add .pi`";
    this.diagnostics.push(aboutFile("warning", join(top, ".pi"), message));
  }

  /** Undefined for a file that is not left out. */
  read(file: string): FileContent | undefined {
    const entry = this.#entries.get(file);
    if (!entry) return undefined;
    return remembered(this.#contents, file, () => {
      const isLink = entry.mode === LINK_MODE;
      const bytes = isLink ? undefined : outputOf(this.#top, "cat-file", "blob", entry.id);
      if (!bytes) return { fault: `${UNREAD}; ${remedyFor(file, this.#top)}` };
      return bytes.length > LIMITS.fileBytes ? { fault: TOO_LARGE } : decoded(bytes);
    });
  }
}

function remedyFor(file: string, top: string): string {
  const names = relative(top, dirname(file)).split(sep);
  const folder = names.slice(0, names.indexOf(".pi") + 1 || undefined).join("/");
  return `run \`git sparse-checkout add ${folder}\` in the repository's root`;
}

/** A new file in the place of one that is left out would hide the rules in that. */
export function whyNotToCreate(file: string): string | undefined {
  const [top] = projectFolders(dirname(file));
  if (existsSync(file) || sparseStampOf(top) === undefined) return undefined;
  if (!new SparseFiles(top).files.includes(file)) return undefined;
  return `the sparse checkout leaves this file out; ${remedyFor(file, top)}`;
}
