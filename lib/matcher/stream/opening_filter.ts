import type { Pattern } from "../regex/pattern.ts";

/** V8 stops optimising a regex of about 20,000 characters. */
const LONGEST_SOURCE = 8000;
/** Given this much text, V8 compiles a regex straight to machine code, which takes less time than its bytecode. */
const WARM_UP = " ".repeat(1000);

interface Group {
  readonly members: number[];
  readonly regex: RegExp;
}

const NONE: readonly never[] = [];
/** Reply after reply is watched for the same patterns, so their filter is kept under the first of them. */
const filters = new WeakMap<Pattern, OpeningFilter>();

function appears(regex: RegExp, text: string, from: number): boolean {
  regex.lastIndex = from;
  return regex.test(text);
}

/** Looks for the openings of many patterns with a few regexes, since a call costs more than a short search. */
export class OpeningFilter {
  /** The indexes of the patterns that have no opening. */
  readonly unfiltered: number[] = [];
  readonly #patterns: readonly Pattern[];
  readonly #groups: Group[] = [];

  /** @param patterns At least one. */
  static of(patterns: readonly Pattern[]): OpeningFilter {
    const known = filters.get(patterns[0]);
    if (known && known.#isFor(patterns)) return known;
    const filter = new OpeningFilter(patterns);
    filters.set(patterns[0], filter);
    return filter;
  }

  private constructor(patterns: readonly Pattern[]) {
    this.#patterns = patterns;
    const filling = new Map<string, { members: number[]; source: string }>();
    const close = (flags: string): void => {
      const { members, source } = filling.get(flags)!;
      const regex = new RegExp(source, flags);
      appears(regex, WARM_UP, WARM_UP.length);
      this.#groups.push({ members, regex });
      filling.delete(flags);
    };
    for (const [index, { opening }] of patterns.entries()) {
      if (!opening) {
        this.unfiltered.push(index);
        continue;
      }
      const { flags, source } = opening;
      if ((filling.get(flags)?.source.length ?? 0) > LONGEST_SOURCE) close(flags);
      const group = filling.get(flags);
      group?.members.push(index);
      filling.set(flags, { members: group?.members ?? [index], source: group ? `${group.source}|${source}` : source });
    }
    for (const flags of [...filling.keys()]) close(flags);
  }

  /** The indexes of the patterns whose opening appears at or after `from`. */
  opened(text: string, from: number): readonly number[] {
    let found: readonly number[] = NONE;
    for (const { members, regex } of this.#groups) {
      if (!appears(regex, text, from)) continue;
      found = found.concat(members.filter((index) => appears(this.#patterns[index].opening!, text, from)));
    }
    return found;
  }

  #isFor(patterns: readonly Pattern[]): boolean {
    return patterns.length === this.#patterns.length && patterns.every((each, index) => each === this.#patterns[index]);
  }
}
