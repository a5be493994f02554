/** Checks a value against a schema, and words each fault for the person who wrote the file. */
import { compile, type JsonSchema, type Validator } from "@earendil-works/pi-schema";
import { error, firstProblems, type JsonPath, type Problem } from "./diagnostics.ts";
import { closest, listOf, quoted, suggest } from "./phrases.ts";
import { isObject } from "./raw.ts";

interface SchemaNode {
  readonly type?: string | string[];
  readonly enum?: string[];
  readonly properties?: Record<string, SchemaNode>;
  readonly required?: string[];
  readonly items?: SchemaNode;
  readonly minimum?: number;
  readonly maxLength?: number;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "a string",
  boolean: "true or false",
  integer: "a whole number",
  array: "a list",
  object: "an object",
};
/** Words that other rule formats use for ours. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ["message", "reason"],
  ["correctionPrompt", "reason"],
  ["prompt", "reason"],
  ["regex", "pattern"],
  ["event", "hook"],
  ["trigger", "hook"],
  ["check", "builtin"],
  ["id", "name"],
  ["reason", "correctionPrompt"],
]);

export function unknownField(key: string, known: readonly string[]): string {
  const other = OTHER_NAMES.get(key);
  const meant = closest(key, known) ?? (other && known.includes(other) ? other : undefined);
  const remedy = meant ? `did you mean \`${meant}\`?` : known.length > 12 ? "remove it" : `use ${listOf(known)}`;
  return `unknown field ${quoted(key)}; ${remedy}`;
}

const LIST_REMEDIES: ReadonlyMap<string, string> = new Map([
  ["tool", 'join the names with `|`, as in "edit|write"'],
  ["pattern", "join the alternatives with `|`"],
  ["runs", 'give each command a condition of its own, with `"conditionLogic": "or"`'],
]);

function wrongType(key: string, value: unknown, { type }: SchemaNode): string {
  const types = [type!].flat();
  const shown = typeof value === "number" ? String(value) : JSON.stringify(value);
  const literal = types.includes("boolean") ? /^"(?:true|false)"$/i : types.includes("integer") && /^"\d{1,15}"$/;
  if (literal && literal.test(shown)) {
    return `is the string ${shown}; remove the quotes and write ${shown.slice(1, -1).toLowerCase()}`;
  }
  const expected = `must be ${types.map((each) => TYPE_NAMES[each]).join(" or ")}`;
  if (type === "array" && value !== null && shown.length < 60) return `${expected}; write [${shown}]`;
  if (!Array.isArray(value)) return `${expected}, not ${isObject(value) ? "an object" : shown.slice(0, 60)}`;
  return `${expected}, not a list${LIST_REMEDIES.has(key) ? `; ${LIST_REMEDIES.get(key)}` : ""}`;
}

function describe(keyword: string, value: unknown, node: SchemaNode, path: JsonPath): string {
  const key = String(path.findLast((step) => typeof step === "string") ?? "");
  const isItem = typeof path.at(-1) === "number";
  const name = path.length === 0 ? "a rule" : `${isItem ? "an item of " : ""}\`${key}\``;
  switch (keyword) {
    case "enum": {
      const given = typeof value === "string" ? value : JSON.stringify(value);
      const kind = key === "presets" ? "preset" : key;
      return `unknown ${kind} ${quoted(given)}; ${suggest(given, node.enum!)}`;
    }
    case "minimum":
      return `${name} must be at least ${node.minimum}`;
    case "maxLength":
      return `${name} is longer than the limit of ${node.maxLength!.toLocaleString("en")} characters; split it`;
    case "type":
      return `${name} ${wrongType(key, value, node)}`;
    default:
      return `${name} is empty; fill it in or remove it`;
  }
}

export function shapeChecker(schema: JsonSchema): (value: unknown) => Problem[] {
  const validators = new Map<SchemaNode, Pick<Validator, "errors"> & { check(value: unknown): boolean }>();

  /** Goes part by part, since the validator's own list of errors has no bound. */
  function* faultsIn(value: unknown, node: SchemaNode, path: JsonPath): Generator<Problem> {
    const validator = validators.get(node) ?? validators.set(node, compile(node as JsonSchema)).get(node)!;
    if (validator.check(value)) return;
    const { properties, items, required = [] } = node;
    if (properties && isObject(value)) {
      for (const key of required) if (!(key in value)) yield error([...path, key], `\`${key}\` is missing; add it`);
      for (const key of Object.keys(value)) {
        if (Object.hasOwn(properties, key)) yield* faultsIn(value[key], properties[key], [...path, key]);
        else yield { ...error([...path, key], unknownField(key, Object.keys(properties))), atKey: true };
      }
    } else if (items && Array.isArray(value) && value.length > 0) {
      for (const [index, item] of value.entries()) yield* faultsIn(item, items, [...path, index]);
    } else yield error(path, describe(validator.errors(value)[0].keyword, value, node, path));
  }
  return (value) => firstProblems(faultsIn(value, schema as SchemaNode, []));
}
