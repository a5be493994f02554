import type { Command } from "./command.ts";
import { LooseWords } from "./loose_words.ts";
import { parseLine, type Redirect } from "./parse.ts";

const NONE: readonly never[] = [];

/** What a shell line would run. Nothing here runs it. */
export class ShellLine {
  readonly text: string;
  readonly commands: readonly Command[];
  readonly redirects: readonly Redirect[];
  /** Why the line could not be parsed. It is then judged by its words as well. */
  readonly fault: string | undefined;
  readonly #byProgram = new Map<string, Command[]>();
  readonly #withLoose = new Map<string, Command[]>();
  readonly #loose: LooseWords | undefined;

  constructor(text: string, wrappers: readonly string[]) {
    const { commands, redirects, fault } = parseLine(text, wrappers);
    this.text = text;
    this.commands = commands;
    this.fault = fault;
    this.#loose = fault === undefined ? undefined : new LooseWords(text);
    this.redirects = this.#loose ? [...redirects, ...this.#loose.redirects] : redirects;
    for (const command of commands) {
      if (!this.#byProgram.has(command.program)) this.#byProgram.set(command.program, []);
      this.#byProgram.get(command.program)!.push(command);
    }
  }

  named(program: string): readonly Command[] {
    const parsed = this.#byProgram.get(program) ?? NONE;
    if (!this.#loose) return parsed;
    if (!this.#withLoose.has(program)) this.#withLoose.set(program, [...parsed, ...this.#loose.named(program)]);
    return this.#withLoose.get(program)!;
  }
}
