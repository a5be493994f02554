import type { AST } from "@eslint-community/regexpp";
import { quickLength } from "./cost.ts";
import { deriveOpening } from "./opening.ts";
import { planStream, type StreamPlan } from "./stream_plan.ts";
import { contextOf, parseRegex } from "./syntax.ts";

/** Given for the patterns that tests prove linear. */
export interface Vetting {
  /** By the pattern's source. Deriving them takes a large part of Pi's start, so it is done ahead of time. */
  readonly openings: Readonly<Record<string, string | undefined>>;
}

/** A rule's regex. It keeps no state between searches, whatever its flags, and is analysed only on demand. */
export class Pattern {
  readonly source: string;
  readonly flags: string;
  /** It needs no guard. */
  readonly vetted: boolean;
  readonly #regex: RegExp;
  readonly #knownOpening: string | undefined;
  #quickLength: number | undefined;
  #context: number | undefined;
  #plan: StreamPlan | undefined;
  #opening: { readonly regex: RegExp | undefined } | undefined;

  /** @throws {SyntaxError} when the source or the flags are invalid. */
  constructor(source: string, flags: string, vetting?: Vetting) {
    this.source = source;
    this.flags = flags;
    this.vetted = vetting !== undefined;
    this.#knownOpening = vetting?.openings[source];
    this.#regex = new RegExp(source, flags.includes("g") ? flags : flags + "g");
  }

  /** Parsed afresh each time, since a tree takes hundreds of times the memory of its source. */
  get tree(): AST.Pattern {
    return parseRegex(this.source, this.flags);
  }

  /** Searches in a text up to this long cannot run away. */
  get quickLength(): number {
    return this.#quickLength ??= this.vetted ? Infinity : quickLength(this.tree);
  }

  /** How many code units before a start it may look at. */
  get context(): number {
    return this.#context ??= contextOf(this.tree);
  }

  get plan(): StreamPlan {
    return this.#plan ??= planStream(this.tree, this.#regex.flags);
  }

  /** Matches wherever a match starts, and is always quick. Not every pattern has one. */
  get opening(): RegExp | undefined {
    const { flags } = this.#regex;
    return (this.#opening ??= {
      regex: this.#knownOpening ? new RegExp(this.#knownOpening, flags) : deriveOpening(this.tree, flags, this.vetted),
    }).regex;
  }

  find(text: string, from = 0): RegExpExecArray | null {
    this.#regex.lastIndex = from;
    return this.#regex.exec(text);
  }

  findNonEmpty(text: string, from = 0): RegExpExecArray | null {
    let match = this.find(text, from);
    while (match?.[0] === "") {
      const splitsPair = /[uv]/.test(this.flags) && (text.codePointAt(match.index) ?? 0) > 0xffff;
      match = this.find(text, match.index + (splitsPair ? 2 : 1));
    }
    return match;
  }

  /** Every match, empty ones too, with the position of each group. */
  findAll(text: string): RegExpExecArray[] {
    return [...text.matchAll(new RegExp(this.source, this.#regex.flags.replace("d", "") + "d"))];
  }
}
