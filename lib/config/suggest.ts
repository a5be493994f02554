import { distance } from "fastest-levenshtein";

/** The known word that a given one is likely a slip for. */
export function closest(given: string, known: readonly string[]): string | undefined {
  const fold = (word: string): string => word.slice(0, 100).toLowerCase().replace(/[_-]/g, "");
  const [best] = known.map((word) => ({ word, edits: distance(fold(given), fold(word)) })).sort((a, b) =>
    a.edits - b.edits
  );
  return best && best.edits <= (given.length > 4 ? 2 : 1) ? best.word : undefined;
}

/** "did you mean `x`?", or else the whole list. */
export function suggest(given: string, known: readonly string[]): string {
  const word = closest(given, known);
  return word ? `did you mean \`${word}\`?` : `use ${listOf(known)}`;
}

export function listOf(words: readonly string[], conjunction = "or"): string {
  const quoted = words.map((word) => `\`${word}\``);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${conjunction} ${quoted.at(-1)}` : quoted.join("");
}
