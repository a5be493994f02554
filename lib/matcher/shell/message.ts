import type { Command } from "./command.ts";
import { gitSubcommand } from "./git.ts";

/**
 * The message of `git commit` or `git tag`, or the title and body for `gh`, with a blank line between its parts.
 * Null when the command has none, and undefined when a part cannot be known.
 */
export function messageOf(command: Command, readFile: (word: string) => string | undefined): string | null | undefined {
  const fromFiles = (...flags: string[]): (string | undefined)[] =>
    command.valuesOf(...flags).map((word) =>
      word === "-" || word === "/dev/stdin" ? command.around.stdin?.value : readFile(word)
    );
  let parts: (string | undefined)[] = [];
  if (["commit", "tag"].includes(gitSubcommand(command) ?? "")) {
    const trailers = command.valuesOf("--trailer").map((each) => each.replace(/^([\w-]+)=/, "$1: "));
    parts = [...command.valuesOf("-m", "--message"), ...fromFiles("-F", "--file"), ...trailers];
  } else if (command.program === "gh" && command.operands[0]?.value !== "api") {
    const notes = command.operands[0]?.value === "release" ? command.valuesOf("-n", "--notes") : [];
    parts = [
      ...command.valuesOf("-t", "--title", "--subject"),
      ...command.valuesOf("-b", "--body"),
      ...notes,
      ...fromFiles("-F", "--body-file", "--notes-file"),
    ];
  }
  if (parts.includes(undefined)) return undefined;
  return parts.length === 0 ? null : parts.map((part) => part!.replaceAll("\r\n", "\n").trim()).join("\n\n");
}
