/** Finds when a condition held in a session, from each call's record or else its words. */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { Failure } from "../base/failure.ts";
import { distinctBy, remembered } from "../base/values.ts";
import type { Call } from "../matcher/call.ts";
import type { Glob } from "../matcher/files/glob.ts";
import { inTreeOf, workTreeOf, workTreeOfCommand } from "../matcher/files/work_trees.ts";
import { READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";
import type { Condition, Context, Item, Match, PastCondition, Truth } from "./condition.ts";
import { evaluate, matchesOf } from "./evaluate.ts";
import { changesOf, orderOf } from "./items.ts";
import type { Scope } from "./key.ts";
import type { Binder } from "./names.ts";
import { hasRun, type HistoryMatch, type Past } from "./past.ts";
import { hasRole, wantedTestsIn } from "./tree.ts";

/** A moment is an entry's index times this, plus a command's order in it. */
export const ENTRY_SPAN = 2 ** 24;
/** Each command of a line looks back over the others, which is quadratic. */
const MOST_COMMANDS = 2000;

export interface TimedMatch extends HistoryMatch {
  readonly moment: number;
}

/** What has been learnt of the settled entries before `next`. */
interface Digest {
  next: number;
  readonly revision: number;
  /** The latest few of each kind: by path with `sameFile`, by their names' values, or under "". */
  readonly latest: Map<string, TimedMatch[]>;
}

/** The call at hand, or where there is none, as at a run's end, the last one. */
export function latestCall({ call, past }: Context): Call | undefined {
  return call ?? past.entries.findLast(({ tool }) => tool)?.versions()[0];
}

export function treeOf({ command, file }: Item, context: Context): string | undefined {
  if (!file) return command && workTreeOfCommand(command, context.call!.paths);
  const { root, isProjects } = workTreeOf(posix.dirname(file.real), changesOf(context).paths);
  return isProjects ? root : undefined;
}

/**
 * Whether a change lies in a work tree that has no bearing on this moment: one that has since been
 * removed, or one beside that of the command at hand. The session's own tree always counts.
 */
function isElsewhere({ path, tree }: HistoryMatch, context: Context): boolean {
  const paths = path && tree ? latestCall(context)?.paths : undefined;
  // In a replay, the disk is not as it was.
  if (!paths?.disk?.read || tree === paths.project) return false;
  if (!paths.disk.kind(tree!)) return true;
  const here = context.file ? undefined : treeOf(context, context);
  return Boolean(here) && inTreeOf(here!, tree!, paths) !== undefined;
}

/** `src/**` does not name an ignored `src/gen`, and `**` names no place outside the project. */
function namesPlace({ source }: Glob, ignored: string | undefined): boolean {
  if (ignored === undefined) return !source.startsWith("**");
  return source.split(/[/{},]/).includes(posix.basename(ignored));
}

/** Whether the file is ignored or outside the project, in a place that no glob names. */
function isAside(
  { file }: Item,
  tree: string | undefined,
  condition: Condition,
  context: Context,
): true | undefined {
  if (!file?.writes) return undefined;
  const changes = changesOf(context);
  const ignored = changes.paths.place.ignoredPartOf?.(file.real);
  if (ignored === undefined && tree !== undefined) return undefined;
  const globs = wantedTestsIn(condition).flatMap((test) => test.globs ?? []);
  const naming = globs.filter((glob) => namesPlace(glob, ignored));
  return changes.matches(naming, file, false) ? undefined : true;
}

const kindOf = ({ path, tree, isUnsure, isAside }: HistoryMatch): string =>
  `${path === undefined} ${tree} ${isUnsure} ${isAside}`;
const latestFirst = (a: TimedMatch, b: TimedMatch): number => b.moment - a.moment;

/** The matches of a wider condition that a narrower one has too, or can no longer rule out. */
function narrowed<Each extends HistoryMatch>(
  wide: Each[],
  narrow: () => readonly HistoryMatch[],
): Each[] {
  const own = wide.length > 0 ? narrow() : [];
  return wide.filter(({ order }) => own.some((each) => each.isUnsure || each.order === order));
}

function timed(matches: readonly HistoryMatch[], index: number): TimedMatch[] {
  return matches.map((each) => ({
    ...each,
    moment: index * ENTRY_SPAN + (each.order ?? ENTRY_SPAN - 1),
  }));
}

interface RecallOptions {
  /** How many matches are of interest. */
  readonly wanted?: number;
  /** For a condition with a `<name>`: the latest match is then kept for each value. */
  readonly binder?: Binder;
  /** A condition that holds wherever this one does, and whose matches the session records. */
  readonly wider?: Recall;
}

export class Recall implements PastCondition {
  readonly condition: Condition;
  readonly #source: unknown;
  readonly #wanted: number;
  readonly #isByFile: boolean;
  readonly #isOnReads: boolean;
  readonly #binder: Binder | undefined;
  readonly #wider: Recall | undefined;
  readonly #digests = new WeakMap<Past, Digest>();
  /** For `trustsHiddenStatus`. */
  readonly #lenientDigests = new WeakMap<Past, Digest>();
  #id: string | undefined;

  /** @param source What the condition was compiled from, in that scope. */
  constructor(
    condition: Condition,
    source: unknown,
    scope: Scope,
    { wanted, binder, wider }: RecallOptions = {},
  ) {
    this.#binder = binder?.names.length ? binder : undefined;
    this.#wider = wider;
    this.condition = condition;
    this.#source = [source, scope.root, scope.isNegated, scope.skipsCommitMessage, wanted];
    this.#wanted = wanted ?? 1;
    this.#isByFile = hasRole(condition, "same file");
    this.#isOnReads = hasRole(condition, "reads");
  }

  get id(): string {
    if (this.#id === undefined) {
      const hash = createHash("sha256").update(JSON.stringify(this.#source));
      this.#id = hash.digest("base64url").slice(0, 10);
    }
    return this.#id;
  }

  /** The latest few matches in each work tree, latest first, among the entries before `end`. */
  latest(context: Context, end: number): TimedMatch[] {
    const settled = Math.min(context.past.settled, end);
    const digest = this.#digestOf(context, settled);
    const recent = end > context.index ? [] : timed(this.#onThisLine(context), context.index);
    for (let index = settled; index < end; index++) recent.push(...this.#inEntry(context, index));
    const keys = this.#binder
      ? [...digest.latest.keys()]
      : [...new Set(["", context.file?.real ?? ""])];
    const older = keys.flatMap((key) => digest.latest.get(key) ?? []);
    return [...recent.filter((each) => this.#isAbout(each, context)), ...older]
      .filter((each) => this.#isOnReads || !isElsewhere(each, context))
      .sort(latestFirst);
  }

  /** The matches in the call at hand, or in `context.changes`, wherever on the line they are. */
  inThisCall(context: Context, isForEachFile = false): TimedMatch[] {
    const truth = context.call && this.#judge({ ...context, earlier: {} });
    const found = truth?.holds ? this.#historyMatchesOf(truth.matches, context, isForEachFile) : [];
    return timed(found.filter((each) => this.#isAbout(each, context)), context.index);
  }

  matchesIn(context: Context, index: number): HistoryMatch[] {
    const entry = context.past.entries[index];
    const { status, tool } = entry;
    const isFailedFileTool = status === "failed" &&
      (WRITING_TOOLS.includes(tool) || READING_TOOLS.includes(tool));
    if (status === "blocked" || status === "dropped") return [];
    if (isFailedFileTool && !hasRole(this.condition, "failure")) return [];
    if (status === "said" && !hasRole(this.condition, "message of the user")) return [];
    let isUnsure = false;
    for (const call of status === "said" ? [undefined] : entry.versions()) {
      const then = {
        ...context,
        call,
        changes: call && entry.changesOf(call),
        index,
        earlier: { entry },
      };
      const truth = this.#judge(then);
      if (truth.holds) return this.#historyMatchesOf(truth.matches, then);
      isUnsure ||= truth.holds === undefined && hasRun(entry);
    }
    return isUnsure ? [{ isUnsure }] : [];
  }

  #keyOf({ path, values }: HistoryMatch): string {
    if (values) return JSON.stringify(values);
    return this.#isByFile ? path ?? "" : "";
  }

  #isAbout({ path }: HistoryMatch, { file }: Context): boolean {
    return !this.#isByFile || !path || path === file?.real;
  }

  #inEntry(context: Context, index: number): TimedMatch[] {
    if (this.#wider) {
      return narrowed(this.#wider.#inEntry(context, index), () => this.matchesIn(context, index));
    }
    const isLenient = context.trustsHiddenStatus && hasRole(this.condition, "status");
    const recorded = isLenient ? undefined : context.past.entries[index].record?.met[this.id];
    return timed(recorded ?? this.matchesIn(context, index), index);
  }

  #digestOf(context: Context, settled: number): Digest {
    const digests = context.trustsHiddenStatus ? this.#lenientDigests : this.#digests;
    const known = digests.get(context.past);
    const { revision } = context.past;
    if (known && (known.next > settled || known.revision !== revision)) {
      digests.delete(context.past);
    }
    const digest = remembered(
      digests,
      context.past,
      () => ({ next: 0, revision, latest: new Map() }),
    );
    for (; digest.next < settled; digest.next++) {
      for (const match of this.#inEntry(context, digest.next)) this.#addTo(digest, match);
    }
    return digest;
  }

  #addTo({ latest }: Digest, match: TimedMatch): void {
    const key = this.#keyOf(match);
    const all = [match, ...latest.get(key) ?? []].sort(latestFirst);
    const surplus = all.filter((other) => kindOf(other) === kindOf(match))[this.#wanted];
    latest.set(key, all.filter((other) => other !== surplus));
  }

  #onThisLine(context: Context): HistoryMatch[] {
    return this.#wider
      ? narrowed(this.#wider.#onThisLine(context), () => this.#furtherLeft(context))
      : this.#furtherLeft(context);
  }

  #furtherLeft(context: Context): HistoryMatch[] {
    const { command, file, call } = context;
    if (!call?.shell || !orderOf({ command, file })) return [];
    if (call.shell.commands.length > MOST_COMMANDS) {
      throw new Failure("its line has too many commands to look back over");
    }
    const byWords = { ...context, changes: undefined };
    const matches = matchesOf(this.#judge({ ...byWords, earlier: { from: { command, file } } }));
    return this.#historyMatchesOf(matches, byWords).filter(({ order }) => order !== undefined);
  }

  /** One for each command, or with `sameFile` for each of its files. A file stands for its command. */
  #historyMatchesOf(
    matches: readonly Match[],
    context: Context,
    isForEachFile = false,
  ): HistoryMatch[] {
    const ofFiles = new Set(matches.filter(({ file }) => file).map(orderOf));
    const placed = matches.filter((match) =>
      match.file || (match.command && !ofFiles.has(orderOf(match)))
    );
    const found = placed.map((match): HistoryMatch => {
      const tree = treeOf(match, context);
      const place = { order: orderOf(match), path: match.file?.real, tree };
      const values = this.#binder?.valuesOf(match, context);
      return {
        ...place,
        isAside: isAside(match, tree, this.condition, context),
        ...values && { values },
      };
    });
    // The call as a whole has met the condition.
    if (found.length === 0) return [{}];
    const identityOf = (match: HistoryMatch): string =>
      `${match.order} ${kindOf(match)} ${this.#keyOf(match)} ${isForEachFile && match.path}`;
    return distinctBy(found, identityOf);
  }

  #judge(context: Context): Truth {
    const afresh = { command: undefined, file: undefined, assume: undefined };
    return evaluate(this.condition, { ...context, ...afresh, collects: true });
  }
}
