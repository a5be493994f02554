import type { Action } from "../lifecycle/events.ts";
import type { FiringRecord } from "./records.ts";

const TITLES: Readonly<Record<Action, string>> = {
  retry: "Interrupted",
  block: "Blocked",
  ask: "Asked",
  rewrite: "Rewritten",
  notify: "Notice",
  steer: "Steered",
};

export function titleOf({ action, heldBack }: FiringRecord): string {
  return heldBack ? "Warning" : TITLES[action] ?? "Notice";
}

export function attemptOf({ attempt, maxRetries }: FiringRecord): string {
  return attempt ? `attempt ${attempt} of ${maxRetries}` : "";
}

/** A firing as plain text, for where there is no card. */
export function summaryOf(record: FiringRecord): string {
  const { rule, match, reason, heldBack, note } = record;
  const attempt = attemptOf(record);
  const heading = `${titleOf(record)} by "${rule}"${match && ` on “${match}”`}${attempt && ` (${attempt})`}:`;
  return [heading, reason, heldBack, note].filter(Boolean).join(" ");
}
