/** Codex's tools and answers. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type JsonObject, omit, stringsIn } from "../base/values.ts";
import type { Hide } from "../lifecycle/redaction.ts";
import { namesIn } from "../matcher/files/disk.ts";
import type { ToolResult } from "../session/host.ts";
import type { Adapter, Answer, Fate, ReadFile, TranslatedCall } from "./adapter.ts";
import { callsInPatch, PATCH_TOOL, patchOf } from "./codex_patch.ts";
import { traceOf } from "./codex_transcript.ts";
import type { Payload, ToolPayload } from "./payload.ts";
import { textIn, withoutSecrets } from "./responses.ts";

function callsIn(tool: string, input: JsonObject, cwd: string, read: ReadFile): TranslatedCall[] {
  if (tool === "Bash") return [{ tool: "bash", input: { command: input.command } }];
  if (tool === "view_image") {
    return [{ tool: "read", input: { path: resolve(cwd, stringsIn(input.path).join()) } }];
  }
  const patch = tool === PATCH_TOOL ? stringsIn(input.command).join("\n") : "";
  const calls = patch ? callsInPatch(patch, cwd, read) : [];
  return calls.length > 0 ? calls : [{ tool, input }];
}

function inputFor(payload: ToolPayload, calls: readonly TranslatedCall[]): JsonObject | undefined {
  const { tool_name: tool, tool_input: given } = payload;
  if (tool !== PATCH_TOOL) return { ...given, ...calls[0].input };
  const command = patchOf(calls);
  return command === undefined ? undefined : { ...given, command };
}

/** Codex's own rules on commands would not know the longer line. */
function mayWrap(payload: ToolPayload, root: string, env: NodeJS.ProcessEnv): boolean {
  const folders = [env.CODEX_HOME || join(homedir(), ".codex"), join(root, ".codex")];
  const hasRules = folders.some((folder) => namesIn(join(folder, "rules")).length > 0);
  return payload.permission_mode === "bypassPermissions" && !hasRules;
}

function resultIn(payload: ToolPayload): ToolResult {
  const text = textIn(payload.tool_response);
  if (payload.tool_name !== "Bash") return { text, isError: false };
  const { exitCode } = traceOf(payload.tool_use_id, payload.transcript_path);
  return { text, isError: Boolean(exitCode), isStatusUnknown: exitCode === undefined };
}

/** Codex replaces a result only with one text, and drops the status with it. */
function hiddenResponse(payload: ToolPayload, result: ToolResult, hide: Hide): string | undefined {
  const hidden = withoutSecrets(payload.tool_response, hide);
  if (hidden === undefined) return undefined;
  if (payload.tool_name !== "Bash") return textIn(hidden);
  const { exitCode } = traceOf(payload.tool_use_id, payload.transcript_path);
  const status = result.isStatusUnknown
    ? "The command ran"
    : `Process exited with code ${exitCode}`;
  return `${status}\nOutput:\n${hidden}`;
}

function fateOf(toolUseId: string, payload: Payload): Fate {
  const { exitCode, output } = traceOf(toolUseId, payload.transcript_path);
  // Codex gives the model its output only after the hooks, so until then an end event may come.
  if (output === undefined) return "running";
  if (exitCode !== undefined) return { text: "", isError: exitCode !== 0 };
  return output.includes("Process running with session ID") ? "running" : "gone";
}

/** An "ask", or `continue: false`, would make Codex drop the whole answer and run the call. */
function outputFor(event: string, answer: Answer): JsonObject {
  const { denial, input, result, context, steer, notice } = answer;
  const specific = omit({
    // This "allow" lifts neither the sandbox nor an approval.
    permissionDecision: denial ? "deny" : input && "allow",
    permissionDecisionReason: denial,
    updatedInput: input,
    additionalContext: context,
  });
  const isSpecific = Object.keys(specific).length > 0;
  const reason = steer ?? result;
  return omit({
    hookSpecificOutput: isSpecific ? { hookEventName: event, ...specific } : undefined,
    ...reason !== undefined && { decision: "block", reason },
    systemMessage: notice,
  });
}

export const codex: Adapter = {
  // A subagent's calls come to the hooks one by one.
  readOnlyTools: [
    "close_agent",
    "list_agent_models",
    "list_agents",
    "request_user_input",
    "send_input",
    "send_message",
    "spawn_agent",
    "tool_search",
    "update_plan",
    "wait_agent",
    "web_search",
  ],
  hasDialog: false,
  canEndRun: false,
  showsDenial: true,
  rootIn: () => undefined,
  isUsersOwn: ({ agent_id }) => !agent_id,
  callsIn,
  inputFor,
  mayWrap,
  resultIn,
  hiddenResponse,
  fateOf,
  outputFor,
};
