/**
 * The only file that imports Pi at run time. Pi's loader has to transform a file that does, which is slow, so the
 * rest is handed what it needs.
 */
import {
  convertToLlm,
  type ExtensionAPI,
  getAgentDir,
  hasTrustRequiringProjectResources,
  keyHint,
  ProjectTrustStore,
} from "@earendil-works/pi-coding-agent";
import { Box, getKeybindings, isKeyRelease, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { register } from "./register.ts";

export default function collie(pi: ExtensionAPI): void {
  register(pi, {
    getAgentDir,
    hasTrustRequiringProjectResources,
    savedTrust: (cwd) => new ProjectTrustStore(getAgentDir()).get(cwd) ?? undefined,
    isKey: (data, binding) => getKeybindings().matches(data, binding),
    isKeyRelease,
    expandHint: () => keyHint("app.tools.expand", "to expand"),
    convertToLlm,
    Box,
    Text,
    truncateToWidth,
  });
}
