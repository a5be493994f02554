/** Finds the instructions that `/collie learn` is to work from. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { clip } from "../../base/phrases.ts";
import { projectFolders, resolveFrom } from "../../config/load/places.ts";
import { localDisk } from "../../matcher/files/disk.ts";
import { CommandError } from "../../pi/command_error.ts";
import { textOf } from "../../pi/formats/recording.ts";

export interface Source {
  readonly files: readonly { readonly path: string; readonly text: string }[];
  readonly sentence?: string;
}

/** Pi reads the first of these that a folder has. */
const USUAL_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const MOST_BYTES = 256 * 1024;
/** One word with a folder or an extension in it. Chinese has no spaces, so a word in it may be a whole sentence. */
const PATH_LIKE = /^(?=.*(?:[\\/]|\.\w+$))[!-~]+$/;
const EXCHANGE = { mostSteps: 30, longestStep: 1500 };

function decode(bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text.replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

function read(path: string): Source["files"][number] {
  let bytes: Uint8Array | undefined;
  try {
    if (statSync(path).size <= MOST_BYTES) bytes = readFileSync(path);
  } catch (thrown) {
    throw new CommandError(`${path} cannot be read (${(thrown as Error).message}).`);
  }
  if (!bytes) {
    throw new CommandError(`${path} is larger than ${MOST_BYTES / 1024} KiB. Put its instructions in a smaller file.`);
  }
  const text = decode(bytes);
  if (text === undefined) throw new CommandError(`${path} is not text in UTF-8. Save it with that encoding.`);
  return { path, text };
}

function usualFiles(cwd: string): string[] {
  return projectFolders(cwd).flatMap((folder) =>
    USUAL_NAMES.map((name) => join(folder, name)).find((path) => localDisk.kind(path) === "file") ?? []
  );
}

function fromFiles(paths: readonly string[]): Source {
  const files = paths.map(read).filter(({ text }) => text.trim());
  if (files.length === 0) throw new CommandError(`${paths[0]} is empty.`);
  return { files };
}

export function findSource(argument: string, cwd: string): Source {
  if (argument === "") {
    const paths = usualFiles(cwd);
    if (paths.length > 0) return fromFiles(paths);
    throw new CommandError(
      "This project has no AGENTS.md. Name a file, or say the rule: /collie learn never push to main",
    );
  }
  const name = argument.replace(/^@?(["'])(.*)\1$|^@/, "$2");
  const path = resolveFrom(cwd, name);
  const kind = localDisk.kind(path);
  if (kind === "file") return fromFiles([path]);
  if (kind === "folder") throw new CommandError(`${path} is a folder. Name a file in it.`);
  if (PATH_LIKE.test(name)) throw new CommandError(`There is no file ${path}.`);
  return { files: [], sentence: argument };
}

interface Entry {
  readonly type: string;
  readonly message?: { readonly role: string; readonly content?: unknown };
}

/** The user's last message and what the agent did about it, which is what "that" in a sentence means. */
export function lastExchange(branch: readonly Entry[], hide: (text: string) => string): object[] {
  const messages = branch.flatMap(({ type, message }) => type === "message" && message ? [message] : []);
  const shown = (text: string): string => clip(hide(text), EXCHANGE.longestStep);
  const start = Math.max(0, messages.findLastIndex(({ role }) => role === "user"));
  const [first, ...rest] = messages.slice(start).flatMap(({ role, content }): object[] => {
    if (role !== "user" && role !== "assistant") return [];
    const calls = Array.isArray(content) ? content.filter(({ type }) => type === "toolCall") : [];
    const inputOf = (input: unknown): unknown =>
      JSON.parse(JSON.stringify(input ?? {}, (_, value) => typeof value === "string" ? shown(value) : value));
    return [
      ...textOf(content) ? [{ [role === "user" ? "user" : "reply"]: shown(textOf(content)) }] : [],
      ...calls.map((call) => ({ tool: call.name, input: inputOf(call.arguments) })),
    ];
  });
  return first ? [first, ...rest.slice(-EXCHANGE.mostSteps)] : [];
}
