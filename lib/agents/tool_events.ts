/** The events before and after a tool runs. One use of a tool may be several of the session's calls. */
import { realPathOf } from "../facts/git/repository.ts";
import { hashOf } from "../language/call_ids.ts";
import { Paths } from "../matcher/files/paths.ts";
import { advice, BLOCKED } from "../lifecycle/messages.ts";
import { localDisk } from "../matcher/files/disk.ts";
import { isShellTool } from "../matcher/tools.ts";
import type { Decision, ToolCall, ToolResult } from "../session/host.ts";
import type { Session } from "../session/session.ts";
import type { Adapter, Answer, ReadFile } from "./adapter.ts";
import type { HookHost } from "./hook_host.ts";
import { callIdOf, partIdOf, type Payload, type ToolPayload, wholeIdOf } from "./payload.ts";

export interface Hook {
  readonly session: Session;
  readonly host: HookHost;
  readonly adapter: Adapter;
}

const joined = (texts: readonly (string | undefined)[]): string | undefined =>
  texts.filter(Boolean).join("\n") || undefined;

/** The notices, steers and withheld notifications that wait for the model. */
export function takeAdvice({ session, host }: Hook): string | undefined {
  const records = session.outbox.take();
  // Notifications are the main agent's.
  const withheld = host.isSubagent ? undefined : host.state.withheld;
  if (withheld) host.state.withheld = undefined;
  return joined([withheld, records.length > 0 ? advice(records) : undefined]);
}

/** Spelled as a `cd` from the session's folder would be. Undefined for that folder itself. */
function directoryOf(cwd: string, root: string): string | undefined {
  const below = new Paths({ cwd: root, home: root }).within(realPathOf(root), realPathOf(cwd));
  return below === "." ? undefined : below ?? cwd;
}

function callsOf(payload: ToolPayload, { adapter, session }: Hook, read: ReadFile): ToolCall[] {
  const { tool_name: tool, tool_input: input, cwd } = payload;
  const id = callIdOf(payload, payload.tool_use_id);
  return adapter.callsIn(tool, input, cwd, read).map((call, index) => ({
    ...call,
    id: partIdOf(id, index),
    directory: isShellTool(call.tool) ? directoryOf(cwd, session.cwd) : undefined,
  }));
}

export async function abandonCalls(
  session: Session,
  isGone: (id: string) => boolean,
): Promise<void> {
  for (const { id } of session.calls.all) {
    if (isGone(wholeIdOf(id))) await session.abandonCall(id);
  }
}

/** Ends the calls of this agent that the host has ended with no event. */
export async function settleCalls(payload: Payload, { session, adapter }: Hook): Promise<void> {
  const prefix = callIdOf(payload, "");
  for (const { id } of adapter.fateOf ? session.calls.all : []) {
    if (!id.startsWith(prefix)) continue;
    const fate = adapter.fateOf!(wholeIdOf(id).slice(prefix.length), payload);
    if (fate === "gone") await session.abandonCall(id);
    else if (fate !== "running") await session.endCallLate(id, fate);
  }
}

/** One message for all parts, under the first one's heading. */
function denialOf(reasons: readonly string[]): string {
  const [heading] = reasons[0].split("\n");
  const others = reasons.slice(1).map((reason) => reason.replace(`${heading}\n`, ""));
  return [...new Set([reasons[0], ...others])].join("\n");
}

function answerTo(
  decisions: readonly Decision[],
  calls: readonly ToolCall[],
  payload: ToolPayload,
  adapter: Adapter,
): Answer {
  const reasons = decisions.flatMap((each) => each.action === "block" ? each.reason : []);
  if (reasons.length > 0) return { denial: denialOf(reasons) };

  const passed = decisions.filter((each) => each.action !== "block");
  const questions = passed.flatMap((each) => each.question ?? []);
  const question = joined([questions[0]?.title, ...questions.map(({ detail }) => detail)]);
  if (!passed.some(({ input, line }) => input || line)) return { question };

  const toRun = passed.map(({ input, line }, index) => (
    {
      tool: calls[index].tool,
      input: { ...input ?? calls[index].input, ...line && { command: line } },
    }
  ));
  const input = adapter.inputFor(payload, toRun);
  if (input) return { question, input };
  return {
    denial: `${BLOCKED} A rule rewrites it, which this tool does not allow. Send it as rewritten.`,
  };
}

