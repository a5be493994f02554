/** One step of `needs`, and whether the order of calls shows it done. */
import { listed, omit, remembered, stringsIn } from "../../../base/values.ts";
import { namesIn, type Values } from "../../../matcher/files/glob_names.ts";
import { expandBraces, expandWildcards, hasWildcard } from "../../../matcher/files/wildcards.ts";
import { type Command, isAmongPassed } from "../../../matcher/shell/command.ts";
import type { Condition, Context, PastCondition } from "../../condition.ts";
import type { Scope } from "../../key.ts";
import { filledIn, withValues } from "../../names.ts";
import type { Extent, StepCommand } from "../../passes.ts";
import { objectsIn, type RawCondition } from "../../raw.ts";
import { latestCall, Recall, type TimedMatch } from "../../recall.ts";
import { all, hasRole, isAbout } from "../../tree.ts";
import { mayBeOneTree } from "../earlier.ts";
import { shownPath } from "../paths.ts";
import type { AfterFiles, AfterGlobs } from "./after_files.ts";
import { type Attempt, attemptInHistory, attemptOnLine } from "./attempts.ts";
import { callOf, commandsMeeting, extentOf, idleWordIn, reallyRuns } from "./check.ts";
import { instructionFor } from "./wording.ts";

/** An item of `needs` or `after`. */
export type Entry = string | RawCondition;

export const BEFORE_THE_SESSION = -1;

/** What calls for the steps: a change that met `after`, or with no `after`, the event itself. */
export type Cause = Pick<TimedMatch, "moment" | "tree" | "path" | "isUnsure" | "values">;

/** One moment at which the steps are checked. */
export interface Occasion {
  readonly context: Context;
  /** The moment from which changes count. At a run's end, that is the start of its request. */
  readonly start: number;
  /** The same context, with the files that the commit at hand would take as its changes. */
  readonly commit: Context | undefined;
}

const WAYS = new WeakMap<PastCondition, Way>();

/** One way to do a step. */
export class Way {
  /** With any text for each name. A session records this one, and each value narrows it. */
  readonly recall: Recall;
  readonly text: string;
  /** Names the step in every session. */
  readonly id: string;
  /** It is only about files that are written, so a commit's files can meet it. */
  readonly isWrite: boolean;
  /** For a command that must pass: the globs on whose content it is judged, if `after` has any. */
  readonly globs: AfterGlobs | undefined;
  readonly #raw: RawCondition;
  readonly #scope: Scope;
  readonly #names: readonly string[];
  readonly #conditions = new Map<string, Condition>();
  readonly #narrowed = new Map<string, Recall>();
  readonly #mustPass: boolean;
  /** A command has to come after the change. A file may be read or written before it. */
  readonly #mustFollow: boolean;

