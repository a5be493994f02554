/** Reads the strings of a JSON text as it arrives. Like Pi, it lets raw control characters and bad escapes through. */

export type JsonKeys = readonly (string | number)[];

const ESCAPES: Readonly<Record<string, string>> = {
  n: "\n",
  t: "\t",
  r: "\r",
  b: "\b",
  f: "\f",
  '"': '"',
  "\\": "\\",
  "/": "/",
};
const ESCAPE_OR_END = /["\\]/g;

export class JsonStrings {
  readonly #onText: (keys: JsonKeys, text: string, isEnd: boolean) => void;
  /** For each open container: the index in a list, or the key in an object. */
  readonly #keys: (string | number)[] = [];
  #state: "value" | "key" | "in value" | "in key" = "value";
  /** An escape that was cut in two. */
  #held = "";

  /** @param onText Gets each piece of each string value. */
  constructor(onText: (keys: JsonKeys, text: string, isEnd: boolean) => void) {
    this.#onText = onText;
  }

  push(delta: string): void {
    const text = this.#held + delta;
    this.#held = "";
    for (let at = 0; at < text.length;) {
      if (this.#state.startsWith("in")) at = this.#string(text, at);
      else this.#mark(text[at++]);
    }
  }

  #mark(char: string): void {
    const keys = this.#keys;
    const last = keys.at(-1);
    if (char === '"') this.#state = this.#state === "key" ? "in key" : "in value";
    else if (char === ":") this.#state = "value";
    else if (char === "}" || char === "]") keys.pop();
    else if (char === "{" || char === "[" || (char === "," && last !== undefined)) {
      const next = char === "[" ? 0 : char === "," && typeof last === "number" ? last + 1 : "";
      keys[keys.length - (char === "," ? 1 : 0)] = next;
      this.#state = next === "" ? "key" : "value";
    }
  }

  /** Returns where to go on. */
  #string(text: string, from: number): number {
    ESCAPE_OR_END.lastIndex = from;
    const stop = ESCAPE_OR_END.exec(text)?.index ?? text.length;
    let piece = text.slice(from, stop);
    let next = stop + 1;
    if (text[stop] === "\\") {
      const escape = /^\\(?:u[\da-f]{0,4}|[^]|$)/i.exec(text.slice(stop, stop + 6))![0];
      next = stop + escape.length;
      if (next === text.length && /^\\(?:u.{0,3})?$/.test(escape)) this.#held = escape;
      else {piece += escape.length === 6
          ? String.fromCharCode(parseInt(escape.slice(2), 16))
          : ESCAPES[escape.slice(1)] ?? escape;}
    }
    const isEnd = text[stop] === '"';
    if (this.#state === "in key") this.#keys[this.#keys.length - 1] += piece;
    else this.#onText(this.#keys, piece, isEnd);
    if (isEnd) this.#state = "value";
    return next;
  }
}
