import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The root of the git work tree that holds this folder. */
export function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}
