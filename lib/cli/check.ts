import { audit } from "../config/audit/audit.ts";
import { isError, type SpannedDiagnostic } from "../config/diagnostics.ts";
import type { SearchedPlace } from "../config/loader.ts";
import { counted } from "../config/phrases.ts";
import { presetSource } from "../config/presets.ts";
import { type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { diagnosticJson, printFramed } from "./output/diagnostics.ts";
import { type Part, styled } from "./output/printer.ts";
import { printTable } from "./output/table.ts";
import { isSkipped, loadRules, type Rules, whatIsOff } from "./rules.ts";

const FORMAT_NAMES = { collie: "", whoasked: " (pi-whoasked)", shepherd: " (pi-shepherd)" };

function inFileOrder(diagnostics: readonly SpannedDiagnostic[], { places }: Rules): SpannedDiagnostic[] {
  const files = [...new Set([...places, ...diagnostics].map(({ file }) => file))];
  return diagnostics.toSorted((a, b) =>
    files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column
  );
}

const rulesFrom = (from: string, { config }: Rules): number =>
  config.rules.filter(({ source }) => source === from).length;

function statusOf({ file, status, layer }: SearchedPlace, rules: Rules): Part {
  if (status === "untrusted") return styled("yellow", "skipped: not trusted");
  if (!layer) return styled("dim", "not found");
  if (layer.isUnusable || file === rules.reanswerFault || rules.crowdedOut.includes(file)) {
    return styled("red", "not usable");
  }
  const running = rulesFrom(file, rules);
  const skipped = layer.entries.filter(isSkipped).length;
  const off = layer.entries.length - running - skipped;
  const parts = [counted(running, "rule"), skipped && `${skipped} skipped`, off && `${off} off or replaced`];
  return parts.filter(Boolean).join(", ") + FORMAT_NAMES[layer.format];
}

function printReport(rules: Rules, diagnostics: readonly SpannedDiagnostic[], { out, io }: Invocation): void {
  printFramed(out, diagnostics, rules.layers, io);
  out.line(styled("bold", "Rules come from:"));
  printTable(out, [
    ...rules.presets.map(presetSource).map((source) => [source, counted(rulesFrom(source, rules), "rule")]),
    ...rules.places.map((place) => [shownPath(place.file, io), statusOf(place, rules)]),
  ]);
  out.line();
  const off = whatIsOff(rules.config);
  if (off) out.line(styled("yellow", off));
  const errors = diagnostics.filter(isError).length;
  const warnings = diagnostics.length - errors;
  const summary = [counted(rules.config.rules.length, "rule"), counted(errors, "error"), counted(warnings, "warning")];
  out.line(styled(errors ? "red" : warnings ? "yellow" : "green", `${summary.join(", ")}.`));
}

export async function check(invocation: Invocation): Promise<ExitCode> {
  const rules = await loadRules(invocation, invocation.operands);
  const diagnostics = inFileOrder([...rules.diagnostics, ...audit(rules.layers, rules.config)], rules);
  if (invocation.flags.json) {
    invocation.out.json({
      rules: rules.config.rules.map(({ name, hook, action, source }) => ({ name, hook, action, source })),
      diagnostics: diagnostics.map(diagnosticJson),
      presets: rules.presets,
      places: rules.places.map(({ file, status }) => ({ file, status })),
    });
  } else printReport(rules, diagnostics, invocation);
  return diagnostics.some(isError) ? 1 : 0;
}
