/** Adds, changes and removes one rule in the text of a rule file. */
import type { JsonPath } from "../../base/problems.ts";
import type { JsonObject } from "../../base/values.ts";
import { appendChild, nodeAt, removeChild, render, replaceNode, setFields, styleOf } from "../../config/jsonc/text.ts";
import type { Layer } from "../../config/load/layer.ts";

const isListed = (path: JsonPath): boolean => typeof path.at(-1) === "number";

/** The text with a list of rules in it, where it had none or a lone rule. */
function withList({ text, format, entries: [first] }: Layer): string {
  const root = nodeAt(text, []);
  const style = styleOf(text);
  const { newline } = style;
  if (!root) {
    const list = format === "shepherd" ? "[]" : `{${newline}${style.indent}"rules": []${newline}}`;
    return `${text}${/[^\r\n]$/.test(text) ? newline : ""}${list}${newline}`;
  }
  if (first && !isListed(first.path)) {
    const isWholeFile = first.path.length === 0 && format !== "shepherd";
    return replaceNode(text, nodeAt(text, first.path)!, (rule) => isWholeFile ? `{ "rules": [${rule}] }` : `[${rule}]`);
  }
  return root.type === "array" || nodeAt(text, ["rules"]) ? text : setFields(text, root, { rules: [] }, style);
}

export function addRule(layer: Layer, rule: JsonObject): string {
  const text = withList(layer);
  const style = styleOf(text);
  return appendChild(
    text,
    nodeAt(text, ["rules"]) ?? nodeAt(text, [])!,
    (indent) => render(rule, indent, style),
    style,
  );
}

/** @param fields Those that are undefined are removed. */
export function changeRule({ text }: Layer, path: JsonPath, fields: JsonObject): string {
  return setFields(text, nodeAt(text, path)!, fields, styleOf(text));
}

export function removeRule({ text, format }: Layer, path: JsonPath): string {
  const node = nodeAt(text, path)!;
  if (isListed(path)) return removeChild(text, node);
  return replaceNode(text, node, () => path.length === 0 && format !== "shepherd" ? `{ "rules": [] }` : "[]");
}
