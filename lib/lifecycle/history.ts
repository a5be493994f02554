/** The user's messages and the model's calls, in order. A call is parsed only when a rule asks. */
import { attempt, Failure } from "../base/failure.ts";
import { NONE } from "../base/values.ts";
import type { Context, PastCondition } from "../language/condition.ts";
import type { CallRecord, HistoryMatch, Past, PastEntry } from "../language/past.ts";
import type { Call } from "../matcher/call.ts";
import type { Changes } from "../matcher/files/changes.ts";
import { type Input, isSameInput } from "../matcher/tools.ts";
import type { Answers } from "./driver.ts";

/** Older calls give up their parses and their results. */
const RECENT = 256;

export interface PastCall {
  readonly id?: string;
  readonly tool: string;
  /** As it runs. */
  readonly input: Input;
  /** As the model wrote it, if a rewrite changed it. */
  readonly original?: Input;
  readonly directory?: string;
  readonly inputId?: string;
  /** Parses one version, once the call has run. A long session shares one such function. */
  read(call: PastCall, input: Input): Call;
}

export class HistoryEntry implements PastEntry {
  status: PastEntry["status"];
  readonly reply: number;
  text: string | undefined;
  isStatusUnknown: boolean | undefined;
  resultId: string | undefined;
  shown: PastEntry["shown"];
  record: CallRecord | undefined;
  call: PastCall | undefined;
  /** The versions that were judged before the call ran. They know how its files were then. */
  parsed: readonly Call[] | undefined;
  /** The facts that were fetched to judge it. */
  answers: Answers | undefined;
  wasAsked = false;
  /** The names of the rules that have fired on the call. */
  fired: readonly string[] = NONE;
  /** What the snapshots around the call show that it changed. */
  observed: Changes | undefined;

  constructor(status: PastEntry["status"], reply: number, call?: PastCall) {
    this.status = status;
    this.reply = reply;
    this.call = call;
  }

  get tool(): string {
    return this.call?.tool ?? "";
  }

  get input(): Input {
    return this.call?.original ?? this.call?.input ?? {};
  }

  get inputId(): string | undefined {
    return this.call?.inputId;
  }

  versions(): readonly Call[] {
    if (this.parsed) return this.parsed;
    const call = this.call!;
    const inputs = call.original ? [call.input, call.original] : [call.input];
    return inputs.map((input) => call.read(call, input));
  }

  /** Drops what can be worked out again, or is needed only while the call is recent. */
  freeMemory(keepsResult: boolean): void {
    this.parsed = undefined;
    this.observed = undefined;
    this.answers = undefined;
    this.fired = NONE;
    if (!keepsResult) this.text = undefined;
  }

  changesOf(version: Call): Changes {
    if (this.observed && version === this.parsed?.[0]) return this.observed;
    return this.record?.changed ? version.withRecorded(this.record.changed) : version.changes;
  }
}

export class History implements Past {
  readonly entries: HistoryEntry[] = [];
  requestStart = 0;
  prompts: (string | undefined)[] = [];
  pending: readonly HistoryEntry[] = [];
  reply = 0;
  revision = 0;
  /** Keeping results costs a host nothing, as it holds them anyway. A later rule may read them. */
  keepsResults = false;
  #settled = 0;

  get settled(): number {
    const { entries } = this;
    while (this.#settled < entries.length && entries[this.#settled].status !== "pending") {
      this.#settled++;
    }
    return this.#settled;
  }

  /** @param joinsRequest The model is still at work on the message before. */
  say(text: string | undefined, joinsRequest: boolean): void {
    if (!joinsRequest) {
      this.endReply();
      this.requestStart = this.entries.length;
    }
    this.prompts = joinsRequest ? [...this.prompts, text] : [text];
    this.#add("said").text = text;
  }

  begin(call: PastCall, isBlocked: boolean): HistoryEntry {
    const entry = this.#add(isBlocked ? "blocked" : "pending", call);
    // A host that never reports results must not make each call dearer than the last.
    if (this.pending.length === RECENT) this.settle(this.pending[0], "dropped");
    if (!isBlocked) this.pending = [...this.pending, entry];
    return entry;
  }

  /** Pairs a result with its call: by the id, or else by the tool and the input. */
  finish(call: PastCall, result: string | undefined, isError: boolean): HistoryEntry {
    const isSame = ({ call: other }: HistoryEntry): boolean =>
      other!.tool === call.tool && isSameInput(other!.input, call.input);
    const begun = call.id === undefined ? this.pending.find(isSame) : this.pendingCall(call.id);
    const entry = begun ?? this.#add("pending", call);
    if (!isSame(entry)) {
      entry.call = call;
      entry.parsed = undefined;
    }
    this.settle(entry, isError ? "failed" : "passed");
    entry.text = result;
    return entry;
  }

  pendingCall(id: string | undefined): HistoryEntry | undefined {
    return this.pending.findLast(({ call }) => call!.id === id);
  }

  /** Takes back a call that has not run, so that it can be judged afresh. */
  withdraw(entry: HistoryEntry): void {
    this.settle(entry, "dropped");
    if (entry === this.entries.at(-1)) this.entries.pop();
  }

  /** Calls that have no result by the next reply never ran. */
  endReply(): void {
    this.reply++;
    for (const entry of this.pending) this.settle(entry, entry.wasAsked ? "blocked" : "dropped");
  }

  settle(entry: HistoryEntry, status: PastEntry["status"]): void {
    entry.status = status;
    if (this.pending.length > 0) this.pending = this.pending.filter((each) => each !== entry);
  }

  #add(status: PastEntry["status"], call?: PastCall): HistoryEntry {
    const entry = new HistoryEntry(status, this.reply, call);
    this.entries.push(entry);
    const old = this.entries.at(-RECENT - 1);
    if (old?.call && old.status !== "pending") old.freeMemory(this.keepsResults);
    return entry;
  }
}

/** Puts the conditions to a call that has just ended, while its files' old texts are known. */
export function recordOf(
  conditions: readonly PastCondition[],
  context: Context,
  index: number,
): CallRecord {
  const met: Record<string, HistoryMatch[]> = {};
  for (const each of conditions) {
    // A pattern that runs too long is left for its rule to report.
    const matches = met[each.id] ?? attempt(() => each.matchesIn(context, index));
    if (!(matches instanceof Failure)) met[each.id] = matches;
  }
  return { status: context.past.entries[index].status as CallRecord["status"], met };
}
