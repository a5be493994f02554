import type { Span } from "../stream/view.ts";
import { isOption, mayTakeValue, readOption } from "./options.ts";

export interface Word {
  /** With quotes and escapes removed. Expansions that cannot be known stay as written. */
  readonly value: string;
  /** The word's place in the shell line or, when that cannot be told, a place that holds it. */
  readonly span: Span;
  /** The quote marks that the word stands inside of. Undefined when `span` is not the word's own. */
  readonly quoting: string | undefined;
  /** The word has an unquoted `*`, `?` or `[…]`. */
  readonly isGlob?: boolean;
}

export interface Option {
  readonly flag: string;
  readonly value?: string;
  /** The word that holds the value, or else the flag. */
  readonly word: Word;
}

export interface Operand {
  readonly word: Word;
  /** It follows an option that we do not know, so it may be that option's value. */
  readonly mayBeValue: boolean;
}

export interface Arguments {
  /** A bare `--` is listed as a flag. */
  readonly options: readonly Option[];
  readonly operands: readonly Operand[];
}

/** `/usr/bin/git` and `git.exe` are both `git`. */
export function programName(word: string): string {
  return word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).replace(/\.(?:exe|cmd)$/i, "");
}

/** One program that a shell line would run. */
export class Command {
  readonly program: string;
  /** The program's own word comes first. */
  readonly words: readonly Word[];
  /** Where earlier `cd` commands lead, as a shell would spell it. Empty for the working directory. */
  readonly directory: string;
  /** A heredoc or here-string that feeds it. */
  readonly stdin: Word | undefined;
  #arguments: Arguments | undefined;

  constructor(words: readonly Word[], directory: string, stdin?: Word) {
    this.program = programName(words[0].value);
    this.words = words;
    this.directory = directory;
    this.stdin = stdin;
  }

  get text(): string {
    return this.words.map(({ value }) => /^[^\s'"]+$/.test(value) ? value : JSON.stringify(value)).join(" ");
  }

  get arguments(): Arguments {
    return this.#arguments ??= this.#readArguments();
  }

  /** The options that are any of these flags. */
  given(...flags: string[]): Option[] {
    return this.arguments.options.filter(({ flag }) => flags.includes(flag));
  }

  #readArguments(): Arguments {
    const options: Option[] = [];
    const operands: Operand[] = [];
    let table = this.program;
    let optionsEnded = false;
    let mayBeValue = false;
    for (let index = 1; index < this.words.length; index++) {
      const word = this.words[index];
      if (!optionsEnded && word.value === "--") {
        options.push({ flag: "--", word });
        optionsEnded = true;
        mayBeValue = false;
      } else if (!optionsEnded && isOption(word.value)) {
        const { flags, value, takesNextWord } = readOption(table, word.value);
        for (const flag of flags.slice(0, -1)) options.push({ flag, word });
        const next = takesNextWord ? this.words[++index] : undefined;
        if (flags.length > 0) options.push({ flag: flags.at(-1)!, value: next?.value ?? value, word: next ?? word });
        mayBeValue = !takesNextWord && value === undefined && mayTakeValue(this.program, flags.at(-1)!);
      } else {
        operands.push({ word, mayBeValue });
        if (table === "git") table = `git ${word.value}`;
        mayBeValue = false;
      }
    }
    return { options, operands };
  }
}
