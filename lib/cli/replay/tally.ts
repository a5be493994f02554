import type { Action, Event, Firing, Verdict } from "../../lifecycle/events.ts";
import type { Rule } from "../../lifecycle/rule.ts";
import { oneLine } from "../output/text.ts";

export interface Sample {
  readonly file: string;
  readonly line: number;
  /** `notify` where a spent budget held the rule's own action back. */
  readonly action: Action;
  readonly match: string;
  /** The call, or the words around the match. */
  readonly context: string;
}

export interface Score {
  readonly rule: Rule;
  readonly samples: Sample[];
  hits: number;
  undetermined: number;
}

const CONTEXT_CHARS = 30;

function contextOf({ match }: Firing, event: Event): string {
  if ("tool" in event) {
    const subject = event.input.command ?? event.input.path;
    return oneLine(`${event.tool}: ${typeof subject === "string" ? subject : JSON.stringify(event.input)}`);
  }
  const text = "delta" in event ? event.delta : "text" in event ? event.text : "";
  const at = match ? text.indexOf(match) : -1;
  if (at < 0) return oneLine(match);
  const [start, end] = [Math.max(0, at - CONTEXT_CHARS), at + match.length + CONTEXT_CHARS];
  const excerpt = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return oneLine(`${start > 0 ? "…" : ""}${excerpt}${end < text.length ? "…" : ""}`, 140);
}

/** What the rules did, over any number of recordings. */
export class Tally {
  readonly #scores: ReadonlyMap<string, Score>;
  readonly #events = new Map<Event["type"], number>();
  readonly #mostSamples: number;

  constructor(rules: readonly Rule[], mostSamples: number) {
    this.#scores = new Map(rules.map((rule) => [rule.name, { rule, samples: [], hits: 0, undetermined: 0 }]));
    this.#mostSamples = mostSamples;
  }

  /** In the rules' order. */
  get scores(): Score[] {
    return [...this.#scores.values()];
  }

  seen(type: Event["type"]): number {
    return this.#events.get(type) ?? 0;
  }

  /** How often the rule's hook came up. A reply counts once, however many deltas it has. */
  occasionsFor({ hook }: Rule): number {
    return this.seen(hook === "message_update" ? "message_end" : hook);
  }

  add(event: Event, { firings, outcomes }: Verdict, file: string, line: number): void {
    this.#events.set(event.type, this.seen(event.type) + 1);
    for (const { rule, result } of outcomes) if (result === "undetermined") this.#scores.get(rule)!.undetermined++;
    for (const firing of firings) {
      const score = this.#scores.get(firing.rule)!;
      if (score.hits++ >= this.#mostSamples) continue;
      // A copy, since a slice would keep its whole reply or result in memory.
      const { action, match, context } = structuredClone({ ...firing, context: contextOf(firing, event) });
      score.samples.push({ file, line, action, match, context });
    }
  }
}
