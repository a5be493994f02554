import { RepetitionWatcher } from "./repetition.ts";
import { type Span, TextView, type ViewKind } from "./view.ts";
import type { Sought } from "./watched.ts";

/** A whole reply, read through the same views as a streaming one. */
export class FinishedText {
  readonly text: string;
  readonly #views = new Map<ViewKind, { view: TextView; shown: string }>();

  constructor(text: string) {
    this.text = text;
  }

  /** The first `most` non-empty matches. */
  find(sought: Sought, most: number): Span[] {
    if (this.text === "") return [];
    if (!sought.pattern) return [new RepetitionWatcher(sought.repeats).push(this.text, true) ?? []].flat();
    const { pattern, counts } = sought;
    const { view, shown } = this.through(sought.view);
    const spans: Span[] = [];
    const find = pattern.nonEmptyFinder(shown, counts);
    for (let from = 0; spans.length < most;) {
      const match = find(from);
      if (!match) break;
      from = match.index + match[0].length;
      spans.push(view.replySpan(match.index, from));
    }
    return spans;
  }

  through(kind: ViewKind): { view: TextView; shown: string } {
    let entry = this.#views.get(kind);
    if (!entry) {
      const view = new TextView(kind);
      this.#views.set(kind, entry = { view, shown: view.push(this.text, true) });
    }
    return entry;
  }
}
