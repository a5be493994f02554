import type { Problem } from "../../language/problems.ts";
import { refuse } from "./request.ts";

export function describeFault({ path, message }: Problem): string {
  const field = path.map((step) => typeof step === "number" ? `[${step}]` : `.${step}`).join("").slice(1);
  return field && !message.includes(`\`${field}\``) ? `${field}: ${message}` : message;
}

export function refuseFaults(faults: readonly Problem[]): never {
  // A file passes over an unknown field, but here it is refused.
  const lines = new Set(faults.map((fault) => `- ${describeFault(fault).replace("ignored unknown", "unknown")}`));
  refuse(["Mend the rule and call again:", ...lines].join("\n"));
}
