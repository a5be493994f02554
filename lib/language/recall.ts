/** Finds when a condition last held in a session. Each entry is judged once, and only if the answer depends on it. */
import { Failure } from "../matcher/failure.ts";
import { READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";
import { type Condition, type Context, type Match, type Past, type PastEntry, RANKS } from "./condition.ts";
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
}

/** What has been learnt of the settled entries from `low` up to `high`. */
interface Memory {
  low: number;
  high: number;
  /** The latest few for each file, and under "" those that hold for any. */
  readonly sightings: Map<string, Sighting[]>;
  /** For the entries that may still change. */
  readonly unsettled: WeakMap<PastEntry, { status: string; found: Sighting[] }>;
}

function sightingsOf(matches: readonly Match[], index: number, fallback: string): Sighting[] {
  const ofFile = matches.filter(({ by }) => by?.name === "sameFile");
  const placed = matches.filter((match) => orderOf(match) !== undefined);
  const text = matches.find((match) => match.text)?.text ?? fallback;
  const found = (ofFile.length > 0 ? ofFile : placed.length > 0 ? placed : [{ text, rank: RANKS.evidence }]).map((
    match: Match,
  ) => ({
    moment: index * ENTRY_SPAN + Math.min(orderOf(match) ?? Infinity, ENTRY_SPAN - 1),
    text: match.text || text,
    file: ofFile.length > 0 ? match.file!.real : "",
  }));
  return [...new Map(found.reverse().map((each) => [`${each.moment} ${each.file}`, each])).values()];
}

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

  /** The latest sightings after the moment `floor`, latest first, among the entries before `end`. */
  latest(at: Context, floor: number, end: number): Sighting[] {
    const { past } = at;
    const file = at.file?.real ?? "";
    const settled = Math.min(past.settled, end);
    const memories = this.#memories[at.trustsHiddenStatus ? 1 : 0];
    if (!memories.has(past)) {
      memories.set(past, { low: settled, high: settled, sightings: new Map(), unsettled: new WeakMap() });
    }
    const memory = memories.get(past)!;

    const recent = end > at.index ? [] : this.#onThisLine(at);
    for (let index = settled; index < end; index++) recent.push(...this.#unsettled(memory, at, index));
    for (; memory.high < settled; memory.high++) this.#keep(memory, this.#inEntry(at, memory.high));
    const found = (): Sighting[] =>
      [...recent, ...memory.sightings.get("") ?? [], ...file && memory.sightings.get(file) || []]
        .filter((each) => each.moment > floor && (!each.file || each.file === file))
        .sort((a, b) => b.moment - a.moment).slice(0, this.#wanted);
    let latest = found();
    while (latest.length < this.#wanted && memory.low > Math.max(0, Math.floor(floor / ENTRY_SPAN))) {
      const older = this.#inEntry(at, memory.low - 1);
      memory.low--;
      this.#keep(memory, older);
      if (older.length > 0) latest = found();
    }
    return latest;
  }

  #keep({ sightings }: Memory, found: readonly Sighting[]): void {
    for (const each of found) {
      const list = [each, ...sightings.get(each.file) ?? []];
      sightings.set(each.file, list.sort((a, b) => b.moment - a.moment).slice(0, this.#wanted));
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
      const truth = this.#judge({ ...at, call, index, earlier: { entry } });
      if (truth.holds) return sightingsOf(truth.matches, index, tool);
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
      ? sightingsOf(truth.matches, at.index, "")
      : [];
  }

  #judge(at: Context): ReturnType<typeof evaluate> {
    return evaluate(this.#condition, { ...at, command: undefined, file: undefined, assume: undefined, collects: true });
  }
}
