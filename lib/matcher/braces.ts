const MOST_WORDS = 64;

/** `a{b,c}` as `ab` and `ac`. */
export function expandBraces(value: string): string[] {
  const words = [value];
  for (let at = 0; at < words.length && words.length < MOST_WORDS;) {
    const word = words[at];
    const braces = /\{([^{},]*,[^{}]*)\}/.exec(word);
    if (!braces) at++;
    else {
      const tail = word.slice(braces.index + braces[0].length);
      words.splice(at, 1, ...braces[1].split(",").map((choice) => word.slice(0, braces.index) + choice + tail));
    }
  }
  return [...new Set(words)];
}
