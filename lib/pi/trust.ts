import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Trust } from "../config/loader.ts";
import type { Host } from "./host.ts";

/** Pi calls a project trusted without asking when it finds nothing to ask about. Call this as the session starts. */
export function trustAtStart(pi: ExtensionAPI, ctx: ExtensionContext, host: Host): Trust {
  if (!ctx.isProjectTrusted()) return "untrusted";
  if (host.hasTrustRequiringProjectResources(ctx.cwd)) return "trusted";
  if (process.argv.includes("--approve") || process.argv.includes("-a")) return "trusted";
  const policy = pi.getSettings?.().defaultProjectTrust;
  const decision = host.savedTrust(ctx.cwd) ?? (policy === "always" ? true : policy === "never" ? false : undefined);
  return decision === undefined ? "provisional" : decision ? "trusted" : "untrusted";
}
