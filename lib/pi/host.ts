import type { convertToLlm, MessageEndEvent } from "@earendil-works/pi-coding-agent";
import type { Box, Keybinding, Text, truncateToWidth } from "@earendil-works/pi-tui";

export type AgentMessage = MessageEndEvent["message"];

/** What the extension needs from Pi's packages besides the extension API. */
export interface Host {
  getAgentDir(): string;
  hasTrustRequiringProjectResources(cwd: string): boolean;
  savedTrust(cwd: string): boolean | undefined;
  isKey(data: string, binding: Keybinding): boolean;
  isKeyRelease(data: string): boolean;
  expandHint(): string;
  readonly convertToLlm: typeof convertToLlm;
  readonly Box: typeof Box;
  readonly Text: typeof Text;
  readonly truncateToWidth: typeof truncateToWidth;
}
