/** The end of a call: rules judge its result, and then what it turned out to change. */
import type { Event, Verdict } from "../language/events.ts";
import type { ObservedChanges } from "../work/watch.ts";
import { judgeChanges } from "./aftermath.ts";
import { judgeEvent } from "./answers.ts";
import type { SessionCore } from "./core.ts";
import type { ResultChange, ToolCall, ToolResult } from "./host.ts";
import type { OpenCall, OpenCalls } from "./open_calls.ts";
import { ALLOWED_ONCE } from "./questions.ts";
import { readProbe, removeProbe } from "./status_probe.ts";
import { recordSteps } from "./step_runs.ts";

type ResultEvent = Extract<Event, { type: "tool_result" }>;

export class Results {
  readonly #session: SessionCore;
  readonly #calls: OpenCalls;
  /** The results that are being judged. */
  readonly #judging = new Set<Promise<Verdict>>();

  constructor(session: SessionCore, calls: OpenCalls) {
    this.#session = session;
    this.#calls = calls;
  }

  async judge(call: ToolCall, { text: result, ...status }: ToolResult): Promise<ResultChange> {
    const session = this.#session;
    const { id, tool, input, directory } = call;
    const open = this.#calls.close(id);
    if (open) this.#reopen(open, call);
    // A call can have a result and no gate, as when the host finds its arguments invalid.
    else session.storeEvent({ type: "tool_call", id, tool, input, directory });

    const original = this.#originalOf(call);
    const event = {
      type: "tool_result",
      id,
      tool,
      input,
      original,
      directory,
      result,
      ...status,
    } as const;
    // The snapshot comes first, as a rule's `fails` may change files too.
    const changes = await session.learnSecretsDuring(this.#changesBy(open, true));
    const verdict = await this.#judgeResult(call, event);
    for (const firing of verdict.firings) this.#calls.record(call, firing);
    const shown = session.host.hasTranscript ? undefined : session.engine.linesShownBy(id);
    session.storeEvent({ ...event, shown });
    // Text that is added to the result of a script's call never reaches the model.
    const takesNote = !call.isNested && !call.takesNoNote;
    const note = await this.#judgeChanges(changes, event, takesNote ? id : undefined);
    session.storeCall(id);
    return { text: verdict.result, note };
  }

  /** For a call that was let through, and has no result. */
  async abandon(id: string): Promise<void> {
    const session = this.#session;
    const open = this.#calls.close(id);
    if (!open) return;
    if (open.statusFile) removeProbe(open.statusFile);
    for (const firing of open.unanswered) {
      // The host has shown the model the user's question at most, and not the rule's reason.
      const note = "The call did not run, as it did not get the user's yes.";
      this.#calls.record(open, firing, { note, allowed: false, forModel: true });
    }
    const input = session.engine.pendingCall(id)?.input ?? {};
    const event = { type: "tool_result", tool: open.tool, input } as const;
    session.engine.refuse(id);
    session.storeEvent({ ...event, id, record: { status: "blocked", met: {} } });
    session.storeCall(id);
    // The calls that overlapped this one have waited for it.
    await this.#judgeChanges(await this.#changesBy(open, false), event, undefined);
  }

  /** Takes up what the gate left for the result, which may have been in another process. */
  #reopen(open: OpenCall, { id, input }: ToolCall): void {
    const session = this.#session;
    session.engine.reopenCall(id, input, session.facts());
    if (open.statusFile) readProbe(session, id, open.statusFile);
    for (const firing of open.unanswered) {
      this.#calls.record(open, firing, { note: ALLOWED_ONCE, allowed: true });
    }
  }

  /** What the model wrote, if the call ran as something else. */
  #originalOf({ id, original }: ToolCall): ToolCall["original"] {
    return original ?? this.#session.engine.past.pendingCall(id)?.call?.original;
  }

  async #changesBy(
    open: OpenCall | undefined,
    hasRun: boolean,
  ): Promise<ObservedChanges | undefined> {
    if (!open?.isWatched) return undefined;
    const watch = await this.#session.loadWatch();
    return await watch.afterRun(open.id, hasRun);
  }

  #judgeResult(call: ToolCall, event: ResultEvent): Promise<Verdict> {
    const session = this.#session;
    const judge = async (): Promise<Verdict> => {
      await session.learned?.vet(event.result!, event.input.path);
      const { result: text = "", isError = false, isStatusUnknown } = event;
      await recordSteps(call, { text, isError, isStatusUnknown }, session);
      return await judgeEvent(session, event);
    };
    const judging = judge();
    this.#judging.add(judging);
    return judging.finally(() => this.#judging.delete(judging));
  }

  /** @param openCall The call whose result can still be added to. */
  async #judgeChanges(
    changes: ObservedChanges | undefined,
    event: ResultEvent,
    openCall: string | undefined,
  ): Promise<string | undefined> {
    if (!changes) return undefined;
    // The results of the calls that overlapped this one must be in history first.
    await Promise.allSettled(this.#judging);
    return await judgeChanges(changes, openCall, event, this.#session);
  }
}
