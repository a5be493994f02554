import { ACTION_NAMES, ACTIONS } from "./actions.ts";
import type { Action, Hook } from "./events.ts";

export interface HookSpec {
  readonly when: string;
  /** What its conditions look at. */
  readonly subject: "reply" | "call" | "nothing";
  /** The action of a rule that names none. */
  readonly action: Action;
  /** The fields that a pattern may test. A call also has `input.KEY`. */
  readonly fields: readonly string[];
}

const ON_REPLY = { subject: "reply", fields: ["text", "thinking"] } as const;
const CALL_FIELDS = ["command", "path", "text", "glob"];

export const HOOKS: Readonly<Record<Hook, HookSpec>> = {
  message_update: { ...ON_REPLY, when: "while a reply streams", action: "retry" },
  tool_call: { when: "before a tool runs", subject: "call", action: "block", fields: CALL_FIELDS },
  tool_result: { when: "after a tool has run", subject: "call", action: "notify", fields: [...CALL_FIELDS, "result"] },
  message_end: { ...ON_REPLY, when: "after each reply", action: "notify" },
  agent_end: { ...ON_REPLY, when: "when a run ends", action: "notify" },
  session_compact: { when: "after compaction", subject: "nothing", action: "notify", fields: [] },
  session_shutdown: { when: "when the session closes", subject: "nothing", action: "notify", fields: [] },
};

export const HOOK_NAMES: readonly Hook[] = Object.keys(HOOKS) as Hook[];
export const CALL_HOOKS: readonly Hook[] = ["tool_call", "tool_result"];

/** The default comes first. */
export function actionsOn(hook: Hook): Action[] {
  return [...new Set([HOOKS[hook].action, ...ACTION_NAMES.filter((action) => ACTIONS[action].hooks.includes(hook))])];
}

/** A reply that ended this way restarts nothing, and its tool calls never run. */
export function wasCutOff(stopReason: string): boolean {
  return stopReason === "aborted" || stopReason === "error";
}
