import {
  type CallCondition,
  type CallField,
  type CallPattern,
  type FileCondition,
  knownProbe,
  patternProbe,
  type Probe,
  type RunsQuery,
} from "./conditions.ts";
import { globMatcher, isSimple, type TouchedFile } from "./glob.ts";
import { Paths, type Place } from "./paths.ts";
import { rewriteInput } from "./rewrite.ts";
import { maskCommitMessages } from "./shell/commit_message.ts";
import { filesUsed, type FileUse, takesFiles } from "./shell/files.ts";
import { ShellLine } from "./shell/line.ts";
import { findRuns, type RunsMatch } from "./shell/runs.ts";
import { globInputOf, isShellTool, READING_TOOLS, WRITING_TOOLS } from "./tools.ts";

export type Input = Readonly<Record<string, unknown>>;

export interface CallData {
  readonly tool: string;
  readonly input: Input;
  /** Undefined before the call has run, and where a recording did not keep it. */
  readonly result?: string;
}

/** Only simple globs on short paths skip the guard. */
const QUICK_GLOB = { pathLength: 256, files: 64 };
/** Past this many files in one line, the rest are matched without following links. */
const MOST_FILES_RESOLVED = 2000;

const NO_RUNS = { isQuick: true, find: (): RunsMatch[] => [] };
const NO_MATCH = knownProbe(false);

function asText(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  return [typeof value === "string" ? value : JSON.stringify(value)];
}

/** One tool call as conditions see it. Each view of it is worked out at most once, and only if a rule asks. */
export class Call implements CallData {
  readonly tool: string;
  readonly input: Input;
  readonly result: string | undefined;
  readonly paths: Paths;
  readonly #wrappers: readonly string[];
  readonly #texts = new Map<string, string[]>();
  readonly #files = new Map<FileCondition["kind"], TouchedFile[]>();
  #shell: ShellLine | undefined;
  #fileUses: FileUse[] | undefined;

  constructor({ tool, input, result }: CallData, place: Place, wrappers: readonly string[]) {
    this.tool = tool;
    this.input = input;
    this.result = result;
    this.paths = new Paths(place);
    this.#wrappers = wrappers;
  }

  get shell(): ShellLine | undefined {
    const { command } = this.input;
    if (!isShellTool(this.tool) || typeof command !== "string") return undefined;
    return this.#shell ??= new ShellLine(command, this.#wrappers);
  }

  fieldOf({ field }: CallPattern): Exclude<CallField, "main"> {
    return field !== "main" ? field : isShellTool(this.tool) ? "command" : "path";
  }

  /** The texts that a pattern is tried on: none when the call lacks the field, several for a path. */
  texts(condition: CallPattern): string[] {
    const field = this.fieldOf(condition);
    const key = field === "command" && condition.skipCommitMessage ? "command without message" : field;
    if (!this.#texts.has(key)) {
      const texts = this.#read(field);
      const line = key !== field && texts[0]?.includes("commit") ? this.shell : undefined;
      this.#texts.set(key, line ? [maskCommitMessages(line)] : texts);
    }
    return this.#texts.get(key)!;
  }

