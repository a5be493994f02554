/** The code that a command hands to an interpreter: inline, or as a script file. */
import type { Command } from "./command.ts";

const INTERPRETER = /^(?:python[\d.]*|py|node(?:js)?|deno|bun|tsx|ts-node|perl|ruby|php|lua|Rscript|go)$/;
const CODE_FLAG = /^(?:-[a-zA-Z]*[ceEpr]|--eval|--print|eval)$/;
/** After one of these, a file is handed to a tool of the interpreter's, such as its test runner. */
const TOOL_WORD = /^(?:-m|--test|test|fmt|lint|check|task|build|vet|generate|install|add)$/;

function argumentsOf({ program, words }: Command): string[] {
  const given = words.slice(1).map(({ value }) => value);
  return INTERPRETER.test(program) && !given.some((word) => TOOL_WORD.test(word)) ? given : [];
}

export function inlineCodeOf(command: Command): string | undefined {
  const given = argumentsOf(command);
  const flag = given.findLastIndex((word) => CODE_FLAG.test(word));
  const hasScript = given.some((word, at) => /^[^-].*\.\w+$/.test(word) && (flag < 0 || at < flag) && given[0] !== "-");
  if (hasScript || !INTERPRETER.test(command.program)) return undefined;
  if (flag >= 0) return given.slice(flag + 1).find((word) => !word.startsWith("-"));
  return given.length === command.words.length - 1 ? command.around.stdin?.value : undefined;
}

/** The words that may be the script that the command runs. */
export function scriptsOf(command: Command): string[] {
  const { program, words: [{ value }] } = command;
  if (!INTERPRETER.test(program)) return /[./]/.test(value) ? [value] : [];
  return argumentsOf(command).filter((word) => /^[^-\n][^\n]*\.\w+$/.test(word)).slice(0, 1);
}
