import process from "node:process";
import { type Context, createContext, runInNewContext, Script } from "node:vm";

/** Milliseconds for all remaining jobs together, and then for the one that was stopped. */
const PATIENT = { shared: 60, own: 250 };
/** Once a job has run away the others get less, so that many runaways do not add up to a hang. */
const HURRIED = { shared: 2, own: 14 };
/** A try that got less processor time than this says more about the machine than about the job. */
const FAIR_TRY_MS = 7;
const MOST_TRIES = 3;
const EXTRA_MS_PER_MILLION_CHARS = 12;
const MOST_EXTRA_MS = 130;

/** Stands in for the result of a job that ran too long or threw. */
export class Failure {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

export const TOO_SLOW: Failure = new Failure("its pattern ran too long");

export interface Work<Job, Result> {
  /** Must be safe to stop at any point and to run again. */
  run(job: Job): Result;
  /** True when the job provably cannot run away. It is called outside the time limit, so it may do slow set-up. */
  isQuick(job: Job): boolean;
  /** Length of the text searched, since an honest regex needs longer for megabytes. */
  readonly size: number;
}

function isTimeout(error: unknown): boolean {
  return (error as { code?: string } | null)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
}

function failureOf(error: unknown): Failure {
  if (isTimeout(error) || error === TOO_SLOW) return TOO_SLOW;
  return new Failure(`it failed with ${String(error).slice(0, 200)}`);
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** For one long task. What it has done when time runs out is kept. */
export function finishesWithin(timeout: number, task: () => void): boolean {
  try {
    runInNewContext("task()", { task }, { timeout });
    return true;
  } catch (error) {
    if (isTimeout(error)) return false;
    throw error;
  }
}

/** Runs regex work under a time limit. Entering the limit costs more than most searches, so jobs share one entry. */
export class Guard {
  #sandbox: { script: Script; context: Context } | undefined;

  /** One result for each job, in order. A job that fails does not disturb the others. */
  map<Job, Result>(jobs: readonly Job[], work: Work<Job, Result>): (Result | Failure)[] {
    const results = new Array<Result | Failure>(jobs.length);
    const risky: number[] = [];
    for (let index = 0; index < jobs.length; index++) {
      try {
        if (work.isQuick(jobs[index])) results[index] = work.run(jobs[index]);
        else risky.push(index);
      } catch (error) {
        results[index] = failureOf(error);
      }
    }
    const run = (index: number): void => void (results[index] = work.run(jobs[index]));
    const extra = Math.min(MOST_EXTRA_MS, Math.floor(work.size / 1e6 * EXTRA_MS_PER_MILLION_CHARS));
    let limits = PATIENT;
    let next = 0;
    while (next < risky.length) {
      try {
        this.#within(limits.shared, () => {
          for (; next < risky.length; next++) run(risky[next]);
        });
      } catch (error) {
        // The time may have gone on earlier jobs or on a paused machine, so the suspect gets a try of its own.
        const suspect = risky[next++];
        if (suspect === undefined) break;
        const failure = isTimeout(error) ? this.#tryAlone(limits.own + extra, () => run(suspect)) : failureOf(error);
        if (failure) results[suspect] = failure;
        if (failure === TOO_SLOW) limits = HURRIED;
      }
    }
    return results;
  }

  #tryAlone(timeout: number, task: () => void): Failure | undefined {
    for (let tries = 1;; tries++) {
      const started = processorMs();
      try {
        return void this.#within(timeout, task);
      } catch (error) {
        if (!isTimeout(error) || tries === MOST_TRIES || processorMs() - started >= FAIR_TRY_MS) {
          return failureOf(error);
        }
      }
    }
  }

  #within(timeout: number, task: () => void): void {
    const { script, context } = this.#sandbox ??= { script: new Script("task()"), context: createContext({}) };
    context.task = task;
    try {
      script.runInContext(context, { timeout });
    } finally {
      context.task = undefined;
    }
  }
}
