/** Helpers for JSON-like values, lists and maps. */
import { unlessFails } from "./failure.ts";

/** A deep copy in which each string, keys included, has been through `change`. */
export function mapStrings<Value>(
  value: Value,
  change: (text: string, key?: string) => string,
  key?: string,
): Value {
  if (typeof value === "string") return change(value, key) as Value;
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change, key)) as Value;
  if (Object.prototype.toString.call(value) !== "[object Object]") return value;
  const isImage = (value as { type?: unknown }).type === "image";
  const entries = Object.entries(value as object).map(([name, field]) => {
    // An image's base64 is no text, and any change would break it.
    if (isImage && name === "data") return [name, field];
    return [change(name), mapStrings(field, change, name)];
  });
  return Object.fromEntries(entries) as Value;
}

export function copyOf<Value>(value: Value): Value {
  return mapStrings(value, (text) => text);
}

/** One empty list, for code that runs for each token or each rule. */
export const NONE: readonly never[] = [];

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

/** For a field that holds one value, a list, or nothing. */
export function listed<Each>(value: Each | readonly Each[] | undefined): readonly Each[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value as Each];
}

export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  else if (value !== null && typeof value === "object") {
    for (const each of Object.values(value)) stringsIn(each, found);
  }
  return found;
}

/** The map's value for the key, which is made and stored if there is none. */
export function remembered<Key, Value>(
  map: {
    has(key: Key): boolean;
    get(key: Key): Value | undefined;
    set(key: Key, value: Value): unknown;
  },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known!;
  const made = make();
  map.set(key, made);
  return made;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key, Each>(
  items: Iterable<Each>,
  keyOf: (item: Each) => Key,
): Map<Key, Each[]> {
  const groups = new Map<Key, Each[]>();
  for (const item of items) remembered(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** How many of the sorted numbers are at most `limit`. */
export function countUpTo(sorted: readonly number[], limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Undefined for a text that is no JSON object. */
export function parsedObject(text = ""): JsonObject | undefined {
  const value: unknown = unlessFails(() => JSON.parse(text));
  return isObject(value) ? value : undefined;
}

/** Gives a function that runs each piece of work once the one before has ended or failed. */
export function oneAtATime(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work, work);
    last = result;
    return result;
  };
}

/** Of items with the same key, the last stands in the place of the first. */
export function distinctBy<Each>(items: readonly Each[], keyOf: (item: Each) => unknown): Each[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
