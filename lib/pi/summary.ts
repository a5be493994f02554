import type { Action } from "../language/events.ts";
import type { FiringRecord } from "./records.ts";

const TITLES: Readonly<Record<Action, string>> = {
  retry: "Interrupted by",
  block: "Blocked by",
  ask: "Blocked by",
  rewrite: "Rewritten by",
  notify: "Notice from",
  steer: "Steered by",
  redact: "Redacted by",
  stop: "Stopped by",
};

/** The words that go before the rule's name. */
export function titleOf({ action, heldBack, allowed }: FiringRecord): string {
  return allowed ? "Allowed despite" : heldBack ? "Warning from" : TITLES[action] ?? TITLES.notify;
}

export function attemptOf({ attempt, maxRetries }: FiringRecord): string {
  return attempt ? `attempt ${attempt} of ${maxRetries}` : "";
}

/** A firing as plain text, for where there is no card. */
export function summaryOf(record: FiringRecord): string {
  const { rule, match, reason, detail, heldBack, note } = record;
  const attempt = attemptOf(record);
  const heading = `${titleOf(record)} "${rule}"${match && ` on “${match}”`}${attempt && ` (${attempt})`}:`;
  return [heading, reason, detail, heldBack, note].filter(Boolean).join(" ");
}
