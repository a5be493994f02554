import { matchesWildcard } from "../tools.ts";
import { type Command, programName, type Word } from "./command.ts";
import { clustersFlags, isOption } from "./options.ts";

export interface RunsMatch {
  /** The words that `runs` names: the program, then each subcommand. */
  readonly named: readonly Word[];
  readonly operands: readonly Word[];
}

/** Build tools take several goals in any order, as in `make ENV=prod build deploy`. */
const TAKES_GOALS = new Set(["make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake", "ninja"]);

/** A wildcard may take an option's value for a subcommand, as in `aws --profile prod ec2`, so later words get a try. */
const MOST_TRIES = 4;

/** `-X POST`, `-XPOST` and `--request=POST` are read into options. An unknown option's value is the next word. */
function hasValue(command: Command, flag: string, value: string): boolean {
  const { words } = command;
  const given = command.given(flag);
  return given.some((option) => option.value === value) ||
    (given.length > 0 && words.some((word, index) => word.value === flag && words[index + 1]?.value === value));
}

/** @param wanted A flag, a cluster, a flag with its value, or an operand. */
export function hasArgument(command: Command, wanted: string): boolean {
  const { options, operands } = command.arguments;
  if (!wanted.startsWith("-") || wanted === "-") return operands.some(({ word }) => word.value === wanted);
  if (options.some(({ word, value }) => word.value === wanted && value !== wanted)) return true;
  const gap = wanted.search(/[ =]/);
  if (gap > 0) return hasValue(command, wanted.slice(0, gap), wanted.slice(gap + 1));
  const isCluster = /^-\w{2,}$/.test(wanted) && clustersFlags(command.program);
  return isCluster ? [...wanted.slice(1)].every((letter) => command.has(`-${letter}`)) : command.has(wanted);
}

/** A word of `runs` that may stand anywhere in the command. The others are its program and subcommands. */
export function isRequiredFlag(word: string): boolean {
  return isOption(word) || word === "--";
}

/** A command as `runs` names it. `*` in a word is a wildcard, and flags must all be given. */
export class CommandName {
  readonly words: readonly string[];
  readonly program: string;
  readonly #subcommands: readonly string[];
  readonly #required: readonly string[];

  constructor(text: string) {
    const [program, ...rest] = this.words = text.trim().split(/\s+/);
    this.program = programName(program);
    this.#required = rest.filter(isRequiredFlag);
    this.#subcommands = rest.filter((word) => !isRequiredFlag(word));
  }

  match(command: Command): RunsMatch | undefined {
    if (!matchesWildcard(this.program, command.program)) return undefined;
    const { operands, options } = command.arguments;
    const places = this.#placesOfSubcommands(command, 0, 0);
    if (!places) return undefined;
    const isGiven = (wanted: string): boolean =>
      wanted.includes("*")
        ? options.some(({ flag, value }) => matchesWildcard(wanted, wanted.includes("=") ? `${flag}=${value}` : flag))
        : hasArgument(command, wanted);
    if (!this.#required.every(isGiven)) return undefined;
    return {
      named: [command.words[0], ...places.map((place) => operands[place].word)],
      operands: operands.slice((places.at(-1) ?? -1) + 1).map(({ word }) => word),
    };
  }

  /** Among the operands from `from` on, for the subcommands from `done` on. */
  #placesOfSubcommands(command: Command, done: number, from: number): number[] | undefined {
    const wanted = this.#subcommands[done];
    if (wanted === undefined) return [];
    const { operands } = command.arguments;
    for (let place = from, tries = 0; place < operands.length && tries < MOST_TRIES; place++) {
      const { word, mayBeValue } = operands[place];
      if (matchesWildcard(wanted, word.value)) {
        const rest = this.#placesOfSubcommands(command, done + 1, place + 1);
        if (rest) return [place, ...rest];
        tries++;
      }
      // `+nightly` selects a toolchain.
      if (!mayBeValue && !word.value.startsWith("+") && !TAKES_GOALS.has(command.program)) return undefined;
    }
  }
}
