import { TOO_SLOW } from "../regex/guard.ts";
import type { Pattern } from "../regex/pattern.ts";
import { ENDING_REACH } from "../regex/stream_plan.ts";

/** Offsets are into everything appended so far. */
export interface Sighting {
  readonly start: number;
  readonly end: number;
  /** Where the match became certain, which for a greedy tail is before its end. */
  readonly certainAt: number;
  /** False while more text could still move the start or the end. */
  readonly settled: boolean;
}

export interface WatcherTuning {
  /** Finding the frontier costs more than searching a few characters twice, so shorter windows are left whole. */
  readonly trimAbove: number;
  /** Longer windows are searched only when a match could have ended, and as often as the credit allows. */
  readonly longAbove: number;
  /** Characters of searching that each new character pays for. This is what keeps the total linear. */
  readonly creditPerChar: number;
}

const TUNING: WatcherTuning = { trimAbove: 48, longAbove: 512, creditPerChar: 32 };
const GROWTH_BETWEEN_TRIMS = 1.25;
/** Scans that each beat the guard's limit can still add up to a hang. One pause of the machine is never enough. */
const DEBT_MS = { limit: 250, mostPerScan: 150, repaidPerChar: 0.03 };

function search(regex: RegExp, text: string, from: number): RegExpExecArray | null {
  regex.lastIndex = from;
  return regex.exec(text);
}

/** Finds one pattern's first non-empty match in a growing text, keeping only the text that could still matter. */
export class Watcher {
  readonly #pattern: Pattern;
  readonly #tuning: WatcherTuning;
  #window = "";
  #windowStart = 0;
  /** No match starts before this index of the window. What lies before it is context for lookbehinds. */
  #searchFrom = 0;
  #tail = "";
  #mayHaveEnded = false;
  #credit = 0;
  #debt = 0;
  #nextTrimAt = 0;
  #usesPlan = true;
  #inPlan = false;

  constructor(pattern: Pattern, tuning: WatcherTuning = TUNING) {
    this.#pattern = pattern;
    this.#tuning = tuning;
  }

  get windowStart(): number {
    return this.#windowStart;
  }

  get windowLength(): number {
    return this.#window.length;
  }

  get isQuick(): boolean {
    return this.#window.length <= this.#pattern.quickLength;
  }

  /** How far from the end a match may yet start. */
  get undecidedLength(): number {
    return this.#window.length - this.#searchFrom;
  }

  /** Goes on from a later part of the text, which begins at offset `start`. No match starts before its index `from`. */
  skipTo(window: string, start: number, from: number): void {
    this.#earn(start + window.length - this.#windowStart - this.#window.length);
    this.#window = window;
    this.#windowStart = start;
    this.#dropBefore(from);
    this.#tail = "";
  }

  /** Returns whether a scan is worth its cost now. A long window is not read here, as that would copy it. */
  append(text: string): boolean {
    const { longAbove } = this.#tuning;
    const before = this.#window;
    this.#window += text;
    this.#earn(text.length);
    const { length } = this.#window;
    if (length <= longAbove) return this.#mayHaveEnded = true;
    if (!this.#mayHaveEnded) {
      const recent = (this.#tail || before.slice(-ENDING_REACH)) + text;
      this.#mayHaveEnded = !this.#usesPlan || (this.#pattern.plan.ending?.test(recent) ?? true);
      this.#tail = recent.slice(-ENDING_REACH);
    }
    return (this.#mayHaveEnded && this.#credit >= length) || length >= this.#nextTrimAt;
  }

  /** State changes only at the very end, so a scan that the guard stops can be run again. */
  scan(final: boolean): Sighting | undefined {
    const window = this.#window;
    const started = performance.now();
    this.#inPlan = false;
    const match = this.#mayHaveEnded ? this.#pattern.findNonEmpty(window, this.#searchFrom) : null;
    const searched = performance.now();
    this.#inPlan = true;
    const wantsFrontier = !final && (match || window.length - this.#searchFrom > this.#tuning.trimAbove);
    const frontier = wantsFrontier ? this.#frontier() : this.#searchFrom;
    const sighting = match ? this.#judge(match, final || match.index < frontier) : undefined;

    if (!sighting && !final) this.#charge(searched - started, performance.now() - searched);
    if (!sighting && frontier > this.#searchFrom) this.#dropBefore(frontier);
    if (window.length > this.#tuning.longAbove) this.#credit = Math.max(0, this.#credit - window.length);
    this.#nextTrimAt = this.#window.length * GROWTH_BETWEEN_TRIMS;
    this.#mayHaveEnded = match !== null;
    this.#tail = "";
    return sighting;
  }

  /** After a failed scan: if a derived regex was at fault and not the pattern, goes on without them. */
  recover(): boolean {
    if (!this.#inPlan || !this.#usesPlan) return false;
    this.#usesPlan = false;
    this.#debt = 0;
    return true;
  }

  #earn(characters: number): void {
    this.#credit += characters * this.#tuning.creditPerChar;
    this.#debt = Math.max(0, this.#debt - characters * DEBT_MS.repaidPerChar);
  }

  #charge(patternMs: number, planMs: number): void {
    this.#debt += Math.min(patternMs + planMs, DEBT_MS.mostPerScan);
    this.#inPlan = planMs > patternMs;
    if (this.#debt > DEBT_MS.limit) throw TOO_SLOW;
  }

  #frontier(): number {
    const frontier = this.#usesPlan ? this.#pattern.plan.frontier : undefined;
    return frontier ? search(frontier, this.#window, this.#searchFrom)?.index ?? this.#window.length : this.#searchFrom;
  }

  #judge(match: RegExpExecArray, settled: boolean): Sighting | undefined {
    const certain = this.#usesPlan ? this.#pattern.plan.certain : undefined;
    const proof = certain && search(certain, this.#window, match.index);
    if (!settled && !proof) return undefined;
    // The first match may yet be undone, while a later one is already certain.
    const quoted = !settled && proof && proof.index > match.index ? proof : match;
    const start = this.#windowStart + quoted.index;
    const end = start + quoted[0].length;
    const provenAt = proof ? this.#windowStart + proof.index + proof[0].length : end;
    return { start, end, certainAt: Math.min(end, provenAt), settled };
  }

  #dropBefore(frontier: number): void {
    const cut = Math.max(0, frontier - this.#pattern.context);
    this.#window = this.#window.slice(cut);
    this.#windowStart += cut;
    this.#searchFrom = frontier - cut;
  }
}
