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
  readonly staged?: boolean;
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

/** 1 stands for errors, findings, failed examples or a stopped call. Throw `UserError` for 2. */
export type ExitCode = 0 | 1;

/** Short for a file in the working directory, and otherwise as it is. */
export function shownPath(file: string, { cwd }: Io): string {
  if (!isAbsolute(file)) return file;
  const path = relative(cwd, file);
  return path === "" || path.split(sep)[0] === ".." ? file : path;
}
