/** Answers what rules ask in Pi: all that the command line does, and also `fails` and `judge`. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip } from "../../base/phrases.ts";
import { localAnswers } from "../../facts/answers.ts";
import type { Event } from "../../language/events.ts";
import type { Answerers } from "../../language/needs.ts";
import type { Lender } from "../host.ts";
import type { Footer } from "../ui/footer.ts";

/** @param event The event that is being judged. */
export function answersInPi(
  session: Lender & { readonly footer: Footer },
  event: Event,
  ctx: ExtensionContext,
): Answerers {
  const waitingFor = async <Result>(label: string, work: () => Promise<Result>): Promise<Result> => {
    // A judge is sent text, and a check's output is quoted.
    await session.learnSecrets(ctx);
    return await session.footer.during(label, work(), ctx);
  };
  return {
    ...localAnswers(ctx.cwd, async () => (await session.loadWatch(ctx)).ledger.vault),
    fails: (check) =>
      waitingFor(
        `running ${clip(check.command, 40)}`,
        async () => (await import("./check.ts")).resultOf(check, event, session, ctx),
      ),
    judge: (question) =>
      waitingFor("asking a judge", async () => (await import("./judge.ts")).verdictOn(question, session, ctx)),
  };
}
