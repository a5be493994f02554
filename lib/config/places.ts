/** Where rule files are looked for. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { localDisk } from "../matcher/disk.ts";
import type { Format } from "./formats/translation.ts";

export type FileScope = "global" | "project";

export interface Roots {
  readonly cwd: string;
  readonly agentDir: string;
}

export interface RulePlace {
  readonly file: string;
  /** Absent for a file that the user named, whose content decides. */
  readonly format?: Format;
  readonly scope: FileScope;
  /** The user named it, so it must exist. */
  readonly isNamed?: boolean;
}

export interface NamedFiles {
  /** Stand in for the personal and project files. */
  readonly files?: readonly string[];
  /** Stands in for both pi-whoasked files. */
  readonly whoaskedFile?: string;
}

/** Pi's flags are not always expanded by a shell, as in `--collie-config=~/x`. */
export function resolveFrom(cwd: string, path: string): string {
  return resolve(cwd, path.replace(/^~(?=$|[\\/])/, homedir));
}

export function defaultAgentDir(): string {
  return resolveFrom(".", process.env.PI_CODING_AGENT_DIR || "~/.pi/agent");
}

/** The folder of a scope's `collie.jsonc`. */
export function collieFolder(scope: FileScope, { cwd, agentDir }: Roots): string {
  return scope === "global" ? agentDir : join(cwd, ".pi", "extensions");
}

export function placesIn(scope: FileScope, roots: Roots): RulePlace[] {
  const folder = collieFolder(scope, roots);
  const shepherd = scope === "global" ? [join("extensions", "shepherd", "rules.json")] : [
    "shepherd-rules.json",
    ...localDisk.list(folder).filter((name) => /^shepherd-rules-.*\.json$/.test(name)).sort(),
  ];
  return [
    { scope, format: "whoasked", file: join(scope === "global" ? folder : join(roots.cwd, ".pi"), "whoasked.json") },
    ...shepherd.map((name) => ({ scope, format: "shepherd", file: join(folder, name) } as const)),
    ...["collie.json", "collie.jsonc"].map((name) => ({ scope, format: "collie", file: join(folder, name) } as const)),
  ];
}

/** In the order of their layers. */
export function rulePlaces(roots: Roots, { files, whoaskedFile }: NamedFiles): RulePlace[] {
  const named = (file: string, format?: Format): RulePlace => (
    { file: resolveFrom(roots.cwd, file), format, scope: "global", isNamed: true }
  );
  const places = files?.length
    ? files.map((file) => named(file))
    : [...placesIn("global", roots), ...placesIn("project", roots)];
  if (whoaskedFile === undefined) return places;
  return [named(whoaskedFile, "whoasked"), ...places.filter(({ format }) => format !== "whoasked")];
}
