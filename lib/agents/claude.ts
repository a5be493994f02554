/** Claude Code's tools and answers. */
import { readFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { unlessFails } from "../base/failure.ts";
import { isObject, type JsonObject, omit, stringsIn } from "../base/values.ts";
import { repositoryRoot } from "../facts/git/repository.ts";
import type { Hide } from "../lifecycle/redaction.ts";
import { editsOf, type TextEdit, withNewlines } from "../matcher/tools.ts";
import type { ToolResult } from "../session/host.ts";
import type { Adapter, Answer, ReadFile, TranslatedCall } from "./adapter.ts";
import { isUsersOwn, outputIn, promptScheduledBy } from "./claude_prompts.ts";
import { failureIn, setExitTrap, trueStatusesIn } from "./claude_status.ts";
import { editsFor, type Splice } from "./edits.ts";
import type { ToolPayload } from "./payload.ts";
import { textIn, withoutSecrets } from "./responses.ts";

const SHELLS: Readonly<Record<string, string>> = { Bash: "bash", PowerShell: "powershell" };

function editsIn(edit: JsonObject, text: string | undefined): TextEdit[] {
  const oldText = withNewlines(edit.old_string);
  const newText = withNewlines(edit.new_string);
  if (!edit.replace_all || !oldText || !text?.includes(oldText)) return [{ oldText, newText }];
  const splices: Splice[] = [];
  for (let start = text.indexOf(oldText); start >= 0;) {
    const end = start + oldText.length;
    splices.push({ start, end, text: newText });
    start = text.indexOf(oldText, end);
  }
  return editsFor(text, splices);
}

function callFor(tool: string, input: JsonObject, cwd: string, read: ReadFile): TranslatedCall {
  const [written = "."] = stringsIn([input.file_path, input.notebook_path, input.path]);
  const path = written.startsWith("~") ? written : resolve(cwd, written);
  switch (tool) {
    case "Bash":
    case "PowerShell": {
      const timeout = typeof input.timeout === "number" ? input.timeout / 1000 : undefined;
      return { tool: SHELLS[tool], input: omit({ command: input.command, timeout }) };
    }
    case "Monitor":
      // It watches either a command or a socket.
      return input.command ? { tool: "bash", input: { command: input.command } } : { tool, input };
    case "ExitWorktree": {
      // Claude Code itself refuses to lose work, unless it is told to.
      if (input.action !== "remove" || !input.discard_changes) return { tool, input };
      const tree = relative(cwd, repositoryRoot(cwd) ?? cwd) || ".";
      return { tool: "bash", input: { command: `git worktree remove --force ${tree}` } };
    }
    case "Read":
      return { tool: "read", input: omit({ path, offset: input.offset, limit: input.limit }) };
    case "Write":
      return { tool: "write", input: { path, content: input.content } };
    case "Edit":
    case "MultiEdit": {
      const given = Array.isArray(input.edits) ? input.edits.filter(isObject) : [input];
      // An edit with no old text makes the file.
      if (given.length === 1 && given[0].old_string === "") {
        return { tool: "write", input: { path, content: given[0].new_string } };
      }
      const text = given.some((edit) => edit.replace_all) ? withNewlines(read(path)) : undefined;
      return { tool: "edit", input: { path, edits: given.flatMap((edit) => editsIn(edit, text)) } };
    }
    case "NotebookEdit":
      return {
        tool: "edit",
        input: { path, edits: [{ oldText: "", newText: input.new_source ?? "" }] },
      };
    case "Grep":
      return { tool: "grep", input: omit({ pattern: input.pattern, path, glob: input.glob }) };
    case "Glob":
      return { tool: "find", input: { pattern: input.pattern, path } };
    default:
      return { tool, input };
  }
}

function inputFor(
  payload: ToolPayload,
  [{ input }]: readonly TranslatedCall[],
): JsonObject | undefined {
  const { tool_name: tool, tool_input: given } = payload;
  switch (tool) {
    case "Bash":
    case "PowerShell":
    case "Monitor":
      return { ...given, command: input.command };
    case "Read":
      return { ...given, file_path: input.path };
    case "Write":
      return { ...given, file_path: input.path, content: input.content };
    case "Edit": {
      const edits = editsOf(input);
      if (edits.length > 1) return undefined;
      const [{ oldText, newText } = { oldText: "", newText: input.content }] = edits;
      return { ...given, file_path: input.path, old_string: oldText, new_string: newText };
    }
    case "MultiEdit":
    case "NotebookEdit":
    case "ExitWorktree":
      return undefined;
    case "Grep":
    case "Glob":
      return { ...given, ...input };
    default:
      return input;
  }
}

/** Long output is saved whole, and the hook gets only its start. The model may then read that file. */
function savedOutputOf(response: JsonObject): string | undefined {
  const { persistedOutputPath: file } = response;
  return typeof file === "string" ? unlessFails(() => readFileSync(file, "utf8")) : undefined;
}

function resultIn({ tool_name: tool, tool_response: response, error }: ToolPayload): ToolResult {
  if (error !== undefined) return { text: String(error), isError: true };
  if (!isObject(response)) return { text: textIn(response), isError: false };
  if (Object.hasOwn(SHELLS, tool)) {
    const stdout = savedOutputOf(response) ?? response.stdout;
    const text = stringsIn([stdout, response.stderr]).filter(Boolean).join("\n");
    const isError = failureIn(stringsIn(stdout).join()) !== undefined ||
      response.interrupted === true;
    // A job that goes on in the background has its end event at once.
    return { text, isError, isStatusUnknown: response.backgroundTaskId !== undefined };
  }
  if (tool === "Monitor") return { text: "", isError: false, isStatusUnknown: true };
  // Of what a writing tool returns, the model reads only that it worked.
  if (/Write|Edit/.test(tool) && !tool.startsWith("mcp__")) return { text: "", isError: false };
  if (tool !== "Read" || !isObject(response.file)) {
    return { text: textIn(response), isError: false };
  }
  // A notebook has cells, and an image or a PDF has no text.
  const { content, cells } = response.file;
  return { text: stringsIn([content, cells]).join("\n"), isError: false };
}

function hiddenResponse(payload: ToolPayload, result: ToolResult, hide: Hide): unknown {
  const { tool_response: response } = payload;
  if (result.text === "") return undefined;
  const saved = isObject(response) ? savedOutputOf(response) : undefined;
  if (saved === undefined) return withoutSecrets(response, hide);
  const hidden = hide(saved);
  const { persistedOutputPath: file, stdout } = response as Record<string, string>;
  if (hidden !== saved) writeFileSync(file, hidden);
  // The hook's part may end in half a secret, so it is cut anew from the whole.
  const start = { ...response as JsonObject, stdout: hidden.slice(0, stdout.length) };
  return withoutSecrets(start, hide) ?? (hidden === saved ? undefined : start);
}

function outputFor(event: string, answer: Answer): JsonObject {
  const { denial, question, input, result, context, steer, withheld, stop, notice } = answer;
  const reason = steer ?? withheld;
  const permissionDecision = denial ? "deny" : question && "ask";
  const specific = omit({
    permissionDecision,
    permissionDecisionReason: denial ?? question,
    // With "allow" beside it, the user's own permissions would be skipped.
    updatedInput: input,
    updatedToolOutput: result,
    additionalContext: context,
    suppressOriginalPrompt: withheld ? true : undefined,
  });
  const isSpecific = Object.keys(specific).length > 0;
  return omit({
    hookSpecificOutput: isSpecific ? { hookEventName: event, ...specific } : undefined,
    // A steer could be mere context, but a version that ignored that would end the run in silence.
    ...reason && { decision: "block", reason },
    ...stop && { continue: false, stopReason: stop },
    systemMessage: notice,
  });
}

export const claude: Adapter = {
  // A subagent's calls come to the hooks one by one.
  readOnlyTools: [
    "Agent",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "ListAgents",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "Skill",
    "Task",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "Workflow",
  ],
  hasDialog: true,
  canEndRun: true,
  showsDenial: false,
  rootIn: (env) => env.CLAUDE_PROJECT_DIR || undefined,
  isUsersOwn,
  promptScheduledBy,
  outputIn,
  correctionsTo: trueStatusesIn,
  callsIn: (tool, input, cwd, read) => [callFor(tool, input, cwd, read)],
  inputFor,
  // In any other mode, the longer line would need the user's approval.
  mayWrap: (payload) => payload.permission_mode === "bypassPermissions",
  resultIn,
  hiddenResponse,
  prepareRedaction: setExitTrap,
  outputFor,
};
