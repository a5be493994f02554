/** Finds the recordings that a command line names. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { resolveFrom } from "../../config/load/places.ts";
import { type Header, headerOf, NEWEST_VERSION, usualSessionFolder } from "../../pi/formats/session_files.ts";
import { piFile } from "../../pi/formats/settings.ts";
import { BadInput, type Invocation, shownPath, unreadable } from "../invocation.ts";
import type { Io } from "../io.ts";
import { styled } from "../output/printer.ts";

export interface Recording extends Header {
  readonly file: string;
  readonly bytes: number;
}

const NO_HEADER = "it does not start with the header of a Pi session";

function sessionDirIn(folder: string): string | undefined {
  const { sessionDir } = piFile(join(folder, "settings.json"), "name the recordings") ?? {};
  return typeof sessionDir === "string" ? sessionDir : undefined;
}

/** As Pi chooses it: by the environment, the project's settings, the user's settings, or the project's path. */
function projectFolder({ cwd, agentDir, sessionDir }: Io): string {
  const chosen = sessionDir || sessionDirIn(join(cwd, ".pi")) || sessionDirIn(agentDir);
  return chosen ? resolveFrom(cwd, chosen) : usualSessionFolder(agentDir, cwd);
}

function recordingAt(file: string, io: Io): Recording {
  try {
    const stats = statSync(file);
    // A pipe cannot be read twice.
    if (!stats.isFile()) throw new BadInput(`${shownPath(file, io)}: this is not a regular file`);
    const header = headerOf(file);
    if (!header) throw new BadInput(`${shownPath(file, io)}: ${NO_HEADER}`);
    return { ...header, file, bytes: stats.size };
  } catch (thrown) {
    throw thrown instanceof BadInput ? thrown : unreadable(shownPath(file, io), thrown);
  }
}

/** Undefined when the path is no folder. */
function filesBelow(path: string, io: Io): string[] | undefined {
  try {
    if (!statSync(path).isDirectory()) return undefined;
    return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
      const child = join(path, entry.name);
      return entry.isDirectory() ? filesBelow(child, io)! : entry.name.endsWith(".jsonl") ? [child] : [];
    }).sort();
  } catch (thrown) {
    throw thrown instanceof BadInput ? thrown : unreadable(shownPath(path, io), thrown);
  }
}

/** A named file must be a recording. In a folder, any other is passed over with a warning. */
export function findRecordings({ operands, io, err }: Invocation): Recording[] {
  const warn = (message: string): void => err.line(styled("yellow", "warning: "), message);
  const paths = operands.length > 0 ? operands.map((operand) => resolve(io.cwd, operand)) : [projectFolder(io)];
  const recordings = paths.flatMap((path) => {
    const files = operands.length > 0 || existsSync(path) ? filesBelow(path, io) : [];
    if (!files) return [recordingAt(path, io)];
    if (files.length === 0) warn(`there are no recordings in ${shownPath(path, io)}; name a file or another folder`);
    return files.flatMap((file) => {
      try {
        return [recordingAt(file, io)];
      } catch (thrown) {
        warn(`skipped ${(thrown as BadInput).message}`);
        return [];
      }
    });
  });
  for (const { file, version } of recordings.filter(({ version }) => version > NEWEST_VERSION)) {
    warn(`${shownPath(file, io)}: its format is version ${version}, which is read as version ${NEWEST_VERSION}`);
  }
  return [...new Map(recordings.map((recording) => [recording.file, recording])).values()];
}
