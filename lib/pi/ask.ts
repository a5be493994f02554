import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Firing } from "../lifecycle/events.ts";
import { clip } from "../lifecycle/messages.ts";
import { printable } from "../lifecycle/printable.ts";
import type { Input } from "../matcher/call.ts";

const ONCE = "Allow once";
const FOR_SESSION = "Allow for this session";
const BLOCK = "Block";
const LONGEST_SHOWN = 600;

export interface Answer {
  readonly isAllowed: boolean;
  /** Absent when an earlier answer covered the call. */
  readonly note?: string;
}

/** Puts the calls that `ask` rules stop to the user. */
export class Asker {
  /** A yes for the session covers one rule and one command or file. */
  readonly #allowed = new Set<string>();
  /** Calls nested in a script arrive together, and Pi shows one dialog at a time. */
  #lastDialog: Promise<unknown> = Promise.resolve();

  ask(firings: readonly Firing[], tool: string, input: Input, ctx: ExtensionContext): Promise<Answer> {
    const subject = typeof input.command === "string"
      ? input.command
      : `${tool} ${input.path ?? JSON.stringify(input)}`;
    const answer = this.#lastDialog.then(() => this.#askNow(firings, subject, ctx));
    this.#lastDialog = answer.catch(() => {});
    return answer;
  }

  async #askNow(firings: readonly Firing[], subject: string, ctx: ExtensionContext): Promise<Answer> {
    if (!ctx.hasUI) {
      return { isAllowed: false, note: "It needs the user's yes, and there is no way to ask in this mode." };
    }
    const keys = firings.map(({ rule }) => JSON.stringify([rule, subject]));
    if (keys.every((key) => this.#allowed.has(key))) return { isAllowed: true };

    const shown = clip(subject, LONGEST_SHOWN);
    const reasons = firings.map(({ rule, reason, match }) =>
      `${rule}: ${reason}${shown === subject ? "" : `\nMatched: ${match}`}`
    );
    const title = printable(["pi-collie: allow this call?", shown, ...reasons].join("\n\n"));
    const choice = await ctx.ui.select(title, [ONCE, FOR_SESSION, BLOCK], { signal: ctx.signal });
    if (choice !== ONCE && choice !== FOR_SESSION) return { isAllowed: false, note: "The user did not allow it." };
    if (choice === FOR_SESSION) keys.forEach((key) => this.#allowed.add(key));
    return { isAllowed: true, note: `The user allowed it ${choice === ONCE ? "once" : "for this session"}.` };
  }
}
