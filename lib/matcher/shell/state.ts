import type { Command } from "./command.ts";

/** Bounds what variables, braces and `cd` can grow to. */
export const LONGEST_EXPANSION = 4096;

interface Stack {
  readonly directory: string;
  readonly below: Stack | undefined;
}

/** Where `target` leads from `directory`, as a shell would spell it. */
export function joinDirectory(directory: string, target: string): string {
  const joined = /^(?:[/~$]|[A-Za-z]:)/.test(target) || !directory ? target : `${directory}/${target}`;
  return joined.length > LONGEST_EXPANSION ? "" : joined;
}

/** What one shell process is known to hold. A subshell sees its parent's state and cannot change it. */
export class ShellState {
  /** Empty for the working directory. */
  directory = "";
  readonly #parent: ShellState | undefined;
  #previous = "";
  #pushed: Stack | undefined;
  #variables: Map<string, string | undefined> | undefined;

  constructor(parent?: ShellState) {
    if (!parent) return;
    this.#parent = parent;
    this.directory = parent.directory;
    this.#previous = parent.#previous;
    this.#pushed = parent.#pushed;
  }

  get(name: string): string | undefined {
    return this.#variables?.has(name) ? this.#variables.get(name) : this.#parent?.get(name);
  }

  /** @param value Undefined when it cannot be known. */
  set(name: string, value: string | undefined): void {
    (this.#variables ??= new Map()).set(name, value && value.length > LONGEST_EXPANSION ? undefined : value);
  }

  /** Follows the builtins that change directory or variables. */
  apply(command: Command): void {
    const { program } = command;
    if (program === "unset" || program === "read") {
      for (const { value } of command.words.slice(1)) this.set(value, undefined);
    } else if (program === "popd" && this.#pushed) {
      this.#moveTo(this.#pushed.directory);
      this.#pushed = this.#pushed.below;
    } else if (program === "cd" || program === "pushd") {
      if (program === "pushd") this.#pushed = { directory: this.directory, below: this.#pushed };
      const target = command.arguments.operands[0]?.word.value ?? "~";
      this.#moveTo(target === "-" ? this.#previous : joinDirectory(this.directory, target));
    }
  }

  #moveTo(directory: string): void {
    this.#previous = this.directory;
    this.directory = directory;
  }
}
