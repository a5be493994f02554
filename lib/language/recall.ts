/** Finds when a condition held in a session. Each entry of the history is judged once. */
import { posix } from "node:path";
import { Failure } from "../base/failure.ts";
import { workTreeOf, workTreeOfCommand } from "../matcher/files/work_trees.ts";
import { READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";
import type { Condition, Context, Item, Match, Past, PastEntry } from "./condition.ts";
import { evaluate } from "./evaluate.ts";
import { orderOf } from "./items.ts";
import { testsIn } from "./tree.ts";

/** A moment is an entry's index times this, plus a command's order in it. */
export const ENTRY_SPAN = 2 ** 24;
/** Each command of a line looks back over the others, which is quadratic. */
const MOST_COMMANDS = 2000;

export interface Sighting {
  readonly moment: number;
  readonly text: string;
  /** With `sameFile`, the file that it holds for. */
  readonly file: string;
  /** Whether a file met the condition, or else a command. */
  readonly isOfFile: boolean;
  /** The root of its work tree. Undefined stands for any. */
  readonly tree: string | undefined;
}

/** What has been learnt of the settled entries before `next`. */
interface Memory {
  next: number;
  /** By file, where "" stands for any: the latest few in each work tree. */
  readonly sightings: Map<string, Sighting[]>;
  /** For the entries that may still change. */
  readonly unsettled: WeakMap<PastEntry, { status: string; found: Sighting[] }>;
}

export function treeOf({ command, file }: Item, { call }: Context): string | undefined {
  if (!file) return command && workTreeOfCommand(command, call!.paths);
  const { root, isProjects } = workTreeOf(posix.dirname(file.real), call!.paths);
  return isProjects ? root : undefined;
}

function sightingsOf(matches: readonly Match[], at: Context, fallback: string): Sighting[] {
  const ofSameFile = matches.filter(({ by }) => by?.name === "sameFile");
  const placed = matches.filter((match) => orderOf(match) !== undefined);
  const text = matches.find((match) => match.text)?.text ?? fallback;
  const items: (Item & { text: string })[] = [ofSameFile, placed].find(({ length }) => length > 0) ?? [{ text }];
  const found = items.map((item) => ({
    moment: at.index * ENTRY_SPAN + Math.min(orderOf(item) ?? Infinity, ENTRY_SPAN - 1),
    text: item.text || text,
    file: ofSameFile.length > 0 ? item.file!.real : "",
    isOfFile: item.file !== undefined,
    tree: treeOf(item, at),
  }));
  const distinct = (each: Sighting): string => `${each.moment} ${each.file} ${each.tree}`;
  // `runs` and `writes` in one object are one sighting, which is the file's.
  const ofFiles = new Set(found.filter(({ isOfFile }) => isOfFile).map(({ moment }) => moment));
  const kept = found.filter(({ isOfFile, moment }) => isOfFile || !ofFiles.has(moment));
  return [...new Map(kept.reverse().map((each) => [distinct(each), each])).values()];
}

const latestFirst = (a: Sighting, b: Sighting): number => b.moment - a.moment;

export class Recall {
  readonly #condition: Condition;
  readonly #wanted: number;
  readonly #seesPrompts: boolean;
  readonly #seesFailures: boolean;
  readonly #memories = [new WeakMap<Past, Memory>(), new WeakMap<Past, Memory>()];

  /** @param wanted How many sightings are of interest. */
  constructor(condition: Condition, wanted: number) {
    this.#condition = condition;
    this.#wanted = wanted;
    const tests = testsIn(condition);
    this.#seesPrompts = tests.some(({ name }) => name === "prompt");
    this.#seesFailures = tests.some(({ name, text }) => name === "passed" && text === "failed");
  }

  /** The latest few sightings in each work tree, latest first, among the entries before `end`. */
  latest(at: Context, end: number): Sighting[] {
    const { past } = at;
    const file = at.file?.real ?? "";
    const settled = Math.min(past.settled, end);
    const memories = this.#memories[at.trustsHiddenStatus ? 1 : 0];
    if (!memories.has(past) || memories.get(past)!.next > settled) {
      memories.set(past, { next: 0, sightings: new Map(), unsettled: new WeakMap() });
    }
    const memory = memories.get(past)!;
    for (; memory.next < settled; memory.next++) this.#keep(memory, this.#inEntry(at, memory.next));

    const recent = end > at.index ? [] : this.#onThisLine(at);
    for (let index = settled; index < end; index++) recent.push(...this.#unsettled(memory, at, index));
    return [...recent, ...memory.sightings.get("") ?? [], ...file && memory.sightings.get(file) || []]
      .filter((each) => !each.file || each.file === file).sort(latestFirst);
  }

  #keep({ sightings }: Memory, found: readonly Sighting[]): void {
    for (const each of found) {
      const all = [each, ...sightings.get(each.file) ?? []].sort(latestFirst);
      const oldest = all.filter(({ tree, isOfFile }) => tree === each.tree && isOfFile === each.isOfFile)[this.#wanted];
      sightings.set(each.file, all.filter((other) => other !== oldest));
    }
  }

  #unsettled({ unsettled }: Memory, at: Context, index: number): Sighting[] {
    const entry = at.past.entries[index];
    if (unsettled.get(entry)?.status !== entry.status) {
      unsettled.set(entry, { status: entry.status, found: this.#inEntry(at, index) });
    }
    return unsettled.get(entry)!.found;
  }

  #inEntry(at: Context, index: number): Sighting[] {
    const entry = at.past.entries[index];
    const { status, tool } = entry;
    const isFailedFileTool = status === "failed" && (WRITING_TOOLS.includes(tool) || READING_TOOLS.includes(tool));
    if (status === "blocked" || status === "dropped" || (isFailedFileTool && !this.#seesFailures)) return [];
    for (const call of status !== "said" ? entry.versions() : this.#seesPrompts ? [undefined] : []) {
      const then = { ...at, call, index, earlier: { entry } };
      const truth = this.#judge(then);
      if (truth.holds) return sightingsOf(truth.matches, then, tool);
    }
    return [];
  }

  #onThisLine(at: Context): Sighting[] {
    const { command, file, call } = at;
    if (!call?.shell || !orderOf({ command, file })) return [];
    if (call.shell.commands.length > MOST_COMMANDS) {
      throw new Failure("its line has too many commands to look back over");
    }
    const truth = this.#judge({ ...at, earlier: { from: { command, file } } });
    return truth.holds && truth.matches.some((match) => orderOf(match) !== undefined)
      ? sightingsOf(truth.matches, at, "")
      : [];
  }

  #judge(at: Context): ReturnType<typeof evaluate> {
    return evaluate(this.#condition, { ...at, command: undefined, file: undefined, assume: undefined, collects: true });
  }
}
