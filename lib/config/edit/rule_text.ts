/** Adds, changes and removes one rule in the text of a rule file. */
import type { JsonPath } from "../diagnostics.ts";
import { JsonDocument } from "../document.ts";
import type { Layer } from "../layer.ts";
import type { JsonObject } from "../raw.ts";
import { appendChild, removeChild, render, replaceNode, setFields, styleOf } from "./json_text.ts";

const isListed = (path: JsonPath): boolean => typeof path.at(-1) === "number";

/** The text with a list of rules in it, where it had none or a lone rule. */
function withList({ text, format, entries: [first] }: Layer): string {
  const document = new JsonDocument(text);
  const { root, value } = document;
  const style = styleOf(text);
  const { newline } = style;
  if (!root) {
    const list = format === "shepherd" ? "[]" : `{${newline}${style.indent}"rules": []${newline}}`;
    return `${text}${/[^\r\n]$/.test(text) ? newline : ""}${list}${newline}`;
  }
  if (first && !isListed(first.path)) {
    const isWholeFile = first.path.length === 0 && format !== "shepherd";
    const { node } = document.nodeAt(first.path);
    return replaceNode(text, node!, (rule) => isWholeFile ? `{ "rules": [${rule}] }` : `[${rule}]`);
  }
  return root.type === "array" || "rules" in (value as JsonObject) ? text : setFields(text, root, { rules: [] }, style);
}

export function addRule(layer: Layer, rule: JsonObject): string {
  const document = new JsonDocument(withList(layer));
  const style = styleOf(document.text);
  const { node } = document.nodeAt(Array.isArray(document.value) ? [] : ["rules"]);
  return appendChild(document.text, node!, (indent) => render(rule, indent, style), style);
}

/** @param fields Those that are undefined are removed. */
export function changeRule({ text }: Layer, path: JsonPath, fields: JsonObject): string {
  return setFields(text, new JsonDocument(text).nodeAt(path).node!, fields, styleOf(text));
}

export function removeRule({ text, format }: Layer, path: JsonPath): string {
  const { node } = new JsonDocument(text).nodeAt(path);
  if (isListed(path)) return removeChild(text, node!);
  return replaceNode(text, node!, () => path.length === 0 && format !== "shepherd" ? `{ "rules": [] }` : "[]");
}
