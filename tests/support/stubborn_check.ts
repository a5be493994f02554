import { setTimeout as sleep } from "node:timers/promises";

/** A check whose grandchild ignores a polite signal, and beats until it is ended. */
export const STUBBORN =
  `echo started; (trap '' TERM; while :; do echo . >> ~/beats; sleep 0.05; done) & wait`;

export async function hasStoppedBeating(box) {
  const beats = box.read("~/beats");
  await sleep(400);
  return box.read("~/beats") === beats;
}
