import type {
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import type { Firing } from "../lifecycle/events.ts";
import { isGuard } from "../lifecycle/hooks.ts";
import { BLOCKED, blockReason, clip, rewriteNote } from "../lifecycle/messages.ts";
import { printable } from "../lifecycle/printable.ts";
import { textOf } from "../lifecycle/recording.ts";
import type { Input } from "../matcher/call.ts";
import type { Session } from "./session.ts";

const ONCE = "Allow once";
const FOR_SESSION = "Allow for this session";
const BLOCK = "Block";
const LONGEST_SHOWN = 600;

interface Answer {
  readonly isAllowed: boolean;
  /** Absent when an earlier answer covered the call. */
  readonly note?: string;
}

function subjectOf(tool: string, input: Input): string {
  return typeof input.command === "string" ? input.command : `${tool} ${input.path ?? JSON.stringify(input)}`;
}

/** Applies the verdicts on tool calls and their results. */
export class ToolCalls {
  readonly #session: Session;
  /** A yes for the session covers one rule and one command or file. */
  readonly #allowed = new Set<string>();
  /** Calls nested in a script arrive together, and Pi shows one dialog at a time. */
  #lastDialog: Promise<unknown> = Promise.resolve();

  constructor(session: Session) {
    this.#session = session;
  }

  async onCall(
    { toolName: tool, input }: ToolCallEvent,
    ctx: ExtensionContext,
  ): Promise<ToolCallEventResult | undefined> {
    const session = this.#session;
    if (session.retry.name === "aborting") return { block: true, reason: `${BLOCKED} Its reply was interrupted.` };
    await session.refresh(ctx);
    const verdict = await session.judge({ type: "tool_call", tool, input: input as Input }, ctx);
    const guards = verdict.firings.filter(({ action }) => action === verdict.action && isGuard(action));
    const answer: Answer = verdict.action === "ask"
      ? await this.#ask(guards, subjectOf(tool, verdict.input!), ctx)
      : { isAllowed: verdict.action !== "block" };

    if (answer.note || !answer.isAllowed) {
      const allowed = verdict.action === "ask" ? answer.isAllowed : undefined;
      for (const firing of guards) session.record(firing, ctx, { note: answer.note, allowed });
    }
    for (const firing of verdict.firings.filter(({ action }) => !isGuard(action))) {
      if (firing.action !== "rewrite") session.record(firing, ctx);
      else if (answer.isAllowed) session.record(firing, ctx, { note: rewriteNote(tool, verdict.input!) });
    }
    if (!answer.isAllowed) return { block: true, reason: blockReason(guards, answer.note) };
    // Pi runs the object that it passed, so assigning a new one would change nothing.
    Object.assign(input, verdict.input);
  }

  async onResult({ toolName: tool, input, content, isError }: ToolResultEvent, ctx: ExtensionContext): Promise<void> {
    const verdict = await this.#session.judge(
      { type: "tool_result", tool, input, result: textOf(content), isError },
      ctx,
    );
    for (const firing of verdict.firings) this.#session.record(firing, ctx);
  }

  #ask(firings: readonly Firing[], subject: string, ctx: ExtensionContext): Promise<Answer> {
    if (!ctx.hasUI) {
      return Promise.resolve({
        isAllowed: false,
        note: "It needs the user's yes, and there is no way to ask in this mode.",
      });
    }
    const answer = this.#lastDialog.then(async (): Promise<Answer> => {
      const keys = firings.map(({ rule }) => JSON.stringify([rule, subject]));
      if (keys.every((key) => this.#allowed.has(key))) return { isAllowed: true };
      const shown = clip(subject, LONGEST_SHOWN);
      const reasons = firings.map(({ rule, reason, match }) =>
        `${rule}: ${reason}${shown === subject ? "" : `\nMatched: ${match}`}`
      );
      const title = printable(["pi-collie: allow this call?", shown, ...reasons].join("\n\n"));
      const choice = await ctx.ui.select(title, [ONCE, FOR_SESSION, BLOCK], { signal: ctx.signal });
      if (choice === FOR_SESSION) keys.forEach((key) => this.#allowed.add(key));
      if (choice !== ONCE && choice !== FOR_SESSION) return { isAllowed: false, note: "The user did not allow it." };
      return { isAllowed: true, note: `The user allowed it ${choice === ONCE ? "once" : "for this session"}.` };
    });
    this.#lastDialog = answer.catch(() => {});
    return answer;
  }
}