/** Such a prompt comes back as a message, and must not pass for the user's consent. */
function noteScheduledPrompt(payload: ToolPayload, { session, host, adapter }: Hook): void {
  const scheduled = adapter.promptScheduledBy?.(payload);
  const text = scheduled?.text.trim();
  if (!text) return;
  const isUsers = session.engine.past.prompts.some((prompt) => prompt?.includes(text));
  if (isUsers) return;
  const times = scheduled!.isRepeated ? "often" : "once";
  host.state.scheduled = { ...host.state.scheduled, [hashOf(text)]: times };
}

export async function beforeTool(payload: ToolPayload, hook: Hook): Promise<Answer> {
  const { session, host, adapter } = hook;
  if (host.state.stopped && !adapter.canEndRun) {
    return { denial: `${BLOCKED} ${host.state.stopped} Make no more calls, and end your turn.` };
  }
  const { parent_tool_use_id: parent } = payload;
  // A shell line that only carries a patch has no end event.
  if (parent) await abandonCalls(session, (id) => id === callIdOf(payload, parent));
  await settleCalls(payload, hook);
  if (session.calls.all.length === 0) session.nextReply();
  noteScheduledPrompt(payload, hook);

  const calls = callsOf(payload, hook, localDisk.read!);
  const mayWrap = calls.length === 1 && adapter.mayWrap(payload, session.cwd, host.env);
  const decisions: Decision[] = [];
  for (const call of calls) {
    const startsAtOnce = call === calls.at(-1);
    decisions.push(await session.beforeCall({ ...call, startsAtOnce, mayWrap }));
  }
  const answer = answerTo(decisions, calls, payload, adapter);
  if (!answer.denial) return { ...answer, context: takeAdvice(hook) };

  await abandonCalls(session, (id) => id === calls[0].id);
  const isStopped = host.state.stopped !== undefined &&
    decisions.some(({ action }) => action === "block");
  return {
    denial: joined([answer.denial, takeAdvice(hook)]),
    stop: isStopped ? host.state.stopped : undefined,
  };
}

/** The calls as the gate judged them. A patch, or a wrapped line, no longer tells that. */
async function callsAsJudged(payload: ToolPayload, hook: Hook): Promise<ToolCall[]> {
  const { session } = hook;
  const filesBefore = await session.recallFiles(
    session.calls.all.map(({ id }) => id).filter((id) =>
      wholeIdOf(id) === callIdOf(payload, payload.tool_use_id)
    ),
  );
  const read: ReadFile = (path) => filesBefore.get(localDisk.realPath(path))?.text;
  return callsOf(payload, hook, read).map((call) => {
    const isWrapped = session.calls.get(call.id)?.statusFile !== undefined;
    const own = isWrapped ? session.engine.pendingCall(call.id)?.input : undefined;
    return own ? { ...call, input: own } : call;
  });
}

export async function afterTool(payload: ToolPayload, hook: Hook): Promise<Answer> {
  const { session, host, adapter } = hook;
  const wasStopped = host.state.stopped;
  const result: ToolResult = adapter.resultIn(payload);
  const calls = await callsAsJudged(payload, hook);
  const notes: (string | undefined)[] = [];
  let hiddenText: string | undefined;
  for (const call of calls) {
    const change = await session.afterCall(call, result);
    notes.push(change.note);
    hiddenText ??= change.text;
  }

  const answer: Answer = { context: joined([...notes, takeAdvice(hook)]) };
  if (host.state.stopped !== wasStopped) answer.stop = host.state.stopped;
  if (!session.redacts) return answer;
  if (payload.error !== undefined) {
    if (hiddenText) {
      host.tell("A secret in the error of a failed call could not be hidden from the model.");
    }
    return answer;
  }
  const hide = session.hiderFor({ ...calls[0], isError: result.isError });
  // Most responses hold the result's text once, and that has been searched already.
  const hideOnce = (text: string): string => text === result.text ? hiddenText ?? text : hide(text);
  return { ...answer, result: adapter.hiddenResponse(payload, result, hideOnce) };
}
