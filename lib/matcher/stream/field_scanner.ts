import { advance, type Position, TEXT_START } from "../position.ts";
import { attempt, Failure } from "../failure.ts";
import type { Pattern } from "../regex/pattern.ts";
import { Lane, type Watch } from "./lane.ts";
import type { TextView, ViewKind } from "./view.ts";
import type { Sighting } from "./watcher.ts";

export type { Watch };

/** The reply's text is kept to quote matches, and cut back each time it has grown by this much. */
const PRUNE_EVERY = 4096;

export interface TextHit extends Position {
  readonly match: string;
  readonly index: number;
  readonly certainAt: number;
  readonly settled: boolean;
}

/** Watches one growing text, a reply's words or its reasoning, for many patterns. */
export class FieldScanner {
  readonly #lanes = new Map<ViewKind, Lane>();
  #unscanned = "";
  #kept = "";
  #keptStart = 0;
  #keptPosition = TEXT_START;
  #nextPruneAt = PRUNE_EVERY;

  get length(): number {
    return this.#keptStart + this.#kept.length + this.#unscanned.length;
  }

  watch(pattern: Pattern, kind: ViewKind): Watch {
    if (!this.#lanes.has(kind)) this.#lanes.set(kind, new Lane(kind));
    return this.#lanes.get(kind)!.watch(pattern);
  }

  unwatch(watch: Watch): void {
    watch.lane.unwatch(watch);
  }

  append(text: string): void {
    this.#unscanned += text;
  }

  /** Returns whether any watch has news. */
  scan(final: boolean): boolean {
    const text = this.#unscanned;
    this.#unscanned = "";
    this.#kept += text;
    const due: Watch[] = [];
    for (const lane of this.#lanes.values()) lane.push(text, final, due);
    const hasNews = due.length > 0 && this.#search(due, final);
    if (this.#kept.length >= this.#nextPruneAt) this.#prune();
    return hasNews;
  }

  #search(due: readonly Watch[], final: boolean): boolean {
    let hasNews = false;
    for (const watch of due) {
      const result = attempt(() => watch.watcher!.scan(final));
      if (result === undefined) continue;
      hasNews = true;
      if (!(result instanceof Failure)) watch.hit = this.#quote(result, watch.lane.view);
      else watch.failure = result;
      if (watch.failure || watch.hit?.settled) this.unwatch(watch);
    }
    return hasNews;
  }

  #quote(sighting: Sighting, view: TextView): TextHit {
    const { start, end } = view.replySpan(sighting.start, sighting.end);
    return {
      match: this.#kept.slice(start - this.#keptStart, end - this.#keptStart),
      index: start,
      ...advance(this.#keptPosition, this.#kept.slice(0, start - this.#keptStart)),
      certainAt: view.replySpan(sighting.start, sighting.certainAt).end,
      settled: sighting.settled,
    };
  }

  #prune(): void {
    let needed = this.#keptStart + this.#kept.length;
    for (const { view, isWatched, windowStart } of this.#lanes.values()) {
      if (!isWatched) continue;
      needed = Math.min(needed, view.replyOffset(windowStart));
      view.forgetBefore(windowStart);
    }
    const cut = needed - this.#keptStart;
    if (cut > 0) {
      this.#keptPosition = advance(this.#keptPosition, this.#kept.slice(0, cut));
      this.#kept = this.#kept.slice(cut);
      this.#keptStart = needed;
    }
    this.#nextPruneAt = 2 * this.#kept.length + PRUNE_EVERY;
  }
}
