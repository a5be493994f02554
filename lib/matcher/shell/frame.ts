/** What the walk of a shell line hands down to each part of it, and what that part hands back. */
import type { Command, FileWord, Passed, Surroundings } from "./command.ts";
import type { ShellScope, SourceWord } from "./expansion.ts";
import { ShellState } from "./state.ts";

/** What is known where a part of the line starts. */
export interface Frame extends ShellScope, Omit<Surroundings, "directories" | "order"> {
  /** How many scripts, functions and wrappers enclose the part. */
  readonly depth: number;
  /** How many times enclosing loops walk the part. */
  readonly rounds: number;
  /** Set for a pipeline's own stages, which all run at once. */
  readonly order?: number;
  /** The names that standard input is known to list. */
  readonly listed?: readonly FileWord[];
  /** The command that takes what a substitution here prints, once that is known. */
  readonly capturers?: readonly Command[];
  readonly isPowerShell: boolean;
}

/** What is known of a part of the line once it has run. */
export interface Outcome {
  /** The commands that have succeeded if the part has. */
  readonly passed: Passed;
  /** What the part prints. */
  readonly output?: SourceWord;
  /** The names that the part prints, as `find` does. */
  readonly listed?: readonly FileWord[];
  readonly rarelyFails?: boolean;
  /** When the part ends the shell with a failure, as `exit 1` and `a || exit 1` do. */
  readonly exits?: "always" | "on failure";
}

/** A frame is copied for each part of a line, which is quick only if no copy adds a field. */
export const EMPTY_FRAME = {
  order: undefined,
  listed: undefined,
  capturers: undefined,
  parameters: undefined,
  passed: undefined,
  stdin: undefined,
  variables: undefined,
  wrapper: undefined,
  isBehindRunner: undefined,
  isScriptFile: undefined,
  pipe: undefined,
  isBackground: undefined,
  fed: undefined,
} satisfies Partial<Frame>;

export function inSubshell(frame: Frame): Frame {
  return { ...frame, state: new ShellState(frame.state) };
}

export function surroundingsOf(frame: Frame, order: number): Surroundings {
  return {
    directories: frame.state.directories,
    order,
    passed: frame.passed,
    stdin: frame.stdin,
    variables: frame.variables,
    wrapper: frame.wrapper,
    isBehindRunner: frame.isBehindRunner,
    isScriptFile: frame.isScriptFile,
    pipe: frame.pipe,
    isBackground: frame.isBackground,
    fed: frame.fed,
  };
}
