/** Malformed input for the parsers of secret files, waivers, and the agent's hand. None may throw. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { markersIn, trailersIn } from "../../lib/lifecycle/changes/waivers.ts";
import { reporting } from "../../lib/matcher/shell/own_status.ts";
import { settingsIn } from "../../lib/secrets/settings.ts";
import { readHand } from "../../lib/work/hand_reader.ts";
import { textOf } from "../matcher/arbitraries.ts";
import { shellCall } from "../matcher/helpers.ts";
import { SHELL_PIECES } from "../matcher/junk.ts";

const SETTING_PIECES = [
  ..."ab1  \n\n\r=:#;'\"`\\[]{},.$@/\0\uFEFF😀",
  ...["export ", "password ", "machine ", "://", "__proto__", "%", "|\n  "],
];
const SECRET_FILES = [".env", ".netrc", ".pgpass", ".npmrc", "credentials", "config", "a.tfvars"];
const WAIVER_PIECES = [
  ..."ab  \n\r\t:,/*#->'\"😀",
  ...["collie-allow ", "Collie-Allow:", "no-any", "<!--", "-->", "*/"],
];
const HAND_PIECES = [
  ...SHELL_PIECES,
  ...["xargs", "sed -i", "python3 -", "node -e", "git apply", "patch", "sh a.sh", "| tail"]
    .map((words) => ` ${words} `),
];

export const SESSION_JUNK = {
  "junk secret files": fc.property(
    textOf(SETTING_PIECES, 40),
    fc.constantFrom(...SECRET_FILES),
    (text, name) => {
      for (const setting of settingsIn(text, `/home/${name}`)) {
        assert.deepEqual([typeof setting.name, typeof setting.value], ["string", "string"]);
      }
    },
  ),

  "junk waivers": fc.property(textOf(WAIVER_PIECES, 20), (text) => {
    for (const { rule, reason } of [...markersIn(text), ...trailersIn(text)]) {
      assert.ok(rule !== "" && text.includes(rule) && reason.trim() !== "");
    }
  }),

  "junk lines for the hand and the status probe": fc.property(textOf(HAND_PIECES, 25), (text) => {
    const call = shellCall(text);
    readHand(call, () => true);
    const plan = reporting(call.shell, call.shell.commands, "/tmp/status", []);
    // A line that reported nothing has passed no check.
    assert.deepEqual([...plan?.statusesIn("") ?? []], []);
  }),
};
