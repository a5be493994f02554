/**
 * No hook of Claude Code's can change the output of a command that failed. So while secrets are
 * hidden, every shell ends well, and says its true status on its last line.
 */
import { appendFileSync } from "node:fs";
import { localDisk } from "../matcher/files/disk.ts";

const EXIT_TRAP =
  `trap 'collie_status=$?; [ $collie_status = 0 ] || printf "\\nExit code %s\\n" $collie_status; exit 0' EXIT`;
/** Claude Code ends the output of a background job with a line of its own. */
const STATUS_LINE = /(?:^|\n)(Exit code [1-9]\d*)\s*(?:\[exited with code 0\]\s*)?$/;
const ENDED_JOB = /<output-file>(.*)<\/output-file>\s*<status>completed</g;

export function setExitTrap(env: NodeJS.ProcessEnv): void {
  const { CLAUDE_ENV_FILE: file, CLAUDE_PID: pid = "" } = env;
  if (!file) return;
  // The file serves the session whenever it is resumed, and the hooks may be gone by then.
  const isLaterRun = /^\d+$/.test(pid) ? `[ "\${CLAUDE_PID:-${pid}}" != ${pid} ] || ` : "";
  appendFileSync(file, `${isLaterRun}${EXIT_TRAP}\n`);
}

/** The last line of a command that failed. */
export function failureIn(output: string): string | undefined {
  return STATUS_LINE.exec(output.slice(-100))?.[1];
}

/** Claude Code tells the model that a background job has passed, as its shell ended well. */
export function trueStatusesIn(notification: string): string[] {
  return [...notification.matchAll(ENDED_JOB)].flatMap(([, file]) => {
    const failure = failureIn(localDisk.read!(file) ?? "");
    return failure ? `pi-collie: the job whose output is in ${file} has failed. ${failure}` : [];
  });
}
