/** Rules and settings as they stand in `collie.jsonc`. `schema.ts` says what each field means. */
import type { Action, Hook } from "../lifecycle/events.ts";
import type { Config, CountKind, Example } from "../lifecycle/rule.ts";
import type { Builtin } from "../matcher/conditions.ts";
import type { Scope } from "../matcher/stream/view.ts";

export interface RawCondition {
  readonly field?: string;
  readonly pattern?: string;
  readonly flags?: string;
  readonly runs?: string;
  readonly with?: readonly string[];
  readonly without?: readonly string[];
  readonly operand?: string;
  readonly writes?: string | readonly string[];
  readonly reads?: string | readonly string[];
  readonly builtin?: Builtin;
  readonly negate?: boolean;
}

export interface RawRule extends RawCondition {
  readonly name?: string;
  readonly comment?: string;
  readonly reason: string;
  readonly hook?: Hook;
  readonly action?: Action;
  readonly tool?: string;
  readonly conditions?: readonly RawCondition[];
  readonly conditionLogic?: "and" | "or";
  readonly scope?: Scope;
  readonly skipCommitMessage?: boolean;
  readonly replacement?: string;
  readonly state?: {
    readonly countKind: CountKind;
    readonly gte?: number;
    readonly lte?: number;
    readonly tools?: readonly string[];
  };
  readonly resetOn?: readonly string[];
  readonly maxFires?: number;
  readonly once?: boolean;
  readonly enabled?: boolean;
  readonly subagent?: boolean;
  readonly requiresTools?: readonly string[];
  readonly requireSuccess?: boolean;
  readonly stopReason?: readonly string[];
  readonly examples?: { readonly match?: readonly Example[]; readonly noMatch?: readonly Example[] };
}

export interface Settings {
  readonly enabled?: boolean;
  readonly presets?: readonly string[];
  readonly disable?: readonly string[];
  readonly maxRetries?: number;
  readonly maxSteers?: number;
  readonly ruleEdits?: Config["ruleEdits"];
  readonly wrappers?: readonly string[];
}

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object less some keys, and less those that are undefined. */
export function omit(object: JsonObject, keys: readonly string[] = []): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(object).filter(([key, value]) => value !== undefined && !keys.includes(key)),
  );
}
