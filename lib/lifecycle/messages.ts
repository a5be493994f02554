/** The words that the model reads. */
import type { Firing } from "./events.ts";

const LONGEST_QUOTE = 300;

/** Starts the result of a blocked call, and tells it from a tool's own error in a recording. */
export const BLOCKED = "pi-collie blocked this call.";
/** Starts the `errorMessage` of an interrupted reply, so that machine readers can tell it from a failure. */
export const INTERRUPTED = "Interrupted by pi-collie";

export function clip(text: string, most = LONGEST_QUOTE): string {
  if (text.length <= most) return text;
  // Half of a surrogate pair would make a provider refuse the request.
  const head = text.slice(0, Math.ceil(most * 2 / 3)).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-Math.floor(most / 3) + 1).replace(/^[\udc00-\udfff]/, "");
  return `${head}…${tail}`;
}

/** One pass, so that a placeholder inside the match stays text. `${match}` is not a placeholder. */
export function fillReason(reason: string, values: { match: string; count: number; chars: number }): string {
  const filled = { ...values, chars: Math.round(values.chars / 1000) };
  return reason.replace(/(?<!\$)\{(match|count|chars)\}/g, (_, name: keyof typeof filled) => String(filled[name]));
}

function describe({ rule, match, reason }: Firing): string {
  return `Rule "${rule}"${match ? ` matched “${match}”` : ""}: ${reason}`;
}

/** Pi never sends an interrupted reply to the model, so the correction has to quote it. */
export function correction({ rule, match, reason }: Firing): string {
  return [
    `pi-collie stopped your last reply, because these words broke the rule "${rule}": “${match}”`,
    reason,
    "Write the reply again from its start, in the user's language. Tool results so far still hold, so use them " +
    "and do not repeat those calls. Leave this note unmentioned.",
  ].join("\n\n");
}

export function blockReason(firings: readonly Firing[], note?: string): string {
  return [BLOCKED, ...firings.map(describe), ...note ? [note] : []].join("\n");
}

export function rewriteNote(tool: string, input: Readonly<Record<string, unknown>>): string {
  const shown = typeof input.command === "string" ? input.command : JSON.stringify(input);
  return `Your ${tool} call was changed before it ran, to: ${clip(shown, 1000)}`;
}

/** Notices and steers that are due together, as one message. */
export function advice(firings: readonly (Firing & { readonly note?: string })[]): string {
  const lines = firings.map((firing) => `- ${describe(firing)}${firing.note ? `\n  ${firing.note}` : ""}`);
  const mustAct = firings.some(({ action }) => action === "steer");
  const heading = mustAct
    ? "pi-collie: the user's rules ask you to act on this now."
    : "pi-collie: a note from the user's rules.";
  return [heading, ...new Set(lines)].join("\n");
}
