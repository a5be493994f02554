import { MASK } from "../stream/prose.ts";
import type { Span } from "../stream/view.ts";
import { gitSubcommand } from "./git.ts";
import type { ShellLine } from "./line.ts";

/** The line with each `git commit` message masked. Commands that run inside a message stay visible. */
export function maskCommitMessages(line: ShellLine): string {
  if (line.fault !== undefined) return line.text;
  const commits = line.commands.filter((command) => gitSubcommand(command) === "commit");
  if (commits.length === 0) return line.text;

  const hidden = new Uint8Array(line.text.length);
  const mark = ({ start, end }: Span, value: number): void => void hidden.fill(value, start, end);
  for (const commit of commits) {
    for (const { word, value = "" } of commit.given("-m", "--message")) {
      const flagLength = word.value.length - value.length;
      if (word.quoting !== undefined) mark({ start: word.span.start + flagLength, end: word.span.end }, 1);
    }
    if (commit.around.stdin && commit.words[0].quoting !== undefined) mark(commit.around.stdin.span, 1);
  }
  const inMessages = line.commands.filter(({ words }) => hidden[words[0].span.start]);
  for (const { words } of inMessages) mark({ start: words[0].span.start, end: words.at(-1)!.span.end }, 0);
  return Array.from(hidden, (isHidden, index) => isHidden ? MASK : line.text[index]).join("");
}
