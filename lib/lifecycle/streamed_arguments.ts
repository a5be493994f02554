/**
 * Follows the arguments of one `write` or `edit` as they stream, and says when the call so far is worth judging.
 * It only saves time: whatever it passes over is judged when the arguments are complete.
 */
import { attempt } from "../base/failure.ts";
import { lineKey, linesOf } from "../matcher/files/change.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { type JsonKeys, JsonStrings } from "../matcher/stream/json_strings.ts";
import { Watcher } from "../matcher/stream/watcher.ts";
import type { Input } from "../matcher/tools.ts";

/** What matters about the file, once its path is known. */
export interface Target {
  readonly patterns: readonly Pattern[];
  readonly text: string;
}

interface NewText {
  oldText?: string;
  /** The lines that are whole. */
  lines: string;
  rest: string;
}

/** Judging reads the whole file, so after a few false alarms it waits for the text to grow by half. */
const FREE_ALARMS = 8;

export class StreamedArguments {
  readonly #json = new JsonStrings((...parts) => this.#onText(...parts));
  readonly #targetAt: (path: string) => Target;
  /** By the edit's index. A write has one. */
  readonly #texts = new Map<string, NewText>();
  readonly #open = { path: "", oldText: "" };
  #path: string | undefined;
  #watch: { patterns: readonly Pattern[]; known: Set<string>; watchers?: Watcher[] } | undefined;
  #unread: string[] = [];
  #isSuspect = false;
  #length = 0;
  #alarms = 0;
  #quietUntil = 0;

  constructor(targetAt: (path: string) => Target) {
    this.#targetAt = targetAt;
  }

  /** Returns the input so far, cut to whole lines, when a line that the file lacks has matched. */
  push(delta: string): Input | undefined {
    this.#length += delta.length;
    this.#json.push(delta);
    if (this.#path === undefined) return undefined;
    for (const line of this.#unread.splice(0)) this.#read(line);
    const texts = this.#isSuspect && this.#length >= this.#quietUntil ? [...this.#texts] : [];
    if (texts.length === 0 || texts.some(([key, { oldText }]) => key !== "content" && oldText === undefined)) return;
    this.#isSuspect = false;
    if (++this.#alarms > FREE_ALARMS) this.#quietUntil = this.#length * 1.5;
    const edits = texts.map(([, { oldText, lines }]) => ({ oldText, newText: lines }));
    return this.#texts.has("content") ? { path: this.#path, content: edits[0].newText } : { path: this.#path, edits };
  }

  #onText(keys: JsonKeys, piece: string, isEnd: boolean): void {
    const key = keys.at(-1);
    const textOf = (): NewText => {
      const name = key === "content" ? key : String(keys.slice(0, -1));
      return this.#texts.get(name) ?? this.#texts.set(name, { lines: "", rest: "" }).get(name)!;
    };
    if (key === "path" || key === "oldText") {
      this.#open[key] += piece;
      if (!isEnd) return;
      if (key === "path") this.#path ??= this.#open.path;
      else textOf().oldText = this.#open.oldText;
      this.#open[key] = "";
    } else if (key === "content" || key === "newText") {
      const text = textOf();
      const cut = isEnd ? piece.length : piece.lastIndexOf("\n") + 1;
      if (cut === 0 && !isEnd) return void (text.rest += piece);
      const whole = text.rest + piece.slice(0, cut);
      text.lines += whole;
      text.rest = piece.slice(cut);
      for (const line of linesOf(whole)) this.#unread.push(line);
    }
  }

  #read(line: string): void {
    if (!this.#watch) {
      const { patterns, text } = this.#targetAt(this.#path!);
      this.#watch = { patterns, known: new Set(patterns.length > 0 ? linesOf(text).map(lineKey) : []) };
    }
    const watch = this.#watch;
    // A line that the file has may only be moving, which nothing short of the whole call tells.
    if (watch.known.has(lineKey(line))) return void (watch.watchers = undefined);
    watch.watchers ??= watch.patterns.map((pattern) => new Watcher(pattern));
    if (!watch.watchers.some((watcher) => watcher.append(`${line}\n`) && attempt(() => watcher.scan(false)))) return;
    this.#isSuspect = true;
    watch.watchers = undefined;
  }
}
