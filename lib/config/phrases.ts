/** Parts of messages for people. */
import { distance } from "fastest-levenshtein";
import { clip } from "../lifecycle/messages.ts";

const LONGEST_WORD = 100;
const LONGEST_LIST = 12;

const fold = (word: string): string => word.slice(0, LONGEST_WORD).toLowerCase().replace(/[_-]/g, "");

/** The known word that a given one is likely a slip for. */
export function closest(given: string, known: readonly string[]): string | undefined {
  const folded = fold(given);
  let fewest = given.length > 4 ? 3 : 2;
  let best: string | undefined;
  for (const word of known) {
    const edits = distance(folded, fold(word));
    if (edits < fewest) [best, fewest] = [word, edits];
  }
  return best;
}

/** "did you mean `x`?", or else the whole list. */
export function suggest(given: string, known: readonly string[]): string {
  const word = closest(given, known);
  return word ? `did you mean \`${word}\`?` : `use ${listOf(known)}`;
}

/** A word from a rule file, for a message. */
export function quoted(word: string): string {
  return `\`${clip(word, LONGEST_WORD)}\``;
}

export function listOf(words: readonly string[], conjunction = "or"): string {
  const shown = words.slice(0, LONGEST_LIST).map(quoted);
  if (words.length > LONGEST_LIST) shown.push("others");
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}` : shown.join("");
}

export function counted(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? noun : plural}`;
}
