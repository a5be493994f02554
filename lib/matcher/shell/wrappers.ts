/** Programs that run their arguments, and how to find what they run. */
import { type Command, programName, type Word } from "./command.ts";
import { isOption, readOption } from "./options.ts";

export type Inner =
  | { readonly kind: "command"; readonly words: readonly Word[] }
  /** The words, joined by spaces, are shell source. */
  | { readonly kind: "script"; readonly words: readonly Word[] }
  | { readonly kind: "stdin" };

interface Wrapper {
  /** Operands of its own before the command, such as a duration. */
  readonly operands?: number;
  /** With one of these flags it runs nothing. */
  readonly inert?: readonly string[];
  /** The value of one of these flags is shell source. */
  readonly script?: readonly string[];
  /** It hands its words to a shell. */
  readonly joins?: boolean;
  /** Given no command, it may start a shell that reads standard input. */
  readonly opensShell?: boolean;
}

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"]);
const PLAIN = "doas nice ionice nohup stdbuf time exec builtin busybox xargs setsid unbuffer strace caffeinate winpty";
const COMMAND_FLAGS = ["-c", "--command"];

const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map<string, Wrapper>([
  ...PLAIN.split(" ").map((name): [string, Wrapper] => [name, {}]),
  ["sudo", { inert: ["-l", "--list", "-e", "--edit"], opensShell: true }],
  ["command", { inert: ["-v", "-V"] }],
  ["env", { script: ["-S", "--split-string"] }],
  ["timeout", { operands: 1 }],
  ["taskset", { operands: 1 }],
  ["chrt", { operands: 1 }],
  ["chroot", { operands: 1, opensShell: true }],
  ["flock", { operands: 1, script: COMMAND_FLAGS }],
  ["runuser", { script: COMMAND_FLAGS }],
  ["su", { operands: Infinity, script: COMMAND_FLAGS, opensShell: true }],
  ["script", { operands: 1, script: COMMAND_FLAGS }],
  ["eval", { joins: true }],
  ["watch", { joins: true }],
  ["parallel", { joins: true }],
]);

const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

function insideWrapper({ program, words }: Command, wrapper: Wrapper): Inner[] {
  let ownOperands = wrapper.operands ?? 0;
  for (let index = 1; index < words.length; index++) {
    const word = words[index];
    if (isOption(word.value)) {
      const { flags, value, takesNextWord } = readOption(program, word.value);
      if (flags.some((flag) => wrapper.inert?.includes(flag))) return [];
      if (wrapper.script?.includes(flags.at(-1)!)) {
        const attached = value === undefined ? [] : [{ ...word, value, quoting: undefined }];
        const source = [...attached, ...words.slice(index + 1)];
        // Only `env -S` appends its other arguments to the script.
        return [{ kind: "script", words: program === "env" ? source : source.slice(0, 1) }];
      }
      if (takesNextWord) index++;
    } else if (word.value !== "--" && word.value !== "-" && (wrapper.joins || !isAssignment(word.value))) {
      if (ownOperands-- <= 0) return [{ kind: wrapper.joins ? "script" : "command", words: words.slice(index) }];
    }
  }
  return wrapper.opensShell ? [{ kind: "stdin" }] : [];
}

/** A script file counts as run. Its name is not open to a rewrite, since the shell needs a script there. */
function scriptFile([file, ...rest]: readonly Word[]): Inner[] {
  return file ? [{ kind: "command", words: [{ ...file, quoting: undefined }, ...rest] }] : [];
}

function insideShell({ words }: Command): Inner[] {
  const flags = new Set<string>();
  let index = 1;
  for (; index < words.length && /^[-+]/.test(words[index].value); index++) {
    const option = readOption("bash", words[index].value);
    for (const flag of option.flags) flags.add(flag);
    if (option.takesNextWord) index++;
  }
  const operand = words[index];
  if (flags.has("-n")) return [];
  if (flags.has("-c")) return operand ? [{ kind: "script", words: [operand] }] : [];
  const readsStdin = !operand || flags.has("-s") || operand.value === "/dev/stdin";
  return readsStdin ? [{ kind: "stdin" }] : scriptFile(words.slice(index));
}

function insideFind({ words }: Command): Inner[] {
  const found: Inner[] = [];
  let action: Word[] | undefined;
  for (const word of words) {
    if (word.value === ";" || word.value === "+") action = undefined;
    else if (action) action.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word.value)) found.push({ kind: "command", words: action = [] });
  }
  return found;
}

/** The options of a user's wrapper are unknown, so a word after one is tried both as its value and as the command. */
function insideDeclared(words: readonly Word[]): Inner[] {
  const found: Inner[] = [];
  let followsOption = false;
  for (let index = 0; index < words.length && found.length < 8; index++) {
    const { value } = words[index];
    if (!value.startsWith("-") && !isAssignment(value)) {
      found.push({ kind: "command", words: words.slice(index) });
      if (!followsOption) break;
    }
    followsOption = isOption(value) && !value.includes("=");
  }
  const separator = words.findIndex(({ value }) => value === "--");
  if (separator > 0 && !found.some((inner) => inner.kind === "command" && inner.words[0] === words[separator + 1])) {
    found.push({ kind: "command", words: words.slice(separator + 1) });
  }
  return found;
}

/** @param declared The user's wrappers, each a program with any subcommands, such as `uv run`. */
export function unwrap(command: Command, declared: readonly string[]): Inner[] {
  const { program, words } = command;
  if (SHELLS.has(program)) return insideShell(command);
  if (program === "source" || program === ".") return scriptFile(words.slice(1));
  if (program === "find") return insideFind(command);
  if (program === "trap") return [{ kind: "script", words: words.filter(({ value }) => value !== "--").slice(1, 2) }];
  // Scripts write `$SUDO` for a prefix that may be empty.
  const wrapper = WRAPPERS.get(/^\$\{?SUDO\}?$/i.test(program) ? "sudo" : program);
  if (wrapper) return insideWrapper(command, wrapper);
  return declared.flatMap((name) => {
    const [first, ...subcommands] = name.trim().split(/\s+/);
    const isIt = programName(first) === program && subcommands.every((sub, index) => words[index + 1]?.value === sub);
    return isIt ? insideDeclared(words.slice(1 + subcommands.length)) : [];
  });
}
