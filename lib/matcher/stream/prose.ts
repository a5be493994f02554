/** Stands in for each skipped character. A space would create matches for `\s+`. */
export const MASK = "\uFFFC";

/** An opener with no closer within this many characters is plain text. It bounds the delay and the memory. */
const LONGEST_SPAN = 2000;
/** How far into a line its kind is decided. */
const LONGEST_LINE_PREFIX = 200;

const CLOSERS: Readonly<Record<string, RegExp>> = {
  '"': /(?<=\S)"/,
  "'": /(?<=\S)'(?![A-Za-z0-9])/,
  "‘": /’(?![A-Za-z0-9])/,
  "“": /”/,
  "„": /[“”]/,
  "«": /»/,
  "「": /」/,
  "『": /』/,
};
const OPENER_OR_NEWLINE = /[\n`"'‘“„«「『]/g;
const UNDECIDED_PREFIX = /^[\s\-*+\d.)`~]*$/;
const LINE_PREFIX = /^([ \t]*)((?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*)(>|`{3,}|~{3,})?/;

function mask(text: string): string {
  return text.endsWith("\n") ? MASK.repeat(text.length - 1) + "\n" : MASK.repeat(text.length);
}

/** Inch marks (5"), apostrophes (it's, '90s, 'em) and quote marks that stand alone open nothing. */
function opensQuotation(mark: string, before: string, after: string): boolean {
  if (mark !== '"' && mark !== "'") return true;
  if (/[A-Za-z0-9\u00C0-\u024F]/.test(before) || /^\s/.test(after)) return false;
  return mark === '"' || !(/[`*_)\]]/.test(before) && /^s\b/.test(after)) && !/^(?:\d\ds|(?:em|til|tis)\b)/.test(after);
}

/**
 * Masks code, block quotes and quotations in growing Markdown. The output has the length of the input, and is the
 * same however the input is cut: text whose meaning depends on what follows is held back.
 */
export class ProseFilter {
  #held = "";
  #previousChar = "\n";
  #line: "undecided" | "prose" | "skipped" = "undecided";
  #fence: string | undefined;
  #mayStartIndentedCode = true;
  #inList = false;

  push(text: string, final: boolean): string {
    const input = this.#held + text;
    let output = "";
    let at = 0;
    while (at < input.length) {
      if (this.#line === "undecided" && !this.#classifyLine(input, at, final)) break;
      const piece = this.#line === "skipped"
        ? mask(restOfLine(input, at, Infinity))
        : this.#nextPiece(input, at, final);
      if (piece === undefined) break;
      output += piece;
      at += piece.length;
      this.#previousChar = input[at - 1];
      if (this.#previousChar === "\n") this.#line = "undecided";
    }
    this.#held = input.slice(at);
    return output;
  }

  /** Returns false when more of the line is needed. */
  #classifyLine(input: string, at: number, final: boolean): boolean {
    const line = restOfLine(input, at, LONGEST_LINE_PREFIX);
    const complete = final || line.endsWith("\n") || line.length === LONGEST_LINE_PREFIX;
    if (!complete && UNDECIDED_PREFIX.test(line)) return false;
    const [prefix, indent, bullets, marker = ""] = LINE_PREFIX.exec(line)!;
    const rest = line.slice(prefix.length);

    if (this.#fence) {
      if (!bullets && marker.startsWith(this.#fence) && rest.trim() === "") this.#fence = undefined;
      this.#line = "skipped";
      return true;
    }
    if (marker.startsWith("`") && !complete) return false;
    const isBlank = line.trim() === "";
    const isIndentedCode = !isBlank && this.#mayStartIndentedCode && !this.#inList && /^(?: {4}| *\t)/.test(indent);
    // A line such as ```x``` is a code span, not a fence.
    const opensFence = !isIndentedCode && (marker.startsWith("~") || (marker.startsWith("`") && !rest.includes("`")));
    if (opensFence) this.#fence = marker;
    if (!isBlank && !isIndentedCode) this.#inList = bullets !== "" || (this.#inList && indent !== "");
    this.#mayStartIndentedCode = isBlank || isIndentedCode;
    this.#line = opensFence || isIndentedCode || marker === ">" ? "skipped" : "prose";
    return true;
  }

  /** Plain text up to the next opener, or one masked span. Undefined when more text is needed. */
  #nextPiece(input: string, at: number, final: boolean): string | undefined {
    OPENER_OR_NEWLINE.lastIndex = at;
    const next = OPENER_OR_NEWLINE.exec(input);
    if (!next) return input.slice(at);
    if (next[0] === "\n") return input.slice(at, next.index + 1);
    if (next.index > at) return input.slice(at, next.index);

    const ahead = restOfLine(input, at, LONGEST_SPAN);
    const complete = final || ahead.endsWith("\n") || ahead.length === LONGEST_SPAN;
    const opener = next[0] === "`" ? /^`+/.exec(ahead)![0] : next[0];
    const after = ahead.slice(opener.length);
    if (!complete && after.length < 4) return undefined;
    if (!opensQuotation(opener, this.#previousChar, after)) return opener;

    const closer = (CLOSERS[opener] ?? new RegExp(`(?<!\`)\`{${opener.length}}(?!\`)`)).exec(after);
    const spanLength = closer ? opener.length + closer.index + closer[0].length : Infinity;
    // Some closers depend on the character after them.
    if (spanLength < ahead.length || (closer && complete)) return mask(ahead.slice(0, spanLength));
    return complete ? opener : undefined;
  }
}

/** Up to `most` characters from `at`, through the end of that line. */
function restOfLine(input: string, at: number, most: number): string {
  const ahead = input.slice(at, at + most);
  const newline = ahead.indexOf("\n");
  return newline < 0 ? ahead : ahead.slice(0, newline + 1);
}
