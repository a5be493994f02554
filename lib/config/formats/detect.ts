import { basename } from "node:path";
import { isObject } from "../raw.ts";
import { looksLikeRule } from "./rule_list.ts";
import type { Format } from "./translation.ts";

/** The format of a file that the user named: its content decides, and its name where the content could be either. */
export function detectFormat(value: unknown, source: string): Format {
  const name = basename(source);
  if (/^collie\.jsonc?$/.test(name)) return "collie";
  const listed = isObject(value) && "rules" in value ? value.rules : value;
  const rules = Array.isArray(listed) ? listed : [listed];
  const has = (key: string): boolean => rules.some((rule) => isObject(rule) && key in rule);
  if (has("correctionPrompt") && !has("reason")) return "whoasked";
  if (Array.isArray(value)) return has("name") && !has("comment") ? "collie" : "shepherd";
  if (name.startsWith("shepherd-rules") || (looksLikeRule(value) && has("comment"))) return "shepherd";
  return name.includes("whoasked") && !has("reason") ? "whoasked" : "collie";
}
