import type { Position } from "../../base/position.ts";
import { type Printer, type Style, styled, widthOf } from "./printer.ts";

/** How much of a long line is shown, in code units. */
const MOST = { line: 100, before: 30, marked: 60, after: 20 };

const withoutTabs = (text: string): string => text.replaceAll("\t", "    ");

function head(text: string, most: number): string {
  return text.length <= most ? text : text.slice(0, most).replace(/[\ud800-\udbff]$/, "") + "…";
}

function tail(text: string, most: number): string {
  return text.length <= most ? text : "…" + text.slice(-most).replace(/^[\udc00-\udfff]/, "");
}

/** Shows places in one text: the line, with the span underlined as far as the line goes. */
export class Frames {
  readonly #lines: readonly string[];

  constructor(text: string) {
    this.#lines = text.split(/\r?\n/);
  }

  print(out: Printer, { line, column }: Position, length: number, style: Style): void {
    const text = this.#lines[line - 1] ?? "";
    const [start, end] = [column - 1, column - 1 + length];
    const parts = [text.slice(0, start), text.slice(start, end), text.slice(end)];
    const [before, marked, after] = (text.length <= MOST.line ? parts : [
      tail(parts[0], MOST.before),
      head(parts[1], MOST.marked),
      parts[1].length > MOST.marked ? "" : head(parts[2], MOST.after),
    ]).map(withoutTabs);
    const number = String(line).padStart(4);
    out.line(styled("dim", `${number} | `), before, marked, after);
    out.line(
      styled("dim", `${" ".repeat(number.length)} | `),
      " ".repeat(widthOf(before)),
      styled(style, "^".repeat(Math.max(1, widthOf(marked)))),
    );
  }
}
