import type { Loaded, LoadOptions } from "../loader.ts";
import type { FileScope } from "../places.ts";
import { isObject, type JsonObject } from "../raw.ts";

export interface RulesRequest {
  action: "list" | "add" | "update" | "delete";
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
  /** Absent where there is no UI. */
  readonly confirm?: (title: string, detail: string) => Promise<boolean>;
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
