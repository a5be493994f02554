import { attempt, Failure } from "../../base/failure.ts";
import { advance, TEXT_START } from "../../base/position.ts";
import { RepetitionWatcher } from "./repetition.ts";
import type { TextView, ViewKind } from "./view.ts";
import { ViewScanner, type WatchedPattern } from "./view_scanner.ts";
import type { Sought, TextHit, Watch } from "./watched.ts";
import type { StreamMatch } from "./watcher.ts";

/** The reply's text is kept to quote matches, and cut back each time it has grown by this much. */
const PRUNE_EVERY = 4096;

/** Watches one growing text, a reply's words or its reasoning, for many patterns. */
export class FieldScanner {
  readonly #views = new Map<ViewKind, ViewScanner>();
  readonly #repetitions = new Map<Watch, RepetitionWatcher>();
  #unscanned = "";
  #kept = "";
  #keptStart = 0;
  #keptPosition = TEXT_START;
  #nextPruneAt = PRUNE_EVERY;

  get length(): number {
    return this.#keptStart + this.#kept.length + this.#unscanned.length;
  }

  watch(sought: Sought): Watch {
    if (!sought.pattern) {
      const watch: Watch = { stop: () => void this.#repetitions.delete(watch) };
      this.#repetitions.set(watch, new RepetitionWatcher(sought.repeats));
      return watch;
    }
    const { pattern, view, counts } = sought;
    if (!this.#views.has(view)) this.#views.set(view, new ViewScanner(view));
    return this.#views.get(view)!.watch(pattern, counts);
  }

  append(text: string): void {
    this.#unscanned += text;
  }

  /** Returns whether any watch has news. */
  scan(final: boolean): boolean {
    const text = this.#unscanned;
    this.#unscanned = "";
    this.#kept += text;
    const due: WatchedPattern[] = [];
    for (const scanner of this.#views.values()) scanner.push(text, final, due);
    let hasNews = due.length > 0 && this.#search(due, final);
    for (const [watch, watcher] of this.#repetitions) {
      const found = watcher.push(text, final);
      if (!found) continue;
      watch.hit = this.#hit({ ...found, settled: true });
      watch.stop();
      hasNews = true;
    }
    if (this.#kept.length >= this.#nextPruneAt) this.#prune();
    return hasNews;
  }

  #search(due: readonly WatchedPattern[], final: boolean): boolean {
    let hasNews = false;
    for (const watch of due) {
      const result = attempt(() => watch.watcher!.scan(final));
      if (result === undefined) continue;
      hasNews = true;
      if (!(result instanceof Failure)) watch.hit = this.#quote(result, watch.scanner.view);
      else watch.failure = result;
      if (watch.failure || watch.hit?.settled) watch.stop();
    }
    return hasNews;
  }

  #quote(sighting: StreamMatch, view: TextView): TextHit {
    const certainAt = view.replySpan(sighting.start, sighting.certainAt).end;
    return this.#hit({ ...view.replySpan(sighting.start, sighting.end), certainAt, settled: sighting.settled });
  }

  #hit({ start, end, certainAt, settled }: StreamMatch): TextHit {
    return {
      match: this.#kept.slice(start - this.#keptStart, end - this.#keptStart),
      index: start,
      ...advance(this.#keptPosition, this.#kept.slice(0, start - this.#keptStart)),
      certainAt,
      settled,
    };
  }

  #prune(): void {
    let needed = this.#keptStart + this.#kept.length;
    for (const { view, isWatched, windowStart } of this.#views.values()) {
      if (!isWatched) continue;
      needed = Math.min(needed, view.replyOffset(windowStart));
      view.forgetBefore(windowStart);
    }
    for (const { windowStart } of this.#repetitions.values()) needed = Math.min(needed, windowStart);
    const cut = needed - this.#keptStart;
    if (cut > 0) {
      this.#keptPosition = advance(this.#keptPosition, this.#kept.slice(0, cut));
      this.#kept = this.#kept.slice(cut);
      this.#keptStart = needed;
    }
    this.#nextPruneAt = 1.1 * this.#kept.length + PRUNE_EVERY;
  }
}
