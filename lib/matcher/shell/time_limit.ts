import process from "node:process";
import { runInNewContext } from "node:vm";

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A busy machine must not change the answer, so a task that was kept waiting starts again with more time. */
export function finishesWithin(milliseconds: number, task: () => void): boolean {
  for (let timeout = Math.ceil(1.25 * milliseconds);; timeout *= 2) {
    const started = processorMs();
    try {
      runInNewContext("task()", { task }, { timeout });
      return true;
    } catch (error) {
      if ((error as { code?: string } | null)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      if (processorMs() - started >= milliseconds) return false;
    }
  }
}
