import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Event } from "../../language/events.ts";
import type { Host } from "../host.ts";

/** The event that is being judged, and what its session lends to those who answer. */
export interface Asker {
  readonly event: Event;
  readonly ctx: ExtensionContext;
  readonly pi: ExtensionAPI;
  readonly host: Host;
  readonly judgeModel?: string;
  /** Applies the `redact` rules. */
  hide(text: string): string;
  /** Shows in the footer what Pi waits for. */
  showWait(label: string | undefined): void;
}
