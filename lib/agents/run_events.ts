/** The events of a session and of a run: starts, prompts and ends. */
import { hashOf } from "../language/call_ids.ts";
import { advice, correction } from "../lifecycle/messages.ts";
import type { Answer } from "./adapter.ts";
import { ALLOW_MESSAGE, type HookState } from "./hook_host.ts";
import { callIdOf, isSubagentCall, type Payload } from "./payload.ts";
import { removeExpiredSessions } from "./session_file.ts";
import { abandonCalls, type Hook, settleCalls, takeAdvice } from "./tool_events.ts";

/** A monitor can print without end while the model is idle. */
const MOST_WITHHELD_CHARS = 8000;
const SECRET_IN_EVENT =
  "pi-collie: a monitor printed a secret. The model gets the rest with its next call or your next message.";

/** A subagent may work on in the background, so its calls stay open. */
async function endOwnCalls(payload: Payload, hook: Hook): Promise<void> {
  await settleCalls(payload, hook);
  await abandonCalls(hook.session, (id) => !isSubagentCall(id));
}

export async function onSessionStart(payload: Payload, hook: Hook): Promise<Answer> {
  const { session, host, adapter } = hook;
  if (payload.source === "compact") await session.compacted();
  else removeExpiredSessions(session.agentDir);
  if (session.redacts) adapter.prepareRedaction?.(host.env);
  return { context: payload.source === "compact" ? takeAdvice(hook) : undefined };
}

/**
 * A message that is not the user's own. A hook cannot change it, so one with a secret is withheld,
 * and the model gets the rest with its next result or prompt.
 */
async function onNotification(text: string, { session, host, adapter }: Hook): Promise<Answer> {
  if (!session.redacts) return {};
  const context = adapter.correctionsTo?.(text).join("\n") || undefined;
  const output = adapter.outputIn?.(text);
  if (output === undefined) return { context };

  const learned = await session.learnSecrets();
  await learned?.vet(output, undefined);
  const hide = session.hiderFor({ tool: "bash", input: {} });
  if (hide(output) === output) return { context };
  const hidden = session.hide(text.replace(output, () => session.hide(output)));
  const waiting = [host.state.withheld, hidden, context].filter(Boolean).join("\n");
  host.state.withheld = waiting.slice(-MOST_WITHHELD_CHARS);
  return { withheld: SECRET_IN_EVENT };
}

/** Whether the model has scheduled this prompt. Once it has come, the user may say the same. */
function takeScheduled(prompt: string, state: HookState): boolean {
  const id = hashOf(prompt.trim());
  const { [id]: times, ...others } = state.scheduled ?? {};
  if (times === "once") state.scheduled = others;
  return times !== undefined;
}

export async function onPrompt(payload: Payload, hook: Hook): Promise<Answer> {
  const { session, host: { state }, adapter } = hook;
  const { prompt = "", turn_id: turn } = payload;
  if (takeScheduled(prompt, state) || !adapter.isUsersOwn(payload, session.cwd)) {
    return await onNotification(prompt, hook);
  }
  // A run that was interrupted has had no end event.
  if (turn === undefined || turn !== state.turn) {
    await endOwnCalls(payload, hook);
    session.dropRun();
  }
  const saysYes = prompt.replace(/^[\s`"']+|[\s`"'.!]+$/g, "").toLowerCase() === ALLOW_MESSAGE;
  state.allowed = saysYes ? state.asked : undefined;
  state.asked = undefined;
  state.stopped = undefined;
  state.turn = turn;
  // The yes belongs to the request that asked for it, whose consent and `prompt` must still hold.
  if (state.allowed) session.nextReply();
  await session.prompt(prompt);
  const yes = state.allowed &&
    "pi-collie: the user allows the last refused call. Send it again, unchanged.";
  return { context: [yes, takeAdvice(hook)].filter(Boolean).join("\n") || undefined };
}

/** A call of the reply that is still open was denied, or found invalid. */
export async function onBatchEnd(payload: Payload, hook: Hook): Promise<Answer> {
  const ids = (payload.tool_calls ?? []).map(({ tool_use_id: id }) => callIdOf(payload, id));
  await abandonCalls(hook.session, (id) => ids.includes(id));
  return { context: takeAdvice(hook) };
}

export async function onStop(payload: Payload, hook: Hook): Promise<Answer> {
  const { session, host } = hook;
  await endOwnCalls(payload, hook);
  if (host.state.stopped) {
    session.dropRun();
    return {};
  }
  const records = await session.endRunWith(payload.last_assistant_message ?? "");
  const retries = records.filter(({ action, after }) => action === "retry" && !after);
  const others = records.filter((record) => !retries.includes(record));
  const texts = [
    ...retries.slice(0, 1).map(correction),
    ...others.length > 0 ? [advice(others)] : [],
  ];
  return { steer: texts.join("\n\n") || undefined };
}

export async function onSessionEnd(_payload: Payload, { session }: Hook): Promise<Answer> {
  await abandonCalls(session, () => true);
  await session.close();
  return {};
}
