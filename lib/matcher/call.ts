import { type Discard, discardsOf } from "../language/keys/work/discards.ts";
import { type CallField, type FieldSource, textsOf, writtenPath } from "./fields.ts";
import { Change, edited, editsOf, type FileState, NO_FILE, UNKNOWN_FILE, written } from "./files/change.ts";
import { type Glob, globMatcher, type GlobSubject } from "./files/glob.ts";
import { Paths, type Place } from "./files/paths.ts";
import { touchedBy, type TouchedFile } from "./files/touched.ts";
import { filesBelow, type Listing } from "./files/wildcards.ts";
import type { Command, Word } from "./shell/command.ts";
import { filesUsed, type FileUse, filtered, takesFiles } from "./shell/files.ts";
import { ShellLine } from "./shell/line.ts";
import { maskCommitMessages, messageOf } from "./shell/message.ts";
import { type Input, isShellTool, READING_TOOLS, WRITING_TOOLS } from "./tools.ts";

export interface CallData {
  readonly tool: string;
  readonly input: Input;
  /** Undefined before the call has run, and where a recording did not keep it. */
  readonly result?: string;
}

export interface CallSetting extends Place {
  readonly wrappers: readonly string[];
  /** A file as the calls that wait before this one will leave it, if they touch it. */
  pendingState?(real: string): FileState | undefined;
}

/** One tool call as conditions see it. Each view of it is worked out at most once, and only if a rule asks. */
export class Call implements FieldSource {
  readonly tool: string;
  readonly input: Input;
  result: string | undefined;
  readonly paths: Paths;
  readonly #setting: CallSetting;
  #shell: ShellLine | undefined;
  #files: TouchedFile[] | undefined;
  #discards: Map<Command, Discard[]> | undefined;
  #texts: Map<string, string[]> | undefined;
  #matchers: Map<Glob, ReturnType<typeof globMatcher>> | undefined;
  #changes: Map<TouchedFile, Change> | undefined;
  #messages: Map<Command, string | null | undefined> | undefined;
  #insides: Map<TouchedFile, Listing> | undefined;
  #byPath: Map<string, TouchedFile[]> | undefined;
  /** Once the call has run, the disk no longer shows how files were before it. */
  #hasRun: boolean;

  constructor({ tool, input, result }: CallData, setting: CallSetting, hasRun = false) {
    this.tool = tool;
    this.input = input;
    this.result = result;
    this.paths = new Paths(setting);
    this.#setting = setting;
    this.#hasRun = hasRun;
  }

  get shell(): ShellLine | undefined {
    const { command } = this.input;
    if (!isShellTool(this.tool) || typeof command !== "string") return undefined;
    return this.#shell ??= new ShellLine(command, this.#setting.wrappers, this.tool === "powershell");
  }

  /** In the order in which they are touched. */
  get files(): readonly TouchedFile[] {
    return this.#files ??= touchedBy(this.shell ? filesUsed(this.shell) : this.#toolUses(), this.paths);
  }

