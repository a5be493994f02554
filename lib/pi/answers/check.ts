/** Answers `fails`, from the last run if nothing has changed since. */
import { fingerprintOf } from "../../facts/fingerprint.ts";
import type { Check, CheckResult } from "../../language/keys/fails.ts";
import { clip } from "../../language/phrases.ts";
import { Failure } from "../../matcher/failure.ts";
import type { Asker } from "./asker.ts";
import { runCheck } from "./run_check.ts";

interface LastRun extends Pick<Check, "lastChange"> {
  readonly result: CheckResult;
  readonly fingerprint: string;
  readonly input: string;
}

const LAST_RUNS = new Map<string, LastRun>();

export async function resultOf(
  { command, root, timeout, lastChange }: Check,
  { event, ctx, showWait }: Asker,
): Promise<CheckResult | Failure> {
  const cwd = root ?? ctx.cwd;
  const key = JSON.stringify([command, cwd, timeout]);
  const input = `${JSON.stringify({ ...event, id: undefined })}\n`;
  const last = LAST_RUNS.get(key);
  const isSame = last && last.lastChange === lastChange && (last.result.ignoredInput || last.input === input);
  if (isSame && last.fingerprint === await fingerprintOf(cwd)) return last.result;

  const cancelled = new Failure(`\`${clip(command, 60)}\` was cancelled`);
  if (ctx.signal?.aborted) return cancelled;
  showWait(`running ${clip(command, 40)}`);
  const { end, output, mayHaveReadInput } = await runCheck(command, cwd, input, timeout, ctx.signal);
  if (end === "cancelled") return cancelled;
  if (end === "timed out") return { hasFailed: true, output: `${output}\n(It was ended after ${timeout} s.)` };
  const result = { hasFailed: end === "failed", output, ignoredInput: !mayHaveReadInput };
  // Taken afterwards, as a check may write files of its own.
  const fingerprint = await fingerprintOf(cwd);
  if (fingerprint === undefined) LAST_RUNS.delete(key);
  else LAST_RUNS.set(key, { result, fingerprint, lastChange, input });
  return result;
}
