/** Answers what rules ask in Pi: all that the CLI does, and also `fails` and `judge`. */
import { Failure } from "../../base/failure.ts";
import { answerLocally } from "../../facts/answers.ts";
import type { Need } from "../../language/condition.ts";
import type { Check } from "../../language/keys/fails.ts";
import type { Question } from "../../language/keys/judge.ts";
import type { Asker } from "./asker.ts";

/** Never throws. */
export async function answerInPi(need: Need, asker: Asker): Promise<unknown> {
  if (need.kind !== "fails" && need.kind !== "judge") return answerLocally(need, asker.ctx.cwd);
  try {
    return need.kind === "fails"
      ? await (await import("./check.ts")).resultOf(need.input as Check, asker)
      : await (await import("./judge.ts")).verdictOn(need.input as Question, asker);
  } catch (thrown) {
    return new Failure(`\`${need.kind}\` failed with ${String(thrown).slice(0, 200)}`);
  } finally {
    asker.showWait(undefined);
  }
}
