import type { Action, Hook } from "./events.ts";

export interface HookFacts {
  readonly when: string;
  /** What its conditions look at. */
  readonly subject: "reply" | "call" | "nothing";
  /** The default comes first. */
  readonly actions: readonly Action[];
  /** The fields that a pattern may test. A call also has `input.KEY`. */
  readonly fields: readonly string[];
}

const REPLY_FIELDS = ["text", "thinking"];
const CALL_FIELDS = ["command", "path", "text", "glob"];

/** Drives validation, the JSON Schema and the table in the rule reference. */
export const HOOKS: Readonly<Record<Hook, HookFacts>> = {
  message_update: {
    when: "while a reply streams",
    subject: "reply",
    actions: ["retry", "notify"],
    fields: REPLY_FIELDS,
  },
  tool_call: {
    when: "before a tool runs",
    subject: "call",
    actions: ["block", "ask", "rewrite", "notify", "steer"],
    fields: CALL_FIELDS,
  },
  tool_result: {
    when: "after a tool has run",
    subject: "call",
    actions: ["notify", "steer"],
    fields: [...CALL_FIELDS, "result"],
  },
  message_end: { when: "after each reply", subject: "reply", actions: ["notify", "steer"], fields: REPLY_FIELDS },
  agent_end: { when: "when a run ends", subject: "reply", actions: ["notify", "steer"], fields: REPLY_FIELDS },
  session_compact: { when: "after compaction", subject: "nothing", actions: ["notify"], fields: [] },
  session_shutdown: { when: "when the session closes", subject: "nothing", actions: ["notify"], fields: [] },
};

export const HOOK_NAMES: readonly Hook[] = Object.keys(HOOKS) as Hook[];

/** Strictest first. */
export const ACTIONS: readonly Action[] = ["retry", "block", "ask", "rewrite", "steer", "notify"];

export function isGuard(action: string): boolean {
  return action === "block" || action === "ask";
}

/** A reply that ended this way restarts nothing, and its tool calls never run. */
export function wasCutOff(stopReason: string): boolean {
  return stopReason === "aborted" || stopReason === "error";
}
