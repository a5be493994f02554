/** Turns the entries of a recorded Pi session back into events. Entries are untrusted JSON. */
import type { Event } from "../../language/events.ts";
import { wasCutOff } from "../../language/hooks.ts";
import type { CallRecord } from "../../language/past.ts";
import type { RecordedEvent } from "../../lifecycle/engine.ts";
import { BLOCKED, INTERRUPTED } from "../../lifecycle/messages.ts";
import { asPiRuns, type Input } from "../../matcher/tools.ts";
import { CALL_ENTRY, isStoredCall } from "./records.ts";

const objectOf = (value: unknown): Input => value !== null && typeof value === "object" ? value as Input : {};
const objectsIn = (value: unknown): Input[] => Array.isArray(value) ? value.map(objectOf) : [];

/** The blocks of one type in a message's content, joined by newlines. */
export function textOf(content: unknown, type: "text" | "thinking" = "text"): string {
  if (typeof content === "string") return type === "text" ? content : "";
  return objectsIn(content).map((block) => block.type === type ? block[type] : undefined)
    .filter((text) => typeof text === "string" && text !== "").join("\n");
}

export class RecordingReader {
  /** The tools on offer, where the recording tells. */
  tools: string[] | undefined;
  #awaitingResult = new Map<string, { tool: string; input: Input }>();
  /** Of the last reply's calls. Some providers use an id again in a later reply. */
  #records = new Map<string, CallRecord>();

  /** Entries must come in the order of one branch. */
  eventsOf(entry: unknown): RecordedEvent[] {
    const { type, message: recorded, customType, data } = objectOf(entry);
    if (customType === CALL_ENTRY && isStoredCall(data)) this.#records.set(data.call, data);
    if (type === "compaction") return [{ type: "session_compact" }];
    if (type !== "message") return [];
    const message = objectOf(recorded);
    if (message.role === "system") this.#changeTools(message);
    if (message.role === "user") return [{ type: "input", text: textOf(message.content) }];
    if (message.role === "assistant") return this.#reply(message);
    return message.role === "toolResult" ? this.#result(message) : [];
  }

  #changeTools({ toolsAdded, toolsRemoved }: Input): void {
    const names = (list: unknown): string[] =>
      Array.isArray(list) ? list.map((tool) => String(objectOf(tool).name ?? tool)) : [];
    if (!toolsAdded && !toolsRemoved) return;
    const removed = names(toolsRemoved);
    this.tools = [...(this.tools ?? []).filter((name) => !removed.includes(name)), ...names(toolsAdded)];
  }

  #reply({ content, stopReason: recorded = "stop", errorMessage }: Input): RecordedEvent[] {
    const text = textOf(content);
    const thinking = textOf(content, "thinking");
    // A reply that we interrupted is played as it stood then, so that a hit in its last words is found again.
    const wasInterrupted = String(errorMessage).startsWith(INTERRUPTED);
    const stopReason = wasInterrupted ? "stop" : String(recorded);
    const ranCalls = !wasInterrupted && !wasCutOff(stopReason);
    // A reply that was cut off is not judged at its end, but what it streamed before that was.
    const deltas: Event[] = [
      { type: "message_update", delta: thinking, field: "thinking" },
      { type: "message_update", delta: text },
    ];
    const calls = ranCalls ? objectsIn(content).filter(({ type }) => type === "toolCall") : [];
    [this.#awaitingResult, this.#records] = [new Map(), new Map()];
    return [
      { type: "message_start" },
      ...wasCutOff(stopReason) ? deltas : [],
      { type: "message_end", text, thinking, stopReason },
      ...calls.map((block): RecordedEvent => {
        const call = { tool: String(block.name), input: asPiRuns(String(block.name), objectOf(block.arguments)) };
        this.#awaitingResult.set(String(block.id), call);
        return { type: "tool_call", id: String(block.id), ...call };
      }),
      ...calls.length === 0 && !wasInterrupted ? [{ type: "agent_end" } as const] : [],
    ];
  }

  #result({ toolCallId, content, isError, nestedCalls }: Input): RecordedEvent[] {
    const id = String(toolCallId);
    const call = this.#awaitingResult.get(id);
    const result = textOf(content);
    // Pi reports no result to extensions for a call that was blocked.
    if (!call || (isError && result.startsWith(BLOCKED))) return [];
    const nested = objectsIn(objectOf(nestedCalls).calls).flatMap((each): RecordedEvent[] => {
      const inner = { id: String(each.id), tool: String(each.name), input: objectOf(each.arguments) };
      const outcome = { isError: each.status !== "ok", record: this.#records.get(inner.id) };
      if (String(each.error).startsWith(BLOCKED)) return [{ type: "tool_call", ...inner }];
      return [{ type: "tool_call", ...inner }, { type: "tool_result", ...inner, ...outcome }];
    });
    return [...nested, {
      type: "tool_result",
      id,
      ...call,
      result,
      isError: isError === true,
      record: this.#records.get(id),
    }];
  }
}
