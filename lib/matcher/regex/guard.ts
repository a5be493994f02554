import { type Context, createContext, Script } from "node:vm";

const SHARED_TRY_MS = 60;
const OWN_TRY_MS = 250;
const EXTRA_MS_PER_MILLION_CHARS = 12;
const MOST_EXTRA_MS = 130;

/** Stands in for the result of a job that ran too long or threw. */
export class Failure {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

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
  if (isTimeout(error)) return new Failure("its pattern ran too long");
  return new Failure(`it failed with ${String(error).slice(0, 200)}`);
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
    let next = 0;
    while (next < risky.length) {
      try {
        this.#within(SHARED_TRY_MS, () => {
          for (; next < risky.length; next++) run(risky[next]);
        });
      } catch {
        // The time may have gone on earlier jobs or on a paused machine, so the suspect gets a try of its own.
        const suspect = risky[next++];
        if (suspect === undefined) break;
        const extra = Math.min(MOST_EXTRA_MS, Math.floor(work.size / 1e6 * EXTRA_MS_PER_MILLION_CHARS));
        try {
          this.#within(OWN_TRY_MS + extra, () => run(suspect));
        } catch (error) {
          results[suspect] = failureOf(error);
        }
      }
    }
    return results;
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
