import { isReplyPattern, type Matchable, type ReplyField, type ReplyPattern } from "../conditions.ts";
import type { Failure } from "../failure.ts";
import { FieldScanner, type TextHit, type Watch } from "./field_scanner.ts";

/**
 * Scans come this far apart, wherever deltas begin and end, so that no report can depend on the chunking.
 * The grace runs meanwhile, so of the 64 characters that a report may take, 16 are left for lookahead and the delta.
 */
const BATCH = 48;
/** After a hit, how long an earlier rule has to complete: `cannot` may yet become `cannot claim`. */
const GRACE = 32;

export type Report<Rule> =
  | { readonly rule: Rule; readonly hit: TextHit; readonly failure?: undefined }
  | { readonly rule: Rule; readonly hit?: undefined; readonly failure: Failure };

interface Part {
  readonly condition: ReplyPattern;
  readonly watch: Watch;
}

interface Entry<Rule> {
  readonly rule: Rule;
  readonly parts: readonly Part[];
  /** Set once the rule holds. `at` counts the characters of both fields. */
  ready?: { readonly hit: TextHit; readonly at: number };
}

const NOTHING: readonly never[] = [];

/** Applies the reply patterns of rules to a streaming reply. Each rule is reported at most once. */
export class ReplyScanner<Rule extends Matchable> {
  readonly #fields: Partial<Record<ReplyField, FieldScanner>> = {};
  #entries: Entry<Rule>[];
  #lastField: ReplyField = "text";
  /** Of both fields together. */
  #length = 0;
  #nextScanAt = BATCH;
  #isWaiting = false;
  #hasHadNews = false;

  /** @param rules In order of precedence. Conditions that are not reply patterns are the caller's to judge. */
  constructor(rules: readonly Rule[]) {
    const partOf = (condition: ReplyPattern): Part => {
      const field = this.#fields[condition.field] ??= new FieldScanner();
      return { condition, watch: field.watch(condition.pattern, condition.view) };
    };
    this.#entries = rules.map((rule) => ({ rule, parts: rule.conditions.filter(isReplyPattern).map(partOf) }));
  }

  /** The rules whose patterns have neither been reported nor failed. */
  get remaining(): Rule[] {
    return this.#entries.map(({ rule }) => rule);
  }

  /** Whether the deltas so far add up to this finished text, as far as any rule cares. */
  hasSeen(field: ReplyField, text: string): boolean {
    return (this.#fields[field]?.length ?? text.length) === text.length;
  }

  push(delta: string, field: ReplyField): readonly Report<Rule>[] {
    if (delta === "") return NOTHING;
    if (field === this.#lastField && this.#length + delta.length < this.#nextScanAt) {
      this.#fields[field]?.append(delta);
      this.#length += delta.length;
      return NOTHING;
    }
    const reports = field === this.#lastField ? [] : [...this.#scan(false)];
    this.#lastField = field;
    for (let at = 0; at < delta.length;) {
      const piece = delta.slice(at, at + this.#nextScanAt - this.#length);
      this.#fields[field]?.append(piece);
      this.#length += piece.length;
      at += piece.length;
      if (this.#length === this.#nextScanAt) reports.push(...this.#scan(false));
    }
    return reports;
  }

  end(): readonly Report<Rule>[] {
    return this.#scan(true);
  }

  #scan(final: boolean): readonly Report<Rule>[] {
    const { thinking, text } = this.#fields;
    this.#nextScanAt = this.#length + BATCH;
    const hasNews = [thinking?.scan(final), text?.scan(final)].includes(true);
    this.#hasHadNews ||= hasNews;
    if (!hasNews && !this.#isWaiting && !(final && this.#hasHadNews)) return NOTHING;

    const reports: Report<Rule>[] = [];
    this.#retire((entry) => {
      const failure = entry.parts.find(({ watch }) => watch.failure)?.watch.failure;
      if (failure) reports.push({ rule: entry.rule, failure });
      else this.#judge(entry, final);
      return failure !== undefined;
    });
    for (let deadline; (deadline = this.#dueDeadline(final)) !== undefined;) {
      this.#retire(({ rule, ready }) => {
        const isDue = ready !== undefined && ready.at <= deadline!;
        if (isDue) reports.push({ rule, hit: ready.hit });
        return isDue;
      });
    }
    this.#isWaiting = this.#graceEnd < Infinity;
    this.#nextScanAt = Math.min(this.#nextScanAt, this.#graceEnd + 1);
    return reports;
  }

  /** Infinity while no rule is waiting. */
  get #graceEnd(): number {
    return GRACE + this.#entries.reduce((at, { ready }) => Math.min(at, ready?.at ?? Infinity), Infinity);
  }

  #judge(entry: Entry<Rule>, final: boolean): void {
    const found = entry.parts.filter(({ condition, watch }) => watch.hit && !condition.negate);
    if (found.length === 0) return;
    const times = found.map(({ condition, watch }) =>
      watch.hit!.certainAt + this.#length - this.#fields[condition.field]!.length
    );
    if (entry.rule.conditionLogic === "or") {
      const at = Math.min(...times);
      entry.ready = { hit: found[times.indexOf(at)].watch.hit!, at: entry.ready?.at ?? at };
    } else if (entry.parts.every(({ condition, watch }) => condition.negate ? final && !watch.hit : watch.hit)) {
      const at = found.length < entry.parts.length ? this.#length : Math.max(...times);
      entry.ready = { hit: found[0].watch.hit!, at: entry.ready?.at ?? at };
    }
  }

  /** The end of the earliest hit's grace, once that hit need wait no longer. */
  #dueDeadline(final: boolean): number | undefined {
    const deadline = this.#graceEnd;
    if (deadline === Infinity) return undefined;
    const first = this.#entries[0].ready;
    const cannotBeBeaten = first?.hit.settled && first.at <= deadline;
    return final || cannotBeBeaten || this.#length > deadline ? deadline : undefined;
  }

  #retire(isDone: (entry: Entry<Rule>) => boolean): void {
    this.#entries = this.#entries.filter((entry) => {
      if (!isDone(entry)) return true;
      for (const { condition, watch } of entry.parts) this.#fields[condition.field]!.unwatch(watch);
      return false;
    });
  }
}