  files(access: FileCondition["kind"]): TouchedFile[] {
    if (!this.#files.has(access)) this.#files.set(access, this.#touched(access));
    return this.#files.get(access)!;
  }

  runs(query: RunsQuery): { readonly isQuick: boolean; find(): RunsMatch[] } {
    const { shell } = this;
    const matches = shell ? findRuns(shell, query) : [];
    if (matches.length === 0) return NO_RUNS;
    const { operand } = query;
    if (!operand) return { isQuick: true, find: () => matches };
    const probes = matches.map((match) => patternProbe(operand, this.#operandSpellings(match)));
    return {
      isQuick: operand.vetted || (probes.length <= 16 && probes.every(({ isQuick }) => isQuick)),
      find: () => matches.filter((_, index) => probes[index].search() !== false),
    };
  }

  probe(condition: CallCondition): Probe {
    if (condition.kind === "pattern") {
      if (condition.field === "result" && this.result === undefined) return knownProbe(undefined);
      return patternProbe(condition.pattern, this.texts(condition));
    }
    if (condition.kind === "runs") {
      const runs = this.runs(condition.query);
      if (runs === NO_RUNS) return NO_MATCH;
      return { isQuick: runs.isQuick, search: () => runs.find()[0]?.command.text ?? false };
    }
    const files = this.files(condition.kind);
    if (files.length === 0) return NO_MATCH;
    const matchers = condition.globs.map((glob) => globMatcher(glob, this.paths));
    return {
      isQuick: files.length <= QUICK_GLOB.files && files.every(({ path }) => path.length <= QUICK_GLOB.pathLength) &&
        condition.globs.every(isSimple),
      search: () => files.find((file) => matchers.some((matches) => matches(file)))?.spellings[0] ?? false,
    };
  }

  /** The input with what the condition matches replaced, or undefined when that cannot be done safely. */
  rewritten(condition: CallCondition, replacement: string): Input | undefined {
    return rewriteInput(this, condition, replacement);
  }

  get #writtenPath(): string | undefined {
    const { path } = this.input;
    if (typeof path === "string" && path !== "") return path;
    return ["grep", "find", "ls"].includes(this.tool) ? "." : undefined;
  }

  #read(field: Exclude<CallField, "main">): string[] {
    const { tool, input } = this;
    switch (field) {
      case "command":
        return asText(input.command);
      case "path":
        return this.#writtenPath === undefined ? [] : this.paths.toolSpellings(this.#writtenPath);
      case "glob":
        return asText(input[globInputOf(tool)]);
      case "result":
        return asText(this.result);
      case "text": {
        if (tool !== "edit") return asText(tool === "write" ? input.content : tool === "grep" ? input.pattern : input);
        // Older recordings hold a single edit at the top level.
        const edits: (Input | null)[] = [...(Array.isArray(input.edits) ? input.edits : []), input];
        return [edits.flatMap((edit) => asText(edit?.newText)).join("\n")];
      }
      default:
        return asText(
          field.split(".").slice(1).reduce<unknown>(
            (value, key) =>
              value && typeof value === "object" && Object.hasOwn(value, key) ? (value as Input)[key] : undefined,
            input,
          ),
        );
    }
  }

  #touched(access: FileCondition["kind"]): TouchedFile[] {
    const { paths } = this;
    if ((access === "writes" ? WRITING_TOOLS : READING_TOOLS).includes(this.tool) && this.#writtenPath !== undefined) {
      const path = paths.fromTool(this.#writtenPath);
      return [{ path, spellings: paths.spellings(path), isRemoved: false }];
    }
    this.#fileUses ??= this.shell ? filesUsed(this.shell) : [];
    const uses = this.#fileUses.filter((use) => (use.access === "reads") === (access === "reads"));
    return uses.flatMap(({ word, directory, access }, index) => {
      const named = paths.fromShell(word.value, directory);
      const useDisk = index < MOST_FILES_RESOLVED;
      if (word.isGuess && useDisk && !paths.mayHaveParent(named)) return [];
      return [named, ...word.isGlob && useDisk ? paths.expandWildcards(named) : []].map((path) => (
        { path, spellings: useDisk ? paths.spellings(path) : [path], isRemoved: access === "removes" }
      ));
    });
  }

  /** A file operand that leads to the root or the home is also spelled `/` or `~`, as in `cd ~ && rm -r *`. */
  #operandSpellings({ command, operands }: RunsMatch): string[] {
    const values = [...new Set(operands.map(({ value }) => value))];
    if (!takesFiles(command.program)) return values;
    const targets = new Set(
      values.filter(Boolean).map((value) => this.paths.fromShell(value.replace(/(^|\/)\*$/, "$1."), command.directory)),
    );
    return [...values, ...targets.has("/") ? ["/"] : [], ...targets.has(this.paths.home) ? ["~"] : []];
  }
}
