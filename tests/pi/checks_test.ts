import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, sandbox } from "../support/pi.ts";
import { hasStoppedBeating, STUBBORN } from "../support/stubborn_check.ts";
import { HAS_TMUX, openTui } from "../support/tmux.ts";
import { write } from "./fixtures.ts";

const calls = (...each) => each.map((call) => ({ calls: [call] }));
const runsIn = (box) => box.exists("~/runs") ? box.read("~/runs").split("\n").length - 1 : 0;

for (
  const [hook, more, script] of [["tool_call", { runs: "touch" }, calls(bash("touch a"))], [
    "agent_end",
    {
      action: "steer",
    },
    ["Done."],
  ]]
) {
  Deno.test(
    `TUI: the footer shows a check on ${hook}, and Escape ends it`,
    { ignore: !HAS_TMUX },
    async () => {
      await using box = sandbox({
        rules: [{ name: "slow", hook, ...more, fails: STUBBORN, reason: "No." }],
        script,
      });
      await using tui = await openTui(box);
      tui.submit("go");
      await tui.see(/collie: .*running echo started/);
      while (!box.exists("~/beats")) await sleep(20);
      tui.press("Escape");
      await tui.see(/was\s+cancelled[^]*collie: 1 rule\s*$/);
      assert.deepEqual([await hasStoppedBeating(box), box.exists("a"), box.requests.length], [
        true,
        false,
        1,
      ]);
    },
  );
}

Deno.test("checks run in Pi's shell, one at a time", async () => {
  const check =
    'mkdir ~/busy || echo > ~/clash; sleep 0.1; rmdir ~/busy; own-tool && [ "$FROM_PREFIX$FROM_SHELL" = ab ]';
  await using box = sandbox({
    rules: [{ name: "green", hook: "tool_result", writes: "**", fails: check, reason: "Red." }],
    files: {
      "~/.pi/agent/bin/own-tool": "#!/bin/sh\necho >> ~/runs\n",
      "~/shell": '#!/bin/sh\nFROM_SHELL=b exec bash "$@"\n',
    },
    script: [{ calls: [..."abcd"].map((name) => write(name)) }, "Done."],
  });
  box.write("~/.pi/agent/settings.json", {
    shellCommandPrefix: "FROM_PREFIX=a",
    shellPath: box.path("~/shell"),
  });
  for (const name of ["~/.pi/agent/bin/own-tool", "~/shell"]) Deno.chmodSync(box.path(name), 0o755);
  await box.print("go");
  assert.doesNotMatch(box.requests[1].last, /Red/);
  assert.deepEqual([runsIn(box) > 0, box.exists("~/clash")], [true, false]);
});

Deno.test("Ctrl+C on pi -p leaves no check running", async () => {
  await using box = sandbox({
    rules: [{ name: "slow", runs: "touch", fails: STUBBORN, reason: "No." }],
    script: calls(bash("touch a")),
  });
  const { child, done } = box.startPrint("go");
  while (!box.exists("~/beats")) await sleep(20);
  child.kill("SIGINT");
  await done;
  await sleep(200);
  assert.ok(await hasStoppedBeating(box));
});
