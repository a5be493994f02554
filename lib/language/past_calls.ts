/** What an earlier call may have done to files. */
import type { Command } from "../matcher/shell/command.ts";
import { gitSubcommand } from "../matcher/shell/git.ts";
import { isShellTool, WRITING_TOOLS } from "../matcher/tools.ts";
import type { PastEntry } from "./condition.ts";

const LOOKING_TOOLS = ["read", "grep", "find", "ls"];

/** A shell line that fails may have done part of its work. */
function tookEffect({ status, tool }: PastEntry): boolean {
  return status === "passed" || (status === "failed" && !WRITING_TOOLS.includes(tool));
}

export function mayChangeFiles(entry: PastEntry): boolean {
  if (!tookEffect(entry) || LOOKING_TOOLS.includes(entry.tool)) return false;
  if (!isShellTool(entry.tool)) return true;
  const [{ shell, files }] = entry.versions();
  return !shell || shell.fault !== undefined || files.some(({ writes }) => writes) || !shell.commands.every(onlyLooks);
}

/** The calls that ran and spell out this file's name, which spares parsing all the others. */
export function callsNaming(entries: readonly PastEntry[], path: string): PastEntry[] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return entries.filter((entry) => tookEffect(entry) && String(entry.input.command ?? entry.input.path).includes(name));
}

const LOOKING = /^(?:cat|cd|echo|grep|head|ls|pwd|rg|sleep|tail|wc|git (?:status|diff|log|show))$/;

/** Whether it is known to change nothing, its redirects aside. */
export function onlyLooks(command: Command): boolean {
  return LOOKING.test(command.program === "git" ? `git ${gitSubcommand(command)}` : command.program);
}
