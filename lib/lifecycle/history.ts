import { isDeepStrictEqual } from "node:util";
import type { Past, PastEntry } from "../language/condition.ts";
import type { Call } from "../matcher/call.ts";
import type { Input } from "../matcher/tools.ts";

/** Older calls give up their parses, which are made again if a rule asks. */
const PARSED = 8;
/** Older calls give up their results, and the texts of the files that they changed. */
const RECENT = 256;

export interface PastCall {
  readonly id?: string;
  readonly tool: string;
  /** As it runs. */
  readonly input: Input;
  /** As the model wrote it, if a rewrite changed it. */
  readonly original?: Input;
  /** Parses one version, once the call has run. */
  read(input: Input): Call;
}

class Entry implements PastEntry {
  status: PastEntry["status"];
  text: string | undefined;
  startedAt: number | undefined;
  endedAt: number | undefined;
  reply = 0;
  wasAsked = false;
  call: PastCall | undefined;
  parsed: readonly Call[] | undefined;

  constructor(status: PastEntry["status"], call?: PastCall) {
    this.status = status;
    this.call = call;
  }

  get tool(): string {
    return this.call?.tool ?? "";
  }

  get input(): Input {
    return this.call?.original ?? this.call?.input ?? {};
  }

  versions(): readonly Call[] {
    const { input, original, read } = this.call!;
    return this.parsed ?? (original ? [input, original] : [input]).map(read);
  }
}

/** The user's messages and the model's calls, in order. Shell lines are parsed only when a rule asks about them. */
export class History implements Past {
  readonly entries: Entry[] = [];
  requestStart = 0;
  prompts: (string | undefined)[] = [];
  pending: readonly Entry[] = [];
  /** Results are large, so old ones stay only for a rule that reads them. */
  keepsResults = false;
  #settled = 0;
  reply = 0;

  get settled(): number {
    while (this.#settled < this.entries.length && this.entries[this.#settled].status !== "pending") this.#settled++;
    return this.#settled;
  }

  /** @param joinsRequest The model is still at work on the message before. */
  say(text: string | undefined, joinsRequest: boolean): void {
    if (!joinsRequest) {
      this.dropPending();
      this.requestStart = this.entries.length;
    }
    this.prompts = joinsRequest ? [...this.prompts, text] : [text];
    this.#add(new Entry("said")).text = text;
  }

  begin(call: PastCall, verdict: "block" | "ask" | "run", at?: number, parsed?: readonly Call[]): void {
    const entry = this.#add(new Entry(verdict === "block" ? "blocked" : "pending", call));
    entry.startedAt = at;
    if (verdict === "block") return;
    entry.wasAsked = verdict === "ask";
    entry.parsed = parsed;
    // A host that never reports results must not make each call dearer than the last.
    if (this.pending.length === RECENT) this.#settle(this.pending[0], "dropped");
    this.pending = [...this.pending, entry];
  }

  /** Returns the call's index. */
  finish(call: PastCall, result: string | undefined, isError: boolean, at?: number): number {
    const isSame = ({ call: begun }: Entry): boolean =>
      begun!.tool === call.tool && isDeepStrictEqual(begun!.input, call.input);
    const entry = this.pending.find(call.id === undefined ? isSame : (each) => each.call!.id === call.id) ??
      this.#add(new Entry("pending", call));
    if (!isSame(entry)) [entry.call, entry.parsed] = [call, undefined];
    this.#settle(entry, isError ? "failed" : "passed");
    entry.text = result;
    entry.endedAt = at;
    for (const version of entry.parsed ?? []) version.finish(result);
    return this.entries.lastIndexOf(entry);
  }

  /** The call at this index, parsed once for all the rules that judge its result. */
  parsedAt(index: number): readonly Call[] {
    const entry = this.entries[index];
    entry.parsed = entry.versions();
    for (const version of entry.parsed) version.finish(entry.text);
    return entry.parsed;
  }

  refuse(id: string | undefined): void {
    const entry = this.pending.findLast(({ call }) => call!.id === id);
    if (entry) this.#settle(entry, "blocked");
  }

  /** Takes back a call that has not run, so that it can be judged afresh. */
  withdraw(id: string | undefined): void {
    const entry = this.pending.findLast(({ call }) => call!.id === id);
    if (entry) this.#settle(entry, "dropped");
    if (entry && entry === this.entries.at(-1)) this.entries.pop();
  }

  /** Calls that have no result by the next reply never ran. */
  dropPending(): void {
    this.reply++;
    for (const entry of this.pending) this.#settle(entry, entry.wasAsked ? "blocked" : "dropped");
  }

  #settle(entry: Entry, status: PastEntry["status"]): void {
    entry.status = status;
    if (this.pending.length > 0) this.pending = this.pending.filter((each) => each !== entry);
  }

  #add(entry: Entry): Entry {
    entry.reply = this.reply;
    const length = this.entries.push(entry);
    const [parsed, old] = [this.entries[length - PARSED - 1], this.entries[length - RECENT - 1]];
    if (parsed?.parsed && parsed.status !== "pending" && !parsed.parsed[0].holdsChanges) parsed.parsed = undefined;
    if (old?.call && old.status !== "pending") {
      if (!this.keepsResults) old.text = undefined;
      if (old.parsed?.[0].holdsChanges) old.parsed.forEach((version) => version.forgetTexts());
      else old.parsed = undefined;
    }
    return entry;
  }
}
