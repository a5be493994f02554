/** Applies the verdicts on what calls turned out to have changed. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { groupBy } from "../../base/values.ts";
import { realPathOf } from "../../facts/git/repository.ts";
import type { Event, Firing } from "../../language/events.ts";
import { isGivenUpBy } from "../../language/keys/work/consent.ts";
import { afterTheFact } from "../../lifecycle/messages.ts";
import { answersInPi } from "../answers/answers.ts";
import type { FiringRecord } from "../formats/records.ts";
import type { Session } from "../session.ts";
import { lossFiring, TELL_THE_USER } from "./lost_work.ts";
import type { Sight } from "./watch.ts";

/**
 * @param open The call whose result can still be added to. The others are told of through the outbox.
 * @returns What to add to that result.
 */
export async function judgeSight(
  { observations, losses }: Sight,
  open: string | undefined,
  event: Event,
  session: Session,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { engine, live } = session;
  const own: FiringRecord[] = [];
  const record = (firing: Firing, call: string, note?: string): void => {
    const stops = firing.action === "stop";
    const entry = session.record(firing, ctx, { call, note, forModel: call !== open || undefined });
    if (call === open) own.push(entry);
    if (stops && !session.isStopping) session.stopRun(entry, ctx);
  };
  const isGivenUp = isGivenUpBy(engine.past.prompts, live.config.lists, session.watch!.ledger.vault.project);
  const unasked = losses.filter(({ path }) => !isGivenUp(path));
  for (const [call, lost] of groupBy(unasked, ({ id }) => id)) {
    record(lossFiring(lost, realPathOf(ctx.cwd)), call, TELL_THE_USER);
  }
  for (const observation of observations) {
    const stored = JSON.stringify(engine.recordOf(observation.id));
    const verdict = await engine.observe(observation, session.factsFor(ctx), answersInPi(session, event, ctx));
    for (const firing of session.warned(verdict, ctx).firings) record(firing, observation.id);
    const isAmended = JSON.stringify(engine.recordOf(observation.id)) !== stored;
    if (isAmended && observation.id !== (event as { id?: string }).id) session.storeRecord(observation.id);
  }
  return own.length > 0 ? afterTheFact(own) : undefined;
}
