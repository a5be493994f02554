/**
 * The part of a glob that has wildcards. Its regex is slow to compile and to run, so most paths are
 * first ruled out by the plain text that they lack.
 */
import picomatch from "picomatch";
import { SafeRegex } from "../regex/safe_regex.ts";

const SIMPLE_CLASS = /\[[\w*?.-]+\]/g;
/** Other classes, groups, ranges, escapes, quotes, and a `./` that the library drops. */
const BEYOND_STARS_AND_BRACES = /[[\]()|+!\\"]|\.[./]/;
const BRACE_OR_PLAIN_TEXT = /[{},]|[^*?/{},]+/g;

/** What every match has, as `.` and either `pem` or `key` for `*.{pem,key}`. */
interface PlainText {
  readonly texts: string[];
  /** For each group of braces, its choices. */
  readonly groups: PlainText[][];
}

const noText = (): PlainText => ({ texts: [], groups: [] });

function plainTextOf(source: string): PlainText {
  const whole = noText();
  const glob = source.replace(SIMPLE_CLASS, "?");
  if (BEYOND_STARS_AND_BRACES.test(glob)) return whole;

  const openGroups: PlainText[][] = [];
  for (const piece of glob.match(BRACE_OR_PLAIN_TEXT) ?? []) {
    const choices = openGroups.at(-1);
    const current = choices?.at(-1) ?? whole;
    if (piece === "{") {
      const group = [noText()];
      current.groups.push(group);
      openGroups.push(group);
    } else if (piece === ",") {
      choices?.push(noText());
    } else if (piece === "}") {
      openGroups.pop();
    } else {
      current.texts.push(piece);
    }
  }
  return whole;
}

function hasPlainText(path: string, { texts, groups }: PlainText): boolean {
  for (const text of texts) {
    if (!path.includes(text)) return false;
  }
  for (const choices of groups) {
    if (!hasOneOf(path, choices)) return false;
  }
  return true;
}

function hasOneOf(path: string, choices: readonly PlainText[]): boolean {
  for (const choice of choices) {
    if (hasPlainText(path, choice)) return true;
  }
  return false;
}

export class GlobRegex {
  readonly #globs: readonly string[];
  readonly #ignoresCase: boolean;
  readonly #quickLength: number | undefined;
  readonly #plainText: PlainText;
  #regex: SafeRegex | undefined;

  /** @param globs Any of them may match. Each has all the plain text of the first. */
  constructor(globs: readonly string[], ignoresCase: boolean, quickLength: number | undefined) {
    this.#globs = globs;
    this.#ignoresCase = ignoresCase;
    this.#quickLength = quickLength;
    this.#plainText = plainTextOf(this.#folded(globs[0]));
  }

  matches(path: string): boolean {
    if (!hasPlainText(this.#folded(path), this.#plainText)) return false;
    this.#regex ??= this.#compile();
    return this.#regex.find(path) !== null;
  }

  #folded(text: string): string {
    return this.#ignoresCase ? text.toUpperCase() : text;
  }

  #compile(): SafeRegex {
    const options = { dot: true, nonegate: true };
    const either = this.#globs.map((each) => picomatch.makeRe(each, options).source).join("|");
    return new SafeRegex(either, this.#ignoresCase ? "i" : "", this.#quickLength);
  }
}
