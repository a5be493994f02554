import type { Command } from "./command.ts";
import { gitSubcommand } from "./git.ts";

const LOOKING = /^(?:cat|cd|echo|grep|head|ls|pwd|rg|sleep|tail|wc|git (?:status|diff|log|show))$/;

/** Whether it is known to change nothing, its redirects aside. */
export function onlyLooks(command: Command): boolean {
  return LOOKING.test(command.program === "git" ? `git ${gitSubcommand(command)}` : command.program);
}
