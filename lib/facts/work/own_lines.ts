/** How much of the user's own content another text still holds. */
import type { Buffer } from "node:buffer";
import { linesOf } from "../../matcher/files/change.ts";

const BLOCK_BYTES = 32;
/** A shorter piece turns up in any long text by chance. */
const SHORTEST_SOUGHT = 8;
const MOST_SOUGHT = 500;

/** A formatter changes spaces, quotes, commas and brackets, and the line is still the user's. */
const squeezed = (text: string): string => text.replace(/[\s"'`,;(){}[\]]+/g, "");
const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The lines of a text, or the blocks of a binary file, each under the key that it is compared by. */
export function piecesOf(bytes: Buffer | undefined): Map<string, string> {
  const pieces = new Map<string, string>();
  if (!bytes?.includes(0)) { for (const line of linesOf(`${bytes ?? ""}`)) pieces.set(squeezed(line), line); }
  else {
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      pieces.set(bytes.toString("latin1", at, at + BLOCK_BYTES).replace(/^\0+$/, ""), "");
    }
  }
  pieces.delete("");
  return pieces;
}

export class OwnLines {
  readonly #own: Map<string, string>;
  readonly #committed: ReadonlyMap<string, string>;

  /** @param agents The keys of lines that the agent added before the user last saved the file. */
  constructor(users: Buffer, committed: Buffer | undefined, agents: ReadonlySet<string> = new Set()) {
    this.#committed = piecesOf(committed);
    this.#own = new Map([...piecesOf(users)].filter(([key]) => !this.#committed.has(key) && !agents.has(key)));
  }

  get keys(): string[] {
    return [...this.#own.keys()];
  }

  /**
   * The keys of the lines that a later content lacks.
   *
   * @param isEdited The file was edited in place, so a new line with most of an old one's words is that line.
   */
  missingFrom(bytes: Buffer | undefined, isEdited: boolean): string[] {
    const pieces = piecesOf(bytes);
    const missing = this.keys.filter((key) => !pieces.has(key));
    const fresh = [...pieces].filter(([key]) => !this.#committed.has(key) && !this.#own.has(key));
    if (missing.length === 0 || fresh.length === 0 || bytes!.includes(0)) return missing;
    const [whole, committed] = [squeezed(`${bytes}`), [...this.#committed.keys()].join("")];
    const words = new Set(isEdited ? fresh.flatMap(([, line]) => wordsOf(line)) : []);
    // A long file is judged by a sample, as each search goes through the whole text.
    const step = Math.ceil(missing.length / MOST_SOUGHT);
    let isRewrapped = false;
    return missing.filter((key, index) => {
      if (index % step === 0) {
        isRewrapped = key.length >= SHORTEST_SOUGHT && whole.includes(key) && !committed.includes(key);
      }
      const own = wordsOf(this.#own.get(key)!);
      return !isRewrapped && !(isEdited && 2 * own.filter((word) => words.has(word)).length >= Math.max(own.length, 1));
    });
  }
}
