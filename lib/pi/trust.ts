import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { LoadOptions } from "../config/load/loader.ts";
import type { Trust } from "../config/load/trust.ts";
import type { Host } from "./host.ts";

const FLAGS: ReadonlyMap<string, boolean> = new Map([["--approve", true], ["-a", true], ["--no-approve", false], [
  "-na",
  false,
]]);
const POLICIES: Readonly<Record<string, boolean>> = { always: true, never: false };

/** As in Pi, the last flag wins, and what follows `--` is a message. */
function answerOfFlags(): boolean | undefined {
  const end = process.argv.indexOf("--");
  return FLAGS.get(process.argv.slice(0, end < 0 ? undefined : end).findLast((word) => FLAGS.has(word))!);
}

/**
 * Pi decides only for the folder where it starts, and calls that trusted without asking when it finds nothing to ask
 * about. Call this as the session starts.
 */
export function trustAtStart(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  host: Host,
): Pick<LoadOptions, "trust" | "trustAbove"> {
  const policy = POLICIES[pi.getSettings?.().defaultProjectTrust ?? "ask"];
  const isTrustedByPi = ctx.isProjectTrusted();
  // An `-a` that was another flag's value has not made Pi trust the project.
  const flagged = answerOfFlags() && !isTrustedByPi ? undefined : answerOfFlags();
  const trustOf = (folder: string, unanswered: Trust): Trust => {
    const answer = flagged ?? host.savedTrust(folder) ?? policy;
    return answer === undefined ? unanswered : answer ? "trusted" : "untrusted";
  };
  const above = new Map<string, Trust>();
  const trustHere = (): Trust => {
    if (isTrustedByPi) {
      return host.hasTrustRequiringProjectResources(ctx.cwd) ? "trusted" : trustOf(ctx.cwd, "provisional");
    }
    // Only the TUI asks. Elsewhere Pi's no may just mean that nobody has answered, as in a fresh clone.
    return ctx.mode !== "tui" && trustOf(ctx.cwd, "unasked") === "unasked" ? "unasked" : "untrusted";
  };
  return {
    trust: trustHere(),
    trustAbove: (folder) => above.get(folder) ?? above.set(folder, trustOf(folder, "unasked")).get(folder)!,
  };
}
