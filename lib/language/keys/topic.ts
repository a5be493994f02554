/** Whether a message speaks of what a phrase does. */

const SMALL_WORDS = new Set(
  ("a an the this that these those some any my your our their its his her of in on at to for with from by as about and or " +
    "is are was were be been being it i you we they so too very just only really merely simply actually even exactly " +
    "necessarily more much there here what which how s t all either caused due because 的 了 是 在 有 和 与 或 也 都 就 很 太 一个 一种 " +
    "一 个 种 这 那 这个 那个 你 我 你的 我的 因为 由于 导致 造成 引起 出在 出 在于 本身 什么 上 里 中 被").split(" "),
);
/** These count only where the phrase has nothing more exact. */
const VAGUE_WORDS = new Set(
  "problem issue bug error fault matter question thing failure 问题 原因 错误 故障".split(" "),
);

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

export function isAbout(message: string, phrase: string): boolean {
  const words = wordsOf(phrase).filter((word) => !SMALL_WORDS.has(word));
  const exact = words.filter((word) => !VAGUE_WORDS.has(word) && !VAGUE_WORDS.has(word.replace(/s$/, "")));
  const main = exact.length > 0 ? exact : words;
  // Chinese is cut into words differently from one sentence to the next, so its words are looked for as text.
  const said = new Set(wordsOf(message.replace(/\p{sc=Han}/gu, " ")).map(stemOf));
  return main.length > 0 &&
    main.every((word) => /\p{sc=Han}/u.test(word) ? message.includes(word) : said.has(stemOf(word)));
}
