/** Answers what rules ask about this machine. Each kind loads its code at its first use. */
import { Failure } from "../base/failure.ts";
import type { Need } from "../language/condition.ts";

const ANSWERS: Readonly<Record<string, (input: never, cwd: string) => Promise<unknown>>> = {
  branch: async (folder, cwd) => (await import("./repository.ts")).branchOf(folder ?? cwd),
  git: async (_, cwd) => (await import("./git.ts")).gitState(cwd),
  losses: async (query) => (await import("./losses.ts")).lossesOf(query),
  syntax: async (search) => (await (await import("./syntax.ts")).codeSearcher())(search),
};

/** Never throws. Undefined for `fails` and `judge`, which only Pi may answer. */
export async function answerLocally({ kind, input }: Need, cwd: string): Promise<unknown> {
  try {
    return await ANSWERS[kind]?.(input as never, cwd);
  } catch (thrown) {
    // Deno's name for a missing permission, as to run git. The command then judges without git.
    if ((thrown as Error).name === "NotCapable") return undefined;
    return thrown instanceof Failure
      ? thrown
      : new Failure(`asking about ${kind} failed with ${String(thrown).slice(0, 200)}`);
  }
}
