import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "../../language/printable.ts";
import type { Host } from "../host.ts";
import { toStderr } from "../output.ts";

const WIDGET = "collie-learn";

/** Runs work that tells what it is doing, and that Escape cancels. */
export async function withProgress<Result>(
  host: Host,
  ctx: ExtensionContext,
  cancel: () => void,
  work: (show: (doing: string) => void) => Promise<Result>,
): Promise<Result> {
  if (!ctx.hasUI) return await work((doing) => toStderr(`${doing}…`));
  const { ui, mode } = ctx;
  const stopListening = mode !== "tui" ? undefined : ui.onTerminalInput((data) => {
    if (host.isKeyRelease(data) || !host.isKey(data, "app.interrupt")) return;
    cancel();
    return { consume: true };
  });
  const hint = mode === "tui" ? "Escape cancels." : "/collie cancel stops it.";
  try {
    return await work((doing) => ui.setWidget(WIDGET, [printable(`pi-collie: ${doing}… ${hint}`)]));
  } finally {
    stopListening?.();
    ui.setWidget(WIDGET, undefined);
  }
}
