/** Which files a shell line reads and changes, through redirects and the arguments of common programs. */
import type { Command, Word } from "./command.ts";
import type { ShellLine } from "./line.ts";
import { joinDirectory } from "./state.ts";

/** `removes` is a write that also takes everything below a directory. */
export type Access = "reads" | "writes" | "removes";

export interface FileUse {
  readonly access: Access;
  /** `isGuess` marks a file that is only written if its parent is a directory. */
  readonly word: Pick<Word, "value" | "isGlob"> & { readonly isGuess?: boolean };
  readonly directory: string;
}

type Files = Partial<Record<Access, readonly FileUse["word"][]>>;

const NOT_A_FILE = /^(?:-?$|[<>]\(|\/dev\/(?:null|std(?:in|out|err)|tty|fd\/\d+)$)/;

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
  const files = afterExpression(command, "-e", "-f", "--regexp", "--file", "--files");
  return { reads: [...files, ...valuesOf(command, "-f", "--file")] };
}

function jq(command: Command): Files {
  // These options take a name and then a value.
  const names = new Set(command.given("--arg", "--argjson").map(({ word }) => word));
  const values = new Set(command.words.filter((_, index) => names.has(command.words[index - 1])));
  const filterFiles = valuesOf(command, "-f", "--from-file");
  return {
    reads: [
      ...filterFiles,
      ...operandsOf(command).filter((word) => !values.has(word)).slice(filterFiles.length > 0 ? 0 : 1),
    ],
  };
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
  const [directory] = valuesOf(command, "-t", "--target-directory");
  const target = directory ?? (command.program === "ln" && sources.length === 1 ? { value: "." } : sources.pop());
  if (!target) return {};
  // In a directory, the copies keep their names.
  const isGuess = !directory && sources.length === 1 && !/[/.]$/.test(target.value);
  const inside = sources.map(({ value, isGlob }) => ({
    value: `${target.value}/${value.split("/").findLast(Boolean) ?? ""}`,
    isGlob,
    isGuess,
  }));
  const source = command.program === "mv" ? { removes: sources } : command.program === "ln" ? {} : { reads: sources };
  return { ...source, writes: [target, ...inside] };
}

function dd(command: Command): Files {
  const named = (key: string): FileUse["word"][] =>
    operandsOf(command).filter(({ value }) => value.startsWith(key)).map(({ value }) => ({ value: value.slice(3) }));
  return { reads: named("if="), writes: named("of=") };
}

function git(command: Command): Files {
  const [subcommand, ...operands] = operandsOf(command);
  const onlyIndex = command.given("--cached", "--staged", "-S", "-n", "--dry-run").length > 0;
  if (!subcommand || (onlyIndex && command.given("--worktree", "-W").length === 0)) return {};
  const directory = valuesOf(command, "-C").reduce((from, { value }) => joinDirectory(from, value), "");
  const paths = operands.map((word) => ({ ...word, value: joinDirectory(directory, word.value) }));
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
  ["grep egrep fgrep rg ag", search],
  ["jq", jq],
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
  const uses = new Map<string, FileUse>();
  const add = (access: Access, word: FileUse["word"], directory: string): void => {
    const key = `${access} ${word.isGlob} ${word.isGuess} ${directory}\0${word.value}`;
    if (!uses.has(key) && !NOT_A_FILE.test(word.value)) uses.set(key, { access, word, directory });
  };
  for (const { word, writes, directory } of line.redirects) add(writes ? "writes" : "reads", word, directory);
  const commands = line.fault === undefined ? line.commands : [...FILES_OF.keys()].flatMap((name) => line.named(name));
  for (const command of commands) {
    for (const [access, words] of Object.entries(FILES_OF.get(command.program)?.(command) ?? {})) {
      for (const word of words) add(access as Access, word, command.directory);
    }
  }
  return [...uses.values()];
}
