import type { Part, Printer } from "./printer.ts";
import { widthOf } from "./text.ts";

const textOf = (cell: Part): string => typeof cell === "string" ? cell : cell.text;

/** Indented rows in aligned columns. The last cell of a row may be of any length. */
export function printTable(out: Printer, rows: readonly (readonly Part[])[], rightAligned = 0): void {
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
