import type { MatchFilter, Pattern } from "../regex/pattern.ts";
import { type Span, TextView, type ViewKind } from "./view.ts";

/** A whole reply, read through the same views as a streaming one. */
export class FinishedText {
  readonly text: string;
  readonly #views = new Map<ViewKind, { view: TextView; shown: string }>();

  constructor(text: string) {
    this.text = text;
  }

  /** The first `most` non-empty matches. */
  find(pattern: Pattern, kind: ViewKind, most: number, counts?: MatchFilter): Span[] {
    if (this.text === "") return [];
    const { view, shown } = this.through(kind);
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
