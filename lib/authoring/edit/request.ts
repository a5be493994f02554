import type { Problem } from "../../base/problems.ts";
import type { FileScope } from "../../config/formats/table.ts";
import type { Loaded, LoadOptions } from "../../config/load/loader.ts";
import type { Need } from "../../language/condition.ts";
import { isObject, type JsonObject } from "../../language/raw.ts";
import type { Rule } from "../../language/rule.ts";

export interface RulesRequest {
  action: "list" | "add" | "update" | "delete" | "help";
  rule?: unknown;
  changes?: unknown;
  index?: number;
  name?: string;
  scope?: FileScope;
  verbose?: boolean;
}

export interface EditHost {
  readonly options: LoadOptions;
  readonly loaded: Loaded;
  /** The rules that the model has added in this session, as one line of JSON each. All others are the user's. */
  readonly modelsRules?: Set<string>;
  /** Absent where there is no UI. */
  readonly confirm?: (title: string, detail: string) => Promise<boolean>;
  /** Answers what an example cannot state, which is a syntax tree. */
  readonly answer?: (need: Need) => unknown;
  /** The faults that only the host can find, such as a `syntax` pattern that does not compile. */
  readonly faultsOf?: (rule: Rule) => Promise<Problem[]>;
}

export function refuse(message: string): never {
  throw new Error(`Nothing was changed. ${message}`);
}

/** Models often send a nested object as a string of JSON. */
export function objectArgument(key: string, given: unknown, example: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(typeof given === "string" ? given : JSON.stringify(given));
  } catch {
    // Refused below, like anything else that is not an object.
  }
  if (isObject(value) && Object.keys(value).length > 0) return value;
  refuse(`\`${key}\` must be an object with at least one field, such as ${example}.`);
}

export function describeFault({ path, message }: Problem): string {
  const field = path.map((step) => typeof step === "number" ? `[${step}]` : `.${step}`).join("").slice(1);
  return field && !message.includes(`\`${field}\``) ? `${field}: ${message}` : message;
}

export function refuseFaults(faults: readonly Problem[]): never {
  // A file passes over an unknown field, but here it is refused.
  const lines = new Set(faults.map((fault) => `- ${describeFault(fault).replace("ignored unknown", "unknown")}`));
  refuse(["Mend the rule and call again:", ...lines].join("\n"));
}
