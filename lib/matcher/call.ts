/**
 * One tool call as conditions see it: its fields, its shell line, and the changes that it is
 * predicted to make.
 */
import { listed, remembered } from "../base/values.ts";
import { NO_FILE, UNKNOWN_FILE } from "./files/change.ts";
import { type ChangedFile, Changes, type RecordedChange } from "./files/changes.ts";
import { changedFiles, type ListedFile } from "./files/listed.ts";
import { Paths, type Place } from "./files/paths.ts";
import { PredictedChanges, type StateBefore } from "./files/predicted.ts";
import { fileInTreeOf } from "./files/work_trees.ts";
import type { Command, Word } from "./shell/command.ts";
import { takesFiles } from "./shell/files.ts";
import { ShellLine } from "./shell/line.ts";
import { makerOf } from "./shell/makers.ts";
import { maskCommitMessages, messageOf } from "./shell/message.ts";
import {
  type CallData,
  type CallField,
  type Input,
  isShellTool,
  LOOKING_TOOLS,
  textsOf,
  writtenPath,
} from "./tools.ts";

const FILE_SYSTEM_ROOT = /^(?:[a-z]:)?\/$/;

export interface CallSetting extends Place {
  readonly wrappers: readonly string[];
  /** A file as the calls that wait before this one will leave it, if they touch it. */
  readonly pendingState?: StateBefore;
  /** A file as it was before the call, for one that is read once it has run. */
  readonly earlierState?: StateBefore;
  /** The host's own tools that change no file. */
  readonly readOnlyTools?: readonly string[];
}

/** Each view of the call is worked out at most once, and only if a rule asks. */
export class Call implements CallData {
  readonly tool: string;
  readonly input: Input;
  readonly directory: string | undefined;
  result: string | undefined;
  readonly paths: Paths;
  /** Whether a command passed, where the host has learnt that apart from the line's own status. */
  readonly statuses: Map<Command, boolean> = new Map();
  readonly #setting: CallSetting;
  #shell: ShellLine | undefined;
  #changes: PredictedChanges | undefined;
  #derived: Map<unknown, unknown> | undefined;
  readonly #texts = new Map<string, string[]>();
  readonly #messages = new Map<Command, string | null | undefined>();
  /** Once the call has run, the disk no longer shows how files were before it. */
  #hasRun: boolean;

  constructor({ tool, input, directory, result }: CallData, setting: CallSetting, hasRun = false) {
    this.tool = tool;
    this.input = input;
    this.directory = directory;
    this.result = result;
    this.paths = new Paths(setting);
    this.#setting = setting;
    this.#hasRun = hasRun;
  }

  get shell(): ShellLine | undefined {
    const { command } = this.input;
    if (!isShellTool(this.tool) || typeof command !== "string") return undefined;
    const isPowerShell = this.tool === "powershell";
    this.#shell ??= new ShellLine(command, this.#setting.wrappers, isPowerShell, this.directory);
    return this.#shell;
  }

  get changes(): PredictedChanges {
    this.#changes ??= new PredictedChanges(this, this.shell, this.paths, this.#stateBefore);
    return this.#changes;
  }

  /** Undefined where the disk shows how the file is before the call. */
  readonly #stateBefore: StateBefore = (real) => {
    if (this.#hasRun) return this.#setting.earlierState?.(real) ?? UNKNOWN_FILE;
    return this.#setting.pendingState?.(real);
  };

  /** The texts that a pattern is tried on: none if the field is missing, and several for a path. */
  texts(field: CallField, root?: string, skipsCommitMessage = false): string[] {
    const key = `${field} ${skipsCommitMessage} ${root}`;
    return remembered(this.#texts, key, () => this.#findTexts(field, root, skipsCommitMessage));
  }

  #spellingsOf(written: string, root: string): string[] {
    const { paths } = this;
    const twin = fileInTreeOf(root, paths.real(paths.fromTool(written)), paths);
    const name = twin && paths.within(paths.real(root), twin);
    return [...paths.toolSpellings(written, root), ...listed(name)];
  }

