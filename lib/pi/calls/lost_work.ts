/** What the user and the model are told when a call has destroyed uncommitted work. */
import { posix } from "node:path";
import { counted } from "../../base/phrases.ts";
import type { Loss } from "../../facts/work/ledger.ts";
import type { Firing } from "../../language/events.ts";

const MOST_NAMED = 8;

const asWord = (path: string): string =>
  /^[\p{L}\d_.][\p{L}\d_./@+-]*$/u.test(path) ? path : `'${path.replace(/^-/, "./-").replaceAll("'", "'\\''")}'`;

/** @param cwd A real path. */
export function lossFiring(losses: readonly Loss[], cwd: string): Firing {
  const nameOf = ({ path }: Loss): string => posix.relative(cwd, path);
  const listed = (those: readonly Loss[]): string =>
    those.slice(0, MOST_NAMED).map(nameOf).join(", ") +
    (those.length > MOST_NAMED ? ` and ${counted(those.length - MOST_NAMED, "other file")}` : "");
  const copied = losses.filter(({ isCopied }) => isCopied);
  const uncopied = losses.filter(({ isCopied }) => !isCopied);
  const names = copied.length > MOST_NAMED ? "" : ` ${copied.map(nameOf).map(asWord).join(" ")}`;
  const detail = [
    copied.length > 0 && `To bring it back: /collie restore${names}\nOr in a shell: pi-collie restore${names}`,
    uncopied.length > 0 && `There is no copy of ${listed(uncopied)}. /collie status says what is not copied.`,
  ];
  return {
    rule: "safety/lost-work",
    hook: "tool_result",
    action: "notify",
    after: true,
    match: "",
    reason: `Uncommitted work of the user's is gone from ${listed(losses)}.`,
    detail: detail.filter(Boolean).join("\n"),
  };
}

export const TELL_THE_USER = "Tell the user now. Do not write it again from memory.";
