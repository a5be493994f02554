import { oneLine } from "../../base/phrases.ts";
import { isError } from "../../base/problems.ts";
import type { SpannedDiagnostic } from "../../config/diagnostics.ts";
import type { Layer } from "../../config/load/layer.ts";
import { shownPath } from "../invocation.ts";
import type { Io } from "../io.ts";
import { Frames } from "./frame.ts";
import { type Printer, styled } from "./printer.ts";

const colorOf = (diagnostic: SpannedDiagnostic): "red" | "yellow" => isError(diagnostic) ? "red" : "yellow";

export function printDiagnostic(out: Printer, diagnostic: SpannedDiagnostic, io: Io): void {
  const { file, line, column, severity, rule, message } = diagnostic;
  out.line(
    styled("bold", `${shownPath(file, io)}:${line}:${column}: `),
    styled(colorOf(diagnostic), `${severity}: `),
    rule === undefined ? "" : `rule "${oneLine(rule)}": `,
    message.replaceAll("\n", "\\n"),
  );
}

/** Each with its code frame, and a blank line after it. */
export function printFramed(
  out: Printer,
  diagnostics: readonly SpannedDiagnostic[],
  layers: readonly Layer[],
  io: Io,
): void {
  const frames = new Map(layers.filter(({ text }) => text.trim()).map(({ file, text }) => [file, new Frames(text)]));
  for (const diagnostic of diagnostics) {
    printDiagnostic(out, diagnostic, io);
    const { file, length } = diagnostic;
    if (length !== undefined) frames.get(file)?.print(out, diagnostic, length, colorOf(diagnostic));
    out.line();
  }
}

export function diagnosticJson({ severity, file, line, column, rule, message }: SpannedDiagnostic): object {
  return { severity, file, line, column, rule: rule ?? null, message };
}
