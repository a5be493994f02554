/** Finds the instructions that `/collie learn` is to work from. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/failure.ts";
import { projectFolders, resolveFrom } from "../../config/load/places.ts";
import { localDisk } from "../../matcher/files/disk.ts";

export interface Instructions {
  readonly files: readonly { readonly path: string; readonly text: string }[];
  readonly sentence?: string;
}

/** Pi reads the first of these that a folder has. */
const USUAL_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const MOST_BYTES = 256 * 1024;
/** One word with a folder or an extension in it. Chinese has no spaces, so a word in it may be a whole sentence. */
const PATH_LIKE = /^(?=.*(?:[\\/]|\.\w+$))[!-~]+$/;

function decode(bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text.replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

function read(path: string): Instructions["files"][number] {
  let bytes: Uint8Array | undefined;
  try {
    if (statSync(path).size <= MOST_BYTES) bytes = readFileSync(path);
  } catch (thrown) {
    throw new UserError(`${path} cannot be read (${(thrown as Error).message}).`);
  }
  if (!bytes) {
    throw new UserError(`${path} is larger than ${MOST_BYTES / 1024} KiB. Put its instructions in a smaller file.`);
  }
  const text = decode(bytes);
  if (text === undefined) throw new UserError(`${path} is not text in UTF-8. Save it with that encoding.`);
  return { path, text };
}

function usualFiles(cwd: string): string[] {
  return projectFolders(cwd).flatMap((folder) =>
    USUAL_NAMES.map((name) => join(folder, name)).find((path) => localDisk.kind(path) === "file") ?? []
  );
}

function fromFiles(paths: readonly string[]): Instructions {
  const files = paths.map(read).filter(({ text }) => text.trim());
  if (files.length === 0) throw new UserError(`${paths[0]} is empty.`);
  return { files };
}

export function findSource(argument: string, cwd: string): Instructions {
  if (argument === "") {
    const paths = usualFiles(cwd);
    if (paths.length > 0) return fromFiles(paths);
    throw new UserError(
      "This project has no AGENTS.md. Name a file, or say the rule: /collie learn never push to main",
    );
  }
  const name = argument.replace(/^@?(["'])(.*)\1$|^@/, "$2");
  const path = resolveFrom(cwd, name);
  const kind = localDisk.kind(path);
  if (kind === "file") return fromFiles([path]);
  if (kind === "folder") throw new UserError(`${path} is a folder. Name a file in it.`);
  if (PATH_LIKE.test(name)) throw new UserError(`There is no file ${path}.`);
  return { files: [], sentence: argument };
}
