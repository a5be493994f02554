import assert from "node:assert/strict";
import { usualSessionFolder } from "../../lib/pi/formats/session_files.ts";
import { workspace } from "./workspace.ts";

const PAST = ["npm install zod", "pnpm test", "npm view zod version", "grep -rn npm docs"];

function recordingIn(cwd) {
  const messages = PAST.map((command, id) => ({
    role: "assistant",
    content: [{ type: "toolCall", id: `${id}`, name: "bash", arguments: { command } }],
    stopReason: "toolUse",
  }));
  return [{ type: "session", cwd }, ...messages.map((message) => ({ type: "message", message }))]
    .map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

Deno.test("the walk-through shows what its commands print", async () => {
  const page = Deno.readTextFileSync(new URL("../../docs/walk-through.md", import.meta.url));
  using space = workspace();
  const sessions = usualSessionFolder(space.agentDir, space.cwd);
  space.write(`${sessions.slice(space.root.length)}/monday.jsonl`, recordingIn(space.cwd));
  const blocks = [...page.matchAll(/^```(?:jsonc\n(?=\/\/ (.*))|console\n\$ pi-collie (.*)\n)([^]*?)^```/gm)];
  assert.equal(blocks.length, page.match(/^```\w/gm).length);
  for (const [, file, command, text] of blocks) {
    if (file) space.write(`project/${file}`, text);
    else {
      const { stdout, stderr } = await space.cli(command.match(/(?<=")\w[^"]*|[^\s"]+/g));
      const shown = (stderr + stdout).replaceAll(sessions, "~/.pi/agent/sessions/…");
      assert.equal(text, shown, `pi-collie ${command} now prints:\n${shown}`);
    }
  }
});
