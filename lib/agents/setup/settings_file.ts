/** Reads an agent's settings as strictly as the agent does, and saves a file whole or not at all. */
import { accessSync, constants, existsSync, rmSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type ParseError, parseTree } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../../base/failure.ts";
import { locator } from "../../base/position.ts";
import { isObject, type JsonObject } from "../../base/values.ts";
import { readRuleFile } from "../../config/load/read.ts";
import { localDisk } from "../../matcher/files/disk.ts";

export interface Settings {
  /** The byte-order mark, or an empty string. */
  readonly mark: string;
  /** Without the mark. Undefined where there is no file. */
  readonly text?: string;
}

/** What is wrong with a file's object, if anything. */
type ShapeCheck = (content: JsonObject) => string | undefined;

function faultInHooks({ hooks = {} }: JsonObject): string | undefined {
  if (!isObject(hooks)) return "its `hooks` is not an object";
  const misshapen = Object.keys(hooks).find((event) => !Array.isArray(hooks[event]));
  return misshapen === undefined ? undefined : `its \`hooks.${misshapen}\` is not a list`;
}

function faultIn(text: string, checkShape?: ShapeCheck): string | undefined {
  if (text.trim() === "") return undefined;
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  if (errors.length > 0) {
    const { line, column } = locator(text)(errors[0].offset);
    return `it is not valid JSON at line ${line}, column ${column}`;
  }
  const content: unknown = JSON.parse(text);
  return isObject(content) ? checkShape?.(content) : "it is not a JSON object";
}

/** Throws for a file that cannot be read or does not parse. */
export function readJsonSettings(file: string, checkShape?: ShapeCheck): Settings {
  const content = readRuleFile(localDisk.realPath(file));
  if (content.text === undefined) {
    if (content.isMissing) return { mark: "" };
    throw new UserError(`${file}: ${content.fault.replace("; name a rule file", "")}`);
  }
  const mark = content.text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = content.text.slice(mark.length);
  const fault = faultIn(text, checkShape);
  if (fault) throw new UserError(`${file}: ${fault}; mend the file, and try again`);
  return { mark, text };
}

/** For a file that holds hooks. It also throws where they have the wrong shape. */
export function readSettings(file: string): Settings {
  return readJsonSettings(file, faultInHooks);
}

/** @param verb What could not be done, such as "written". */
export function refusalOf(file: string, verb: string, thrown: unknown): UserError {
  const { code, message } = thrown as NodeJS.ErrnoException;
  const remedy = code === "ENOSPC" ? "free some space" : "make it and its folder writable";
  return new UserError(`${file}: it cannot be ${verb} (${message}); ${remedy}, and try again`);
}

/** It keeps a link, the mode and the owner, and refuses a file that is read-only. */
export async function saveWhole(file: string, text: string): Promise<void> {
  const target = localDisk.realPath(file);
  try {
    if (existsSync(target)) accessSync(target, constants.W_OK);
    await mkdir(dirname(target), { recursive: true });
    // The library takes a short write, as on a full disk, for a whole one. `writeFile` does not.
    await writeFileAtomic(target, "", { tmpfileCreated: (draft) => writeFile(draft, text) });
  } catch (thrown) {
    throw refusalOf(file, "written", thrown);
  }
}

/** As `saveWhole` does, it keeps a link, and refuses a file that is read-only. */
export function removeSettings(file: string): void {
  const target = localDisk.realPath(file);
  try {
    accessSync(target, constants.W_OK);
    rmSync(target);
  } catch (thrown) {
    throw refusalOf(file, "removed", thrown);
  }
}
