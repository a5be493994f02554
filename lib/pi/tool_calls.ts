import type {
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolExecutionEndEvent,
  ToolExecutionStartEvent,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { isGuard } from "../lifecycle/hooks.ts";
import { BLOCKED, blockReason, rewriteNote } from "../lifecycle/messages.ts";
import { textOf } from "../lifecycle/recording.ts";
import type { Input } from "../matcher/call.ts";
import { type Answer, Asker } from "./ask.ts";
import type { Session } from "./session.ts";

/** Applies the verdicts on tool calls and their results. */
export class ToolCalls {
  readonly #session: Session;
  readonly #asker = new Asker();
  /** By call id: what the model wrote, for calls that a rewrite changed. */
  readonly #originals = new Map<string, Input>();
  /** By call id: calls that Pi has not put to us. It never does for an unknown tool or invalid arguments. */
  readonly #unjudged = new Map<string, Input>();

  constructor(session: Session) {
    this.#session = session;
  }

  onAttempt({ toolCallId, args }: ToolExecutionStartEvent): void {
    this.#unjudged.set(toolCallId, { ...args });
  }

  async onCall(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const session = this.#session;
    const { toolCallId, toolName: tool } = event;
    const input = event.input as Input;
    this.#unjudged.delete(toolCallId);
    if (session.retry.name === "aborting") return { block: true, reason: `${BLOCKED} Its reply was interrupted.` };
    await session.refresh(ctx);
    const { action, firings, input: final = input } = await session.judge({ type: "tool_call", tool, input }, ctx);
    const guards = firings.filter((firing) => firing.action === action && isGuard(action));
    const { isAllowed, note }: Answer = action === "ask"
      ? await this.#asker.ask(guards, tool, final, ctx)
      : { isAllowed: action !== "block" };

    if (note || !isAllowed) {
      for (const firing of guards) {
        session.record(firing, ctx, { note, allowed: action === "ask" ? isAllowed : undefined });
      }
    }
    for (const firing of firings.filter((firing) => !isGuard(firing.action))) {
      if (firing.action !== "rewrite") session.record(firing, ctx);
      else if (isAllowed) session.record(firing, ctx, { note: rewriteNote(tool, final) });
    }
    if (!isAllowed) return { block: true, reason: blockReason(guards, note) };
    if (final === input) return undefined;
    this.#originals.set(toolCallId, { ...input });
    // Pi runs the object that it passed, so assigning a new one would change nothing.
    Object.assign(input, final);
  }

  async onResult(
    { toolCallId, toolName: tool, input, content, isError }: Pick<
      ToolResultEvent,
      "toolCallId" | "toolName" | "input" | "content" | "isError"
    >,
    ctx: ExtensionContext,
  ): Promise<void> {
    const original = this.#originals.get(toolCallId);
    const event = { type: "tool_result", tool, input, original, result: textOf(content), isError } as const;
    for (const firing of (await this.#session.judge(event, ctx)).firings) this.#session.record(firing, ctx);
  }

  /** A model that keeps sending invalid calls is stuck too, so they count as failed results. */
  async onAttemptEnd(event: ToolExecutionEndEvent, ctx: ExtensionContext): Promise<void> {
    const input = this.#unjudged.get(event.toolCallId);
    this.#unjudged.delete(event.toolCallId);
    this.#originals.delete(event.toolCallId);
    if (input && event.isError && !ctx.signal?.aborted) {
      await this.onResult({ ...event, input, content: event.result?.content }, ctx);
    }
  }
}
