import { eastAsianWidth } from "get-east-asian-width";
import { printable } from "../../language/printable.ts";

/** The columns that a text fills on a terminal once it is printed. It must hold no tab or newline. */
export function widthOf(text: string): number {
  const shown = printable(text);
  if (/^[ -~]*$/.test(shown)) return shown.length;
  // A joined, toned or flag emoji is one wide cell, however many code points it has.
  const cells = shown.replace(/\p{RGI_Emoji}/gv, "  ").replace(/[\p{Mn}\p{Me}\p{Default_Ignorable_Code_Point}]/gu, "");
  return [...cells].reduce((width, char) => width + eastAsianWidth(char.codePointAt(0)!), 0);
}
