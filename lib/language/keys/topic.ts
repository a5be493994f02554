/** Whether a message speaks of what a phrase does. */
import { isListed, type Lists } from "../lists.ts";

let segmenter: Intl.Segmenter | undefined;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{sc=Han}+|[^\P{L}\p{sc=Han}]+\d*|\d+/gu)?.flatMap((run) => {
    if (!/\p{sc=Han}/u.test(run)) return [run];
    return [...(segmenter ??= new Intl.Segmenter("zh", { granularity: "word" })).segment(run)].map(({ segment }) =>
      segment
    );
  }) ?? [];
}

const stemOf = (word: string): string => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, "");

export function mentions(message: string, phrase: string, { smallWords, vagueWords }: Lists): boolean {
  const words = wordsOf(phrase).filter((word) => !isListed(smallWords, word));
  const exact = words.filter((word) => !isListed(vagueWords, word) && !isListed(vagueWords, word.replace(/s$/, "")));
  const main = exact.length > 0 ? exact : words;
  // Chinese is cut into words differently from one sentence to the next, so its words are looked for as text.
  const said = new Set(wordsOf(message.replace(/\p{sc=Han}/gu, " ")).map(stemOf));
  return main.length > 0 &&
    main.every((word) => /\p{sc=Han}/u.test(word) ? message.includes(word) : said.has(stemOf(word)));
}
