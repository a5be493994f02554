/** Which files a shell line reads and changes, through redirects and the arguments of common programs. */
import type { Command, Word } from "./command.ts";
import type { ShellLine } from "./line.ts";

/** `removes` is a write that also takes everything below a directory. */
export type Access = "reads" | "writes" | "removes";

export interface FileUse {
  readonly access: Access;
  readonly word: Pick<Word, "value" | "isGlob">;
  readonly directory: string;
}

type Files = Partial<Record<Access, readonly FileUse["word"][]>>;

const operandsOf = (command: Command): Word[] => command.arguments.operands.map(({ word }) => word);
const valuesOf = (command: Command, ...flags: string[]): FileUse["word"][] =>
  command.given(...flags).flatMap(({ value }) => value === undefined ? [] : [{ value }]);

/** The first operand is an expression and no file, unless an option supplies the expression. */
function afterExpression(command: Command, ...suppliedBy: string[]): Word[] {
  const operands = operandsOf(command).filter(({ value }, index) =>
    index > 0 || value !== "" || command.program !== "sed"
  );
  return command.given(...suppliedBy).length > 0 ? operands : operands.slice(1);
}

function search(command: Command): Files {
  const files = afterExpression(command, "-e", "-f", "--regexp", "--file", "--from-file", "--files");
  return { reads: [...files, ...valuesOf(command, "-f", "--file", "--from-file")] };
}

function streamEditor(command: Command): Files {
  const files = afterExpression(
    command,
    "-e",
    "-f",
    "--expression",
    "--file",
    ...command.program === "perl" ? ["-E"] : [],
  );
  return { reads: files, writes: command.given("-i", "--in-place").length > 0 ? files : [] };
}

function copy(command: Command): Files {
  const sources = operandsOf(command);
  const target = valuesOf(command, "-t", "--target-directory")[0] ?? sources.pop();
  if (!target) return {};
  // The target may be a directory, and then the copies keep their names.
  const inside = sources.map(({ value }) => ({ value: `${target.value}/${value.split("/").findLast(Boolean) ?? ""}` }));
  const source = command.program === "mv" ? { removes: sources } : command.program === "ln" ? {} : { reads: sources };
  return { ...source, writes: [target, ...inside] };
}

function dd(command: Command): Files {
  const named = (key: string): FileUse["word"][] =>
    operandsOf(command).filter(({ value }) => value.startsWith(key)).map(({ value }) => ({ value: value.slice(3) }));
  return { reads: named("if="), writes: named("of=") };
}

function git(command: Command): Files {
  const [subcommand, ...paths] = operandsOf(command);
  const onlyIndex = command.given("--cached", "--staged", "-n", "--dry-run").length > 0;
  if (onlyIndex || !subcommand) return {};
  if (subcommand.value === "rm" || subcommand.value === "mv") return { removes: paths };
  const restores = subcommand.value === "restore" ||
    (subcommand.value === "checkout" && command.given("--").length > 0);
  return restores ? { writes: paths } : {};
}

const PROGRAMS: readonly [string, (command: Command) => Files][] = [
  [
    "cat tac nl head tail less more bat wc cut uniq diff cmp comm paste strings od xxd hexdump base64 md5sum sha256sum",
    (command) => ({ reads: operandsOf(command) }),
  ],
  ["source .", (command) => ({ reads: operandsOf(command).slice(0, 1) })],
  ["grep egrep fgrep rg ag jq", search],
  ["sed perl awk gawk", streamEditor],
  ["sort", (command) => ({ reads: operandsOf(command), writes: valuesOf(command, "-o", "--output") })],
  ["tee touch truncate shred sponge unlink", (command) => ({ writes: operandsOf(command) })],
  ["chmod chown chgrp", (command) => ({ writes: afterExpression(command, "-x", "-w", "-r") })],
  ["rm rmdir trash", (command) => ({ removes: operandsOf(command) })],
  ["cp mv ln install rsync scp", copy],
  ["dd", dd],
  ["git", git],
  [
    "curl",
    (command) => ({ writes: valuesOf(command, "-o", "--output"), reads: valuesOf(command, "-T", "--upload-file") }),
  ],
  ["wget", (command) => ({ writes: valuesOf(command, "-O", "--output-document") })],
];

const FILES_OF: ReadonlyMap<string, (command: Command) => Files> = new Map(
  PROGRAMS.flatMap(([names, files]) => names.split(" ").map((name) => [name, files] as const)),
);

export function takesFiles(program: string): boolean {
  return program !== "git" && FILES_OF.has(program);
}

export function filesUsed(line: ShellLine): FileUse[] {
  const uses: FileUse[] = line.redirects.map(({ word, writes, directory }) => (
    { access: writes ? "writes" : "reads", word, directory }
  ));
  for (const [program, filesOf] of FILES_OF) {
    for (const command of line.named(program)) {
      for (const [access, words] of Object.entries(filesOf(command))) {
        for (const word of words) uses.push({ access: access as Access, word, directory: command.directory });
      }
    }
  }
  return uses.filter(({ word }) => !/^(?:-?$|[<>]\(|\/dev\/(?:null|std(?:in|out|err)|tty|fd\/\d+)$)/.test(word.value));
}
