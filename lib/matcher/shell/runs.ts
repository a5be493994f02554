import type { RunsQuery } from "../conditions.ts";
import { type Command, programName, type Word } from "./command.ts";
import type { ShellLine } from "./line.ts";
import { clustersFlags, isOption } from "./options.ts";

export interface RunsMatch {
  readonly command: Command;
  /** The words that `runs` names: the program, then each subcommand. */
  readonly named: readonly Word[];
  readonly operands: readonly Word[];
}

/** Git takes any unambiguous start of a long option. `--force` is an option of its own, not a short `--force-with-lease`. */
function abbreviates(given: string, wanted: string): boolean {
  return given.length > 3 && given.startsWith("--") && wanted.startsWith(given) && !wanted.includes("-", given.length);
}

/** Build tools take several goals in any order, as in `make ENV=prod build deploy`. */
const TAKES_GOALS = new Set(["make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake", "ninja"]);

/** `-X POST`, `-XPOST` and `--request=POST` are read into options. An unknown option's value is the next word. */
function hasValue(command: Command, flag: string, value: string): boolean {
  const { words } = command;
  const given = command.given(flag);
  return given.some((option) => option.value === value) ||
    (given.length > 0 && words.some((word, index) => word.value === flag && words[index + 1]?.value === value));
}

function hasArgument(command: Command, wanted: string): boolean {
  const { options, operands } = command.arguments;
  if (!wanted.startsWith("-") || wanted === "-") return operands.some(({ word }) => word.value === wanted);
  if (options.some(({ word, value }) => word.value === wanted && value !== wanted)) return true;
  const gap = wanted.search(/[ =]/);
  if (gap > 0) return hasValue(command, wanted.slice(0, gap), wanted.slice(gap + 1));
  const isGiven = (flag: string): boolean =>
    options.some((option) => option.flag === flag || (command.program === "git" && abbreviates(option.flag, flag)));
  const isCluster = /^-\w{2,}$/.test(wanted) && clustersFlags(command.program);
  return isCluster ? [...wanted.slice(1)].every((letter) => isGiven(`-${letter}`)) : isGiven(wanted);
}

function matchSubcommands(command: Command, subcommands: readonly string[]): RunsMatch | undefined {
  const { operands } = command.arguments;
  const named = [command.words[0]];
  let next = 0;
  for (; named.length <= subcommands.length; next++) {
    const operand = operands[next];
    if (!operand) return undefined;
    const { word, mayBeValue } = operand;
    if (word.value === subcommands[named.length - 1]) named.push(word);
    // `+nightly` selects a toolchain.
    else if (!mayBeValue && !word.value.startsWith("+") && !TAKES_GOALS.has(command.program)) return undefined;
  }
  return { command, named, operands: operands.slice(next).map(({ word }) => word) };
}

/** A word of `runs` that may stand anywhere in the command. The others are its program and subcommands. */
export function isRequiredFlag(word: string): boolean {
  return isOption(word) || word === "--";
}

interface Target {
  readonly program: string;
  readonly subcommands: readonly string[];
  readonly required: readonly string[];
}

/** Every shell line is put to every query, so each query's words are sorted out once. */
const targets = new WeakMap<RunsQuery, Target>();

function targetOf(query: RunsQuery): Target {
  let target = targets.get(query);
  if (!target) {
    const [program, ...rest] = query.words;
    const required = rest.filter(isRequiredFlag);
    const subcommands = rest.filter((word) => !required.includes(word));
    targets.set(query, target = { program: programName(program), subcommands, required });
  }
  return target;
}

/** The commands that satisfy everything in the query but `operand`. Flags written inside `runs` must all be given. */
export function findRuns(line: ShellLine, query: RunsQuery): RunsMatch[] {
  const { program, subcommands, required } = targetOf(query);
  const commands = line.named(program);
  if (commands.length === 0) return [];
  return commands.flatMap((command) => {
    const match = matchSubcommands(command, subcommands);
    const has = (wanted: string): boolean => hasArgument(command, wanted);
    const holds = match && required.every(has) && (query.with.length === 0 || query.with.some(has)) &&
      !query.without.some(has);
    return holds ? [match] : [];
  });
}
