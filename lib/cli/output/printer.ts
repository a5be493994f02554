import { styleText } from "node:util";
import { eastAsianWidth } from "get-east-asian-width";
import { printable } from "../../base/phrases.ts";
import type { Sink } from "../io.ts";

export type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
export type Piece = string | { readonly style: Style; readonly text: string };

export const styled = (style: Style, text: string): Piece => ({ style, text });

const CLEAR_LINE = "\r\x1b[K";

/** All output goes through here, so no text from a model, a recording or a rule file can act on the terminal. */
export class Printer {
  readonly #sink: Sink;
  #showsProgress = false;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  line(...parts: readonly Piece[]): void {
    this.endProgress();
    this.#sink.write(parts.map((part) => this.#render(part)).join("") + "\n");
  }

  /** JSON leaves some control characters as they are, so those are escaped as well. */
  json(value: unknown): void {
    const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    this.#sink.write(JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, escape) + "\n");
  }

  /** A line that the next one replaces. Only a terminal shows it. */
  progress(text: string): void {
    if (!this.#sink.isTerminal) return;
    this.#sink.write(CLEAR_LINE + printable(text));
    this.#showsProgress = true;
  }

  endProgress(): void {
    if (this.#showsProgress) this.#sink.write(CLEAR_LINE);
    this.#showsProgress = false;
  }

  #render(part: Piece): string {
    if (typeof part === "string") return printable(part);
    const text = printable(part.text);
    return this.#sink.hasColor ? styleText(part.style, text, { validateStream: false }) : text;
  }
}

/** The columns that a text fills on a terminal once it is printed. It must hold no tab or newline. */
export function widthOf(text: string): number {
  const shown = printable(text);
  if (/^[ -~]*$/.test(shown)) return shown.length;
  // A joined, toned or flag emoji is one wide cell, however many code points it has.
  const cells = shown.replace(/\p{RGI_Emoji}/gv, "  ").replace(/[\p{Mn}\p{Me}\p{Default_Ignorable_Code_Point}]/gu, "");
  return [...cells].reduce((width, char) => width + eastAsianWidth(char.codePointAt(0)!), 0);
}

const textOf = (cell: Piece): string => typeof cell === "string" ? cell : cell.text;

/** Indented rows in aligned columns. The last cell of a row may be of any length. */
export function printTable(out: Printer, rows: readonly (readonly Piece[])[], rightAligned = 0): void {
  const widths: number[] = [];
  for (const row of rows) {
    row.slice(0, -1).forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, widthOf(textOf(cell))));
  }
  for (const row of rows) {
    out.line(...row.flatMap((cell, column) => {
      const padding = column < row.length - 1 ? " ".repeat(widths[column] - widthOf(textOf(cell))) : "";
      return column < rightAligned ? ["  ", padding, cell] : ["  ", cell, padding];
    }));
  }
}