  #findTexts(field: CallField, root: string | undefined, skipsCommitMessage: boolean): string[] {
    if (field === "path") {
      const path = writtenPath(this);
      return path === undefined ? [] : this.#spellingsOf(path, this.paths.root(root));
    }
    const texts = textsOf(this, field);
    const masksMessage = skipsCommitMessage && field === "command" && texts[0]?.includes("commit");
    return masksMessage && this.shell ? [maskCommitMessages(this.shell)] : texts;
  }

  /** An operand that leads to the root or the home is also `/` or `~`, as in `cd ~ && rm -r *`. */
  operandSpellings({ program, around }: Command, operands: readonly Word[]): string[] {
    const spellings = [...new Set(operands.map(({ value }) => value))];
    if (!takesFiles(program)) return spellings;
    const { paths } = this;
    const targets = spellings.filter(Boolean).flatMap((operand) => {
      // All that is in a folder counts as the folder.
      const target = operand.replace(/(^|\/)\*\/?$/, "$1.");
      return around.directories.map((from) => paths.fold(paths.fromShell(target, from)));
    });
    if (targets.some((path) => FILE_SYSTEM_ROOT.test(path))) spellings.push("/");
    if (targets.includes(paths.fold(paths.home))) spellings.push("~");
    return spellings;
  }

  messageOf(command: Command): string | null | undefined {
    const { directories: [directory], order } = command.around;
    const readFile = (word: string): string | undefined => {
      const real = this.paths.real(this.paths.fromShell(word, directory));
      return this.changes.stateOf(real, order).text;
    };
    return remembered(this.#messages, command, () => messageOf(command, readFile));
  }

  /** Reads the files now, for the rules that will ask once the call has run. */
  readFiles(): void {
    for (const file of this.changes.files) {
      if (!file.isSwept) this.changes.contentOf(file);
    }
    for (const command of this.shell?.commands ?? []) this.messageOf(command);
  }

  /**
   * The call's changes, once snapshots have shown them. So a `sed -i` that matched nothing is no
   * write. Its words still speak for what it read, for a text that it spelled out, for what git
   * did, and for the places that the snapshots do not cover.
   */
  withObserved(files: readonly ChangedFile[], covers: (path: string) => boolean): Changes {
    const seen = new Set(files.map(({ real }) => real));
    const kept = this.changes.files.flatMap((file) => {
      if (file.word.text !== undefined && !seen.has(file.real)) return file;
      const isByGit = file.command !== undefined && makerOf(file.command) === "git";
      if (!file.writes || isByGit || !covers(file.real)) return file;
      return file.reads ? { ...file, writes: false, removes: false } : [];
    });
    return new Changes(this.paths, [...files, ...kept], this.changes);
  }

  /**
   * Works something out once for this call. A `WeakMap` would keep each call in memory until a full
   * collection.
   */
  derived<Value>(derive: (call: Call) => Value): Value {
    this.#derived ??= new Map();
    return remembered(this.#derived, derive, () => derive(this)) as Value;
  }

  /** Its changes by its words, and by the paths that a session has stored. */
  withRecorded(changed: readonly RecordedChange[]): Changes {
    const files = changedFiles(changed.map(({ path, kind }) => ({
      path,
      before: kind === "created" ? NO_FILE : { exists: true, text: undefined },
      after: kind === "removed" ? NO_FILE : { exists: true, text: undefined },
      isOpaque: true,
    })));
    return new Changes(this.paths, [...this.changes.files, ...files], this.changes);
  }

  /** Other changes than its own, such as those that its commit would take. */
  withListed(files: readonly ListedFile[]): Changes {
    return new Changes(this.paths, changedFiles(files));
  }

  /** A shell script as a call of its own, which starts in this folder. */
  ofScript(command: string, cwd: string): Call {
    return new Call({ tool: "bash", input: { command } }, { ...this.#setting, cwd });
  }

  /** Whether it may change a file, as far as its words tell. */
  get mayChangeFiles(): boolean {
    const { shell, tool } = this;
    if (!shell) {
      return !LOOKING_TOOLS.includes(tool) && !this.#setting.readOnlyTools?.includes(tool);
    }
    if (shell.fault !== undefined) return true;
    if (shell.commands.some((command) => makerOf(command) !== "reader")) return true;
    return this.changes.files.some(({ writes }) => writes);
  }

  finish(result: string | undefined): void {
    this.result = result;
    this.#hasRun = true;
  }
}
