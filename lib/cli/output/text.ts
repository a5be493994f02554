import { eastAsianWidth } from "get-east-asian-width";
import { clip } from "../../lifecycle/messages.ts";
import { printable } from "../../lifecycle/printable.ts";

/** The columns that a text fills on a terminal once it is printed. It must hold no tab or newline. */
export function widthOf(text: string): number {
  const shown = printable(text);
  if (/^[ -~]*$/.test(shown)) return shown.length;
  // A joined, toned or flag emoji is one wide cell, however many code points it has.
  const cells = shown.replace(/\p{RGI_Emoji}/gv, "  ").replace(/[\p{Mn}\p{Me}\p{Default_Ignorable_Code_Point}]/gu, "");
  return [...cells].reduce((width, char) => width + eastAsianWidth(char.codePointAt(0)!), 0);
}

export function oneLine(text: string, most = 100): string {
  return clip(text.replace(/\s+/g, " ").trim(), most);
}
