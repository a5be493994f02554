/** Claude Code sends notifications and scheduled prompts by the same event as the user's messages. */
import { join } from "node:path";
import { parsedObject, stringsIn } from "../base/values.ts";
import { localDisk } from "../matcher/files/disk.ts";
import type { ScheduledPrompt } from "./adapter.ts";
import type { Payload, ToolPayload } from "./payload.ts";

const NOTIFICATION = /^\s*<(?:task-notification|teammate-message)\b/;
const SCHEDULERS = ["CronCreate", "ScheduleWakeup"];
/** It holds the prompts that outlast the session which scheduled them. */
const SCHEDULE_FILE = ".claude/scheduled_tasks.json";

export function isUsersOwn({ prompt = "", agent_id }: Payload, root: string): boolean {
  if (agent_id || NOTIFICATION.test(prompt)) return false;
  const schedule = parsedObject(localDisk.read!(join(root, SCHEDULE_FILE)));
  return !stringsIn(schedule).includes(prompt);
}

export function promptScheduledBy(payload: ToolPayload): ScheduledPrompt | undefined {
  const { tool_name: tool, tool_input: { prompt: text, recurring } } = payload;
  if (!SCHEDULERS.includes(tool) || typeof text !== "string") return undefined;
  return { text, isRepeated: tool === "CronCreate" && recurring !== false };
}

/** What a command of the `Monitor` tool has printed. */
export function outputIn(notification: string): string | undefined {
  return /<event>([^]*)<\/event>/.exec(notification)?.[1];
}
