/** Walks the objects of a raw condition, each with its place and its setting. */
import type { JsonPath } from "../../base/problems.ts";
import type { Key, Setting } from "../../language/key.ts";
import { KEYS, keysOf } from "../../language/keys/mod.ts";
import { isObject, type RawCondition } from "../../language/raw.ts";

/** One object of a condition. */
export interface Part {
  readonly raw: RawCondition;
  readonly keys: readonly Key[];
  readonly path: JsonPath;
  readonly setting: Setting;
  /** The field of its parent that holds it. */
  readonly via?: string;
  readonly children: readonly Part[];
}

export const JOINERS: readonly string[] = ["all", "any", "not", "conditions"];
const KEY_FIELDS = KEYS.flatMap(({ fields }) => Object.entries(fields));

export function fieldsHolding(kind: "regex" | "glob" | "conditions"): string[] {
  return [...new Set(KEY_FIELDS.filter(([, { holds }]) => holds === kind).map(([name]) => name))];
}

/** A key's own conditions are put to earlier calls. */
const HISTORY_FIELDS = fieldsHolding("conditions");
const NESTING_FIELDS = [...JOINERS, "except", ...HISTORY_FIELDS];

/** The one value of a field, or each item of its list, with its path from the object. */
export function itemsOf<Each = unknown>(raw: RawCondition, field: string): [item: Each, path: JsonPath][] {
  const given = raw[field];
  if (Array.isArray(given)) return given.map((item, index) => [item, [field, index]]);
  return given === undefined ? [] : [[given as Each, [field]]];
}

/** It takes a misshapen condition too, and passes over what is no object. */
export function partOf(raw: RawCondition, outer: Setting, path: JsonPath = [], via?: string): Part {
  const setting = raw.negate ? { ...outer, isNegated: !outer.isNegated } : outer;
  const children = NESTING_FIELDS.filter((field) => raw[field] !== undefined).flatMap((field) => {
    const inner = {
      ...setting,
      inHistory: setting.inHistory || HISTORY_FIELDS.includes(field),
      inExcept: field === "except",
      isNegated: setting.isNegated !== (field === "not" || field === "except"),
    };
    return itemsOf(raw, field).flatMap(([item, at]) =>
      isObject(item) ? partOf(item, inner, [...path, ...at], field) : []
    );
  });
  return { raw, keys: keysOf(raw), path, setting, via, children };
}

export function* partsIn(part: Part): Generator<Part> {
  yield part;
  for (const child of part.children) yield* partsIn(child);
}

/** The nested objects that must all hold, and the groups of which one must. */
export function branchesOf({ raw, children }: Part): { every: Part[]; some: Part[][] } {
  const via = (field: string): Part[] => children.filter((child) => child.via === field);
  const isOr = raw.conditionLogic === "or";
  return {
    every: [...via("all"), ...isOr ? [] : via("conditions")],
    some: [via("any"), isOr ? via("conditions") : []].filter(({ length }) => length > 0),
  };
}

/** Whether the condition can hold only when an object of which this is true does. */
export function needs(part: Part, isSuch: (part: Part) => boolean): boolean {
  if (part.raw.negate) return false;
  const { every, some } = branchesOf(part);
  const isNeeded = (each: Part): boolean => needs(each, isSuch);
  return isSuch(part) || every.some(isNeeded) || some.some((group) => group.every(isNeeded));
}

/** The objects that speak of the event itself, outside any `not`, `except` or history. */
export function wantedIn(part: Part): Part[] {
  const { every, some } = branchesOf(part);
  return part.raw.negate ? [] : [part, ...[...every, ...some.flat()].flatMap(wantedIn)];
}

export const hasKey = ({ keys }: Part, name: string): boolean => keys.some((key) => key.name === name);
export const isOnItem = ({ about }: Key): boolean => about === "command" || about === "file";
export const isEmpty = ({ keys, children }: Part): boolean =>
  keys.length === 0 && !children.some(({ via }) => JOINERS.includes(via!));
