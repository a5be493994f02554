import type { Box, Text, truncateToWidth } from "@earendil-works/pi-tui";

/** What the extension needs from Pi's packages besides the extension API. */
export interface Host {
  getAgentDir(): string;
  hasTrustRequiringProjectResources(cwd: string): boolean;
  savedTrust(cwd: string): boolean | undefined;
  isInterruptKey(data: string): boolean;
  expandHint(): string;
  readonly Box: typeof Box;
  readonly Text: typeof Text;
  readonly truncateToWidth: typeof truncateToWidth;
}
