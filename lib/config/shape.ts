/** Checks a value against a schema, and words each fault for the person who wrote the file. */
import { compile, type JsonSchema, type ValidationError } from "@earendil-works/pi-schema";
import { error, type JsonPath, type Problem } from "./diagnostics.ts";
import { isObject } from "./raw.ts";
import { closest, listOf, suggest } from "./suggest.ts";

interface SchemaNode {
  readonly type?: string | string[];
  readonly enum?: string[];
  readonly properties?: Record<string, SchemaNode>;
  readonly items?: SchemaNode;
  readonly minimum?: number;
  readonly maxLength?: number;
}

const MOST_PROBLEMS = 20;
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
]);

export function unknownField(key: string, known: readonly string[]): string {
  const other = OTHER_NAMES.get(key);
  const meant = closest(key, known) ?? (other && known.includes(other) ? other : undefined);
  const remedy = meant ? `did you mean \`${meant}\`?` : known.length > 12 ? "remove it" : `use ${listOf(known)}`;
  return `unknown field \`${key.slice(0, 100)}\`; ${remedy}`;
}

function wrongType(name: string, value: unknown, { type }: SchemaNode): string {
  const types = [type!].flat();
  const shown = JSON.stringify(value);
  const isQuoted = typeof value === "string" &&
    (types.includes("boolean") ? /^(?:true|false)$/i : types.includes("integer") ? /^\d+$/ : /(?!)/).test(value);
  if (isQuoted) return `${name} is the string ${shown}; remove the quotes and write ${value.toLowerCase()}`;
  const expected = `${name} must be ${types.map((each) => TYPE_NAMES[each]).join(" or ")}`;
  if (type === "array" && value !== null && shown.length < 60) return `${expected}; write [${shown}]`;
  return `${expected}, not ${Array.isArray(value) ? "a list" : isObject(value) ? "an object" : shown.slice(0, 60)}`;
}

function describe({ path: pointer, keyword }: ValidationError, root: unknown, schema: SchemaNode): Problem {
  const path: (string | number)[] = [];
  let value = root;
  let node: SchemaNode | undefined = schema;
  let parent = schema;
  for (const escaped of pointer.split("/").slice(1)) {
    const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    parent = node!;
    path.push(Array.isArray(value) ? Number(key) : key);
    node = Array.isArray(value) ? parent.items : parent.properties?.[key];
    value = (value as Record<string, unknown>)[key];
  }
  const key = String(path.findLast((step) => typeof step === "string") ?? "");
  const name = path.length === 0 ? "this" : `${typeof path.at(-1) === "number" ? "each item of " : ""}\`${key}\``;
  const fault = (message: string): Problem => error(path as JsonPath, message);
  switch (keyword) {
    case "additionalProperties":
      return { ...fault(unknownField(key, Object.keys(parent.properties!))), atKey: true };
    case "required":
      return fault(`${name} is missing; add it`);
    case "enum": {
      const given = typeof value === "string" ? value : JSON.stringify(value);
      return fault(`unknown ${key.replace(/s$/, "")} \`${given.slice(0, 100)}\`; ${suggest(given, node!.enum!)}`);
    }
    case "minimum":
      return fault(`${name} must be at least ${node!.minimum}`);
    case "maxLength":
      return fault(`${name} is longer than the limit of ${node!.maxLength!.toLocaleString("en")} characters; split it`);
    case "type":
      return fault(wrongType(name, value, node!));
    default:
      return fault(`${name} is empty; fill it in or remove it`);
  }
}

export function shapeChecker(schema: JsonSchema): (value: unknown) => Problem[] {
  const validator = compile(schema);
  return (value) =>
    validator.check(value)
      ? []
      : validator.errors(value).slice(0, MOST_PROBLEMS).map((each) => describe(each, value, schema as SchemaNode));
}
