/** `COLLIE_STRICT=1`: an unattended run must not end green with its rules off or broken. */
import process from "node:process";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { toStderr } from "./ui/output.ts";

function isStrict({ mode }: ExtensionContext): boolean {
  return (mode === "print" || mode === "json") && !/^(?:|0|false)$/i.test(process.env.COLLIE_STRICT ?? "");
}

export function failStrictRun(causes: Iterable<string>, ctx: ExtensionContext): void {
  for (const cause of isStrict(ctx) ? causes : []) {
    toStderr(`COLLIE_STRICT: ${cause}`);
    process.exitCode ||= 1;
  }
}
