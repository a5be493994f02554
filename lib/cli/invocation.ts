import { isAbsolute, relative, sep } from "node:path";
import type { Io } from "./io.ts";
import type { Printer } from "./output/printer.ts";

export interface Flags {
  readonly config?: readonly string[];
  readonly preset?: readonly string[];
  readonly json?: boolean;
  readonly help?: boolean;
  readonly tool?: string;
  readonly input?: string;
  readonly prompt?: string;
  readonly all?: boolean;
  readonly alone?: boolean;
  readonly samples?: string;
  readonly global?: boolean;
  readonly output?: string;
}

/** What a subcommand is given. */
export interface Invocation {
  readonly operands: readonly string[];
  readonly flags: Flags;
  readonly io: Io;
  readonly out: Printer;
  readonly err: Printer;
}

/** 1 stands for errors, findings, failed examples or a stopped call. Throw `BadInput` for 2. */
export type ExitCode = 0 | 1;

/** Wrong usage or unreadable input. The message is all that the user sees. */
export class BadInput extends Error {}

/** Short for a file in the working directory, and otherwise as it is. */
export function shownPath(file: string, { cwd }: Io): string {
  if (!isAbsolute(file)) return file;
  const path = relative(cwd, file);
  return path === "" || path.split(sep)[0] === ".." ? file : path;
}

export function unreadable(name: string, thrown: unknown): BadInput {
  const { code, message } = thrown as NodeJS.ErrnoException;
  if (code === "ENOENT") return new BadInput(`${name}: there is no such file; check the path`);
  if (code === "EISDIR") return new BadInput(`${name}: this is a folder; name the files in it`);
  return new BadInput(`${name}: it cannot be read (${message})`);
}
