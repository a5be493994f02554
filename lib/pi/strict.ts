/** `COLLIE_STRICT=1`: an unattended run must not end green with its rules off or broken. */
import process from "node:process";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isError } from "../base/problems.ts";
import { formatDiagnostic } from "../config/diagnostics.ts";
import { isSkipped } from "../config/load/layer.ts";
import type { Loaded } from "../config/load/loader.ts";
import type { RawRule } from "../language/raw.ts";
import { toStderr } from "./ui/output.ts";

function isStrict({ mode }: ExtensionContext): boolean {
  return (mode === "print" || mode === "json") && !/^(?:|0|false)$/i.test(process.env.COLLIE_STRICT ?? "");
}

/** Sentences on the rules and files that do not run. */
export function leftOut({ places, diagnostics }: Loaded): string[] {
  const untrusted = places.filter(({ status, layer }) => status === "untrusted" || layer?.isRestricted);
  const errors = diagnostics.filter(isError);
  const others = places.filter((place) =>
    !untrusted.includes(place) && !errors.some(({ file }) => file === place.file)
  );
  return [
    ...errors.map(formatDiagnostic),
    ...untrusted.map(({ file }) => `rules of ${file} were left out, as the project is not trusted; pass --approve`),
    ...others.flatMap(({ file, layer }) =>
      (layer?.entries ?? []).filter((entry) => isSkipped(entry) && (entry.written as RawRule)?.enabled !== false)
        .map(({ name }) => `the rule "${name}" of ${file} was left out; pi-collie check says why`)
    ),
  ];
}

export function failStrictRun(causes: Iterable<string>, ctx: ExtensionContext): void {
  for (const cause of isStrict(ctx) ? causes : []) {
    toStderr(`COLLIE_STRICT: ${cause}`);
    process.exitCode ||= 1;
  }
}
