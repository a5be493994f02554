/** Walks over the JSON-like values that tools take and give. */

/** A deep copy in which each string, keys included, has been through `change`. */
export function mapStrings<Value>(value: Value, change: (text: string, key?: string) => string, key?: string): Value {
  if (typeof value === "string") return change(value, key) as Value;
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change)) as Value;
  if (Object.prototype.toString.call(value) !== "[object Object]") return value;
  const entries = Object.entries(value as object);
  const isImage = (value as { type?: unknown }).type === "image";
  return Object.fromEntries(
    entries.map(([key, each]) =>
      isImage && key === "data" ? [key, each] : [change(key), mapStrings(each, change, key)]
    ),
  ) as Value;
}

export function copyOf<Value>(value: Value): Value {
  return mapStrings(value, (text) => text);
}