  constructor(written: Entry, bound: readonly string[], globs: AfterGlobs, scope: Scope) {
    // `python -m pytest` and `uv run pytest` run the tests as well as `pytest` does.
    this.#raw = typeof written === "string" ? { runs: written, runners: true } : written;
    this.#scope = scope;
    this.#names = stringsIn(written).flatMap(namesIn).filter((name) => bound.includes(name));
    this.id = JSON.stringify(this.#raw);

    const wide = withValues(this.#raw, this.#names, {}, scope.fields);
    const plain = scope.compile(wide, scope);
    const isCommand = isAbout(plain, "command");
    const isOnFiles = isAbout(plain, "file");
    this.text = plain.text;
    this.#mustPass = isCommand && (!hasRole(plain, "status") || wide.passed === true);
    this.#mustFollow = isCommand || !(isOnFiles || hasRole(plain, "message of the user"));
    this.isWrite = !this.#mustFollow && isOnFiles && !hasRole(plain, "reads");
    const isOneCommand = this.#mustPass && !isOnFiles && objectsIn(wide).length === 1;
    this.globs = isOneCommand && globs.triggers.length > 0 ? globs : undefined;

    const source = this.#mustPass ? { ...wide, passed: true } : wide;
    const parts = this.#mustPass
      ? [scope.compile(source, scope), reallyRuns(wide, scope.path)]
      : [plain];
    this.recall = new Recall(all(parts), ["needs", source], scope);
    WAYS.set(this.recall, this);
  }

  /** Undefined when that cannot be told. */
  isDone({ moment, tree, values = {} }: Cause, occasion: Occasion): boolean | undefined {
    const { context, start, commit } = occasion;
    const recall = this.#recallFor(values);
    const matches = recall.latest(context, context.past.entries.length);
    if (!this.#mustFollow) matches.push(...recall.inThisCall(context));
    if (this.isWrite && commit) matches.push(...recall.inThisCall(commit));

    const inTime = matches.filter((match) =>
      this.#mustFollow
        ? match.moment >= moment && mayBeOneTree(match.tree, tree)
        : !this.isWrite || match.moment >= start
    );
    if (inTime.some(({ isUnsure }) => !isUnsure) || this.#isWaived(values, context)) return true;
    return inTime.length > 0 ? undefined : false;
  }

  describe(values: Values, context: Context): string {
    const filled = JSON.parse(this.id, (_, value) => {
      return typeof value === "string" ? filledIn(value, values) : value;
    });
    const file = context.file && shownPath(context, context.file.path, this.#scope.root);
    return instructionFor(this.#mustPass ? { ...filled, passed: true } : filled, file);
  }

  /** The commands of the context's call that really run the step, for any value. */
  runsIn(context: Context): Command[] {
    const commands = commandsMeeting(this.#conditionFor({}), context);
    return commands.filter((command) => !idleWordIn(command, this.#raw));
  }

  /** Those further left on the line that must have passed for the command at hand to run. */
  passesAhead(values: Values, context: Context): Command[] {
    return this.#furtherLeft(values, context).filter((command) =>
      isAmongPassed(context.command?.around.passed, command) && !idleWordIn(command, this.#raw)
    );
  }

  /** Undefined for a command that meets the step only for other values. */
  extentOf(
    stored: StepCommand,
    values: Values,
    files: AfterFiles,
    context: Context,
  ): Extent | undefined {
    const call = callOf(stored, latestCall(context)!, files);
    const [meeting] = commandsMeeting(this.#conditionFor(values), { ...context, call });
    const command = meeting ?? (this.#names.length === 0 ? call.shell!.commands[1] : undefined);
    const step = withValues(this.#raw, this.#names, values, this.#scope.fields);
    return command && extentOf(command, step);
  }

  /** What the model may have taken for the step: its latest run, or else a command like it. */
  lastAttempt(values: Values, context: Context): Attempt | undefined {
    if (!this.#mustPass) return undefined;
    const ahead = this.#furtherLeft(values, context).at(-1);
    if (ahead) return attemptOnLine(ahead, this.#raw, context);
    const step = withValues(this.#raw, this.#names, values, this.#scope.fields);
    return attemptInHistory(this.#conditionFor(values), step, this.recall.id, context);
  }

  #furtherLeft(values: Values, context: Context): Command[] {
    const { command, file } = context;
    if (!command || context.index < context.past.entries.length) return [];
    const onThisLine = { ...context, earlier: { from: { command, file } } };
    return commandsMeeting(this.#conditionFor(values), onThisLine);
  }

  #keyOf(values: Values): string {
    return JSON.stringify(this.#names.map((name) => values[name]));
  }

  #recallFor(values: Values): Recall {
    if (this.#names.length === 0) return this.recall;
    const narrow = (): Recall =>
      new Recall(this.#conditionFor(values), undefined, this.#scope, { wider: this.recall });
    return remembered(this.#narrowed, this.#keyOf(values), narrow);
  }

  /** Without the exit status, which the recorded condition has. */
  #conditionFor(values: Values): Condition {
    return remembered(this.#conditions, this.#keyOf(values), () => {
      const step = withValues(this.#raw, this.#names, values, this.#scope.fields);
      return this.#scope.compile(omit(step, ["passed"]), this.#scope);
    });
  }

  /** A package with no guide of its own has none to read. */
  #isWaived(values: Values, context: Context): boolean {
    const objects = objectsIn(this.#raw).filter((raw) => !raw.all && !raw.any);
    const globs = objects.map(({ reads }) => listed(reads as string));
    const isNamed = (glob: string): boolean =>
      namesIn(glob).some((name) => this.#names.includes(name));
    const onlyReads = !this.#mustFollow && globs.every((each) => each.length > 0);
    if (!onlyReads || !globs.flat().some(isNamed)) return false;

    const paths = latestCall(context)?.paths;
    const disk = paths?.disk;
    if (!disk) return false;
    const exists = (glob: string): boolean => {
      const path = paths.fromShell(filledIn(glob, values), paths.root(this.#scope.root));
      if (disk.kind(path) !== undefined) return true;
      return hasWildcard(glob) && expandWildcards(disk, path).paths.length > 0;
    };
    return !globs.flat().flatMap(expandBraces).some(exists);
  }
}

/**
 * Each alternative of `any` has its own timing: a file may be written before the change, and a
 * command has to follow it.
 */
function waysIn(entry: Entry): Entry[] {
  const isChoice = typeof entry !== "string" && entry.any && Object.keys(entry).length === 1;
  return isChoice ? entry.any!.flatMap(waysIn) : [entry];
}

/** The ways to do one step. Any of them will do. */
export type Step = readonly Way[];

/** @param bound The names that the rule's globs bind. */
export function stepOf(
  written: Entry,
  bound: readonly string[],
  globs: AfterGlobs,
  scope: Scope,
): Step {
  return waysIn(written).map((each) => new Way(each, bound, globs, scope));
}

/** The ways behind these conditions that are commands which must pass on some content. */
export function checksAmong(conditions: readonly PastCondition[]): Way[] {
  return conditions.flatMap((condition) => WAYS.get(condition) ?? []).filter(({ globs }) => globs);
}
