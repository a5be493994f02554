/** The responses of tools that we know nothing of, such as MCP tools. */
import { isObject, mapStrings } from "../base/values.ts";
import type { Hide } from "../lifecycle/redaction.ts";

/** Their values are tags and encoded media, which no model reads as text. */
const NOT_TEXT = ["type", "mimeType", "base64"];

/** The text that the model reads. */
export function textIn(response: unknown): string {
  if (typeof response === "string") return response;
  const blocks = isObject(response) ? response.content : response;
  if (typeof blocks === "string") return blocks;
  if (!Array.isArray(blocks)) return JSON.stringify(response) ?? "";
  const texts = blocks.flatMap((block) => block?.text ?? block?.resource?.text ?? []);
  const structured = isObject(response) ? JSON.stringify(response.structuredContent) : undefined;
  return texts.join("\n") || (structured ?? "");
}

/** The same shape, with each text hidden. Undefined when there is nothing to hide. */
export function withoutSecrets(response: unknown, hide: Hide): unknown {
  let isChanged = false;
  const hidden = mapStrings({ response }, (text, key) => {
    const isFieldName = key === undefined && /^[a-zA-Z_]{1,20}$/.test(text);
    const shown = isFieldName || NOT_TEXT.includes(key!) ? text : hide(text);
    isChanged ||= shown !== text;
    return shown;
  });
  return isChanged ? hidden.response : undefined;
}
