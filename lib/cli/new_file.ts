/** What `init` and `migrate` share in writing a rule file. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { UserError } from "../base/failure.ts";
import type { FileScope } from "../config/formats/table.ts";
import { collieFolder, placesIn } from "../config/load/places.ts";
import { whyNotToCreate } from "../config/load/sparse.ts";
import { type Io, shownPath } from "./invocation.ts";

export const usualFile = (scope: FileScope, io: Io): string =>
  join(collieFolder(scope, io), "collie.jsonc");

/** The scope in which this file is found, if it is in a usual place. */
export function scopeOf(file: string, io: Io): FileScope | undefined {
  return (["global", "project"] as const).find((scope) =>
    placesIn(scope, io).some((place) => place.file === file)
  );
}

/**
 * The installed schema, for a new file's `$schema`. Only a personal file gets a path that holds on
 * one machine.
 */
export function schemaFor(file: string, io: Io): string | undefined {
  const url = new URL("../../rules/schema.json", import.meta.url);
  if (url.protocol !== "file:" || !existsSync(url)) return undefined;
  if (scopeOf(file, io) === "global") return url.href;
  const schema = fileURLToPath(url);
  const areInProject = [schema, file].every((path) => path.startsWith(io.cwd + sep));
  return areInProject ? relative(dirname(file), schema).replaceAll(sep, "/") : undefined;
}

/** Returns false, and writes nothing, when the file exists. */
export function createFile(file: string, text: string, io: Io): boolean {
  const why = whyNotToCreate(file);
  if (why) throw new UserError(`${shownPath(file, io)}: ${why}`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch (thrown) {
    if (existsSync(file) && (thrown as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw new UserError(
      `${shownPath(file, io)}: it cannot be written (${(thrown as Error).message})`,
    );
  }
}

export function whereItHolds(file: string, io: Io): string {
  const scope = scopeOf(file, io);
  if (scope === "global") return "It holds in every project.";
  if (scope === "project") return "It holds here, and in full once you trust this project.";
  return "To use it, name it in `extends`, or give it to Pi as --collie-config.";
}
