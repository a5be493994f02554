import { OPENING_CONTEXT, OPENING_REACH } from "../regex/opening.ts";
import type { MatchFilter, Pattern } from "../regex/pattern.ts";
import { OpeningFilter } from "./opening_filter.ts";
import { TextView, type ViewKind } from "./view.ts";
import type { Watch } from "./watched.ts";
import { Watcher } from "./watcher.ts";

export interface WatchedPattern extends Watch {
  readonly pattern: Pattern;
  readonly counts: MatchFilter | undefined;
  readonly scanner: ViewScanner;
  state: "asleep" | "awake" | "ended";
  /** Made when the watch first wakes. */
  watcher?: Watcher;
}

/** The watches on one view of a text. Each sleeps, at no cost, until its pattern's opening appears. */
export class ViewScanner {
  readonly view: TextView;
  readonly #watches: WatchedPattern[] = [];
  #ended = 0;
  #awake: WatchedPattern[] = [];
  #filter: OpeningFilter | undefined;
  /** The end of the text: where an opening may have begun, and what a lookbehind there would see. */
  #recent = "";
  #recentStart = 0;

  constructor(kind: ViewKind) {
    this.view = new TextView(kind);
  }

  get isWatched(): boolean {
    return this.#ended < this.#watches.length;
  }

  /** No match starts before this offset of the view. */
  get windowStart(): number {
    return this.#awake.reduce(
      (offset, { state, watcher }) => state === "awake" ? Math.min(offset, watcher!.windowStart) : offset,
      this.#recentStart,
    );
  }

  /** All watches are added before any text. */
  watch(pattern: Pattern, counts?: MatchFilter): WatchedPattern {
    const stop = (): void => {
      if (watch.state !== "ended") this.#ended++;
      watch.state = "ended";
    };
    const watch: WatchedPattern = { pattern, counts, scanner: this, state: "asleep", watcher: undefined, stop };
    this.#watches.push(watch);
    return watch;
  }

  /** Adds to `due` the watches that should now scan. */
  push(text: string, final: boolean, due: WatchedPattern[]): void {
    const shown = this.isWatched ? this.view.push(text, final) : "";
    if (shown === "" && !final) return;
    if (this.#awake.length > 0) this.#awake = this.#awake.filter((watch) => this.#staysAwake(watch));
    // Even with no more text, the end can settle a match that a sleeping pattern has open.
    this.#wakeFor(shown);
    for (const watch of this.#awake) if (watch.watcher!.append(shown) || final) due.push(watch);
  }

  #staysAwake(watch: WatchedPattern): boolean {
    const isCovered = watch.pattern.opening && !watch.hit && watch.watcher!.undecidedLength <= OPENING_REACH;
    if (watch.state === "awake" && isCovered) watch.state = "asleep";
    return watch.state === "awake";
  }

  #wakeFor(shown: string): void {
    const from = Math.max(0, this.#recent.length - OPENING_REACH);
    if (!this.#filter) {
      this.#filter = OpeningFilter.of(this.#watches.map(({ pattern }) => pattern));
      for (const index of this.#filter.unfiltered) this.#wake(this.#watches[index], from);
    }
    const text = this.#recent + shown;
    for (const index of this.#filter.opened(text, from)) this.#wake(this.#watches[index], from);
    const cut = Math.max(0, text.length - OPENING_REACH - OPENING_CONTEXT);
    this.#recent = text.slice(cut);
    this.#recentStart += cut;
  }

  #wake(watch: WatchedPattern, from: number): void {
    if (watch.state !== "asleep") return;
    watch.state = "awake";
    (watch.watcher ??= new Watcher(watch.pattern, watch.counts)).skipTo(this.#recent, this.#recentStart, from);
    this.#awake.push(watch);
  }
}