  /** What one of its commands would throw away. */
  discardsOf(command: Command): readonly Discard[] {
    if (!this.#discards) {
      this.#discards = new Map();
      for (const each of discardsOf(this.shell!, this.files, this.paths)) {
        if (!this.#discards.has(each.command)) this.#discards.set(each.command, []);
        this.#discards.get(each.command)!.push(each);
      }
    }
    return this.#discards.get(command) ?? [];
  }

  /** The texts that a pattern is tried on: none when the call lacks the field, and several for a path. */
  texts(field: CallField, root?: string, skipsCommitMessage = false): string[] {
    if (field === "result") return textsOf(this, field, root);
    const key = `${field} ${skipsCommitMessage} ${root}`;
    this.#texts ??= new Map();
    if (!this.#texts.has(key)) {
      const texts = textsOf(this, field, root);
      const line = skipsCommitMessage && field === "command" && texts[0]?.includes("commit") ? this.shell : undefined;
      this.#texts.set(key, line ? [maskCommitMessages(line)] : texts);
    }
    return this.#texts.get(key)!;
  }

  matches(globs: readonly Glob[], file: GlobSubject, isCertain: boolean): boolean {
    const matchers = this.#matchers ??= new Map();
    return globs.some((glob) => {
      if (!matchers.has(glob)) matchers.set(glob, globMatcher(glob, this.paths));
      return matchers.get(glob)!(file, isCertain);
    });
  }

  filesInside(folder: TouchedFile): Listing {
    const { disk, place } = this.paths;
    if (disk?.kind(folder.path) !== "folder") return { paths: [], isWhole: true };
    this.#insides ??= new Map();
    if (!this.#insides.has(folder)) this.#insides.set(folder, filesBelow(disk, folder.path, place.isBuildOutput));
    return this.#insides.get(folder)!;
  }

  /** A file operand that leads to the root or the home is also spelled `/` or `~`, as in `cd ~ && rm -r *`. */
  operandSpellings({ program, around }: Command, operands: readonly Word[]): string[] {
    const values = [...new Set(operands.map(({ value }) => value))];
    if (!takesFiles(program)) return values;
    const { paths } = this;
    const targets = values.filter(Boolean).flatMap((value) =>
      around.directories.map((from) => paths.fold(paths.fromShell(value.replace(/(^|\/)\*\/?$/, "$1."), from)))
    );
    const isRoot = targets.some((path) => /^(?:[a-z]:)?\/$/.test(path));
    return [...values, ...isRoot ? ["/"] : [], ...targets.includes(paths.fold(paths.home)) ? ["~"] : []];
  }

  messageOf(command: Command): string | null | undefined {
    const { directories: [directory], order } = command.around;
    const readFile = (word: string): string | undefined =>
      this.stateOf(this.paths.real(this.paths.fromShell(word, directory)), order).text;
    this.#messages ??= new Map();
    if (!this.#messages.has(command)) this.#messages.set(command, messageOf(command, readFile));
    return this.#messages.get(command);
  }

  /** A file as the commands before `order` leave it. */
  stateOf(real: string, order = Infinity): FileState {
    const writes = this.writesTo(real).filter((file) => file.order < order);
    // From the first on, since each builds on the one before.
    for (const file of writes.slice(0, -1)) this.changeOf(file);
    return writes.length > 0 ? this.changeOf(writes.at(-1)!).after : this.#stateAtStart(real);
  }

  writesTo(real: string): readonly TouchedFile[] {
    if (!this.#byPath) {
      this.#byPath = new Map();
      for (const file of this.files.filter(({ writes }) => writes)) {
        if (!this.#byPath.has(file.real)) this.#byPath.set(file.real, []);
        this.#byPath.get(file.real)!.push(file);
      }
    }
    return this.#byPath.get(real) ?? [];
  }

  changeOf(file: TouchedFile): Change {
    this.#changes ??= new Map();
    if (!this.#changes.has(file)) this.#changes.set(file, this.#change(file, this.stateOf(file.real, file.order)));
    return this.#changes.get(file)!;
  }

  /** Looks at the files now, for the rules that will ask once the call has run. */
  snapshot(onlyWrites: boolean): void {
    for (const file of this.files) {
      if (!file.isSwept && !(onlyWrites && (!file.writes || file.removes))) this.changeOf(file);
    }
    for (const command of !onlyWrites && this.shell?.commands || []) this.messageOf(command);
  }

  finish(result: string | undefined): void {
    this.result = result;
    this.#hasRun = true;
  }

  /** Whether it knows something of the past that could not be worked out again. */
  get holdsChanges(): boolean {
    return [...this.#changes?.keys() ?? []].some(({ writes }) => writes) ||
      [...this.#messages?.values() ?? []].some(Boolean);
  }

  forgetTexts(): void {
    for (const change of this.#changes?.values() ?? []) change.forgetTexts();
    this.#texts = this.#matchers = this.result = undefined;
  }

  #stateAtStart(real: string): FileState {
    if (this.#hasRun) return UNKNOWN_FILE;
    const pending = this.#setting.pendingState?.(real);
    const { disk } = this.paths;
    if (pending || !disk?.read) return pending ?? UNKNOWN_FILE;
    const kind = disk.kind(real);
    return kind === undefined ? NO_FILE : { exists: true, text: kind === "folder" ? "" : disk.read(real) };
  }

  #change(file: TouchedFile, before: FileState): Change {
    if (!file.writes || file.removes) return new Change(before, file.removes ? NO_FILE : before);
    return this.tool === "edit" ? edited(before, editsOf(this.input)) : written(before, file.word);
  }

  #toolUses(): FileUse[] {
    const { tool, input: { content, glob } } = this;
    const access = WRITING_TOOLS.includes(tool) ? "writes" : READING_TOOLS.includes(tool) ? "reads" : undefined;
    const given = writtenPath(this);
    if (!access || given === undefined) return [];
    const value = this.paths.fromTool(given);
    const named = { value, isLiteral: true, text: typeof content === "string" ? content : undefined };
    const words = [named, ...tool === "grep" && typeof glob === "string" ? filtered(value, glob) : []];
    return words.map((word) => ({ access, word, directory: "", command: undefined, order: 0 }));
  }
}
