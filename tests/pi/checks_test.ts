import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, sandbox } from "../support/pi.ts";
import { HAS_TMUX, openTui } from "../support/tmux.ts";
import { write } from "./fixtures.ts";

const calls = (...each) => each.map((call) => ({ calls: [call] }));
const COUNTED = "echo run >> ~/runs; grep -q good state || { echo 'state is bad'; exit 1; }";
const runsIn = (box) => box.exists("~/runs") ? box.read("~/runs").split("\n").length - 1 : 0;

for (const git of [true, false]) {
  Deno.test(`fails runs the check, passes on its output, and runs again only after a change (git: ${git})`, async () => {
    const runs = [];
    const noting = (reply) => ({ ...reply, before: () => (runs.push(runsIn(box)), reply.before?.()) });
    await using box = sandbox({
      git,
      files: { state: "bad" },
      rules: [{ name: "green", runs: "touch", fails: COUNTED, reason: "It fails: {output}" }],
      script: [
        ...calls(
          bash("ls"),
          bash("touch a"),
          bash("ls"),
          bash("touch b"),
          write("state", "still bad"),
          bash("touch c"),
        ),
        { calls: [bash("touch d")], before: () => box.write("state", "good") },
        { text: "Done." },
      ].map(noting),
    });
    await box.print("go");
    assert.match(box.requests[2].last, /It fails: state is bad/);
    assert.deepEqual(runs, [0, 0, 1, 1, 1, 1, 2, 3]);
    assert.deepEqual([..."abcd"].filter(box.exists), ["d"]);
  });
}

Deno.test("a check gets the event on its input, runs in the root, and is asked afresh about another call", async () => {
  await using box = sandbox({
    rules: [{
      name: "script",
      tool: "bash",
      fails: "cat /dev/stdin > ~/event; pwd > ~/folder; ! grep -q nope ~/event",
      reason: "No.",
    }],
    script: [...calls(bash("cd /; echo '$(touch ran) nope'"), bash("echo fine")), "Done."],
  });
  await box.print("go");
  assert.match(box.requests[1].last, /blocked/);
  assert.match(box.requests[2].last, /^fine/);
  assert.deepEqual(JSON.parse(box.read("~/event")), {
    type: "tool_call",
    tool: "bash",
    input: { command: "echo fine" },
  });
  assert.deepEqual([box.read("~/folder").trim(), box.exists("ran")], [box.cwd, false]);
});

Deno.test("at the end of a run, a failing check brings one more turn, with no secret in its output", async () => {
  await using box = sandbox({
    rules: [
      { name: "token", action: "redact", pattern: "tok_\\d+", reason: "It is a token." },
      {
        name: "green",
        hook: "agent_end",
        action: "steer",
        earlier: { writes: "**" },
        fails: "test -e b || { echo tok_$((6 * 7)) is wrong >&2; exit 3; }",
        reason: "{output}",
      },
    ],
    script: [...calls(write("a")), "Done.", ...calls(write("b")), "Really done."],
  });
  assert.equal((await box.print("go")).stdout.trim(), "Really done.");
  assert.match(box.requests[2].last, /\[REDACTED:token\] is wrong/);
  assert.ok(!JSON.stringify(box.entries()).includes("tok_42"));
});

/** Its grandchild ignores a polite signal, and beats until it is ended. */
const STUBBORN = `echo started; (trap '' TERM; while :; do echo . >> ~/beats; sleep 0.05; done) & wait`;

async function hasStoppedBeating(box) {
  const beats = box.read("~/beats");
  await sleep(400);
  return box.read("~/beats") === beats;
}

Deno.test("a check that outlasts its timeout fails, and is ended with its children", async () => {
  await using box = sandbox({
    rules: [{ name: "slow", runs: "touch", fails: STUBBORN, timeout: 2, reason: "{output}" }],
    script: [...calls(bash("touch a")), "Done."],
  });
  await box.print("go");
  assert.match(box.requests[1].last, /started\s+\(It was ended after 2 s/);
  assert.ok(!box.exists("a") && await hasStoppedBeating(box));
});

for (
  const [hook, more, script] of [["tool_call", { runs: "touch" }, calls(bash("touch a"))], ["agent_end", {
    action: "steer",
  }, ["Done."]]]
) {
  Deno.test(`TUI: the footer shows a check on ${hook}, and Escape ends it`, { ignore: !HAS_TMUX }, async () => {
    await using box = sandbox({ rules: [{ name: "slow", hook, ...more, fails: STUBBORN, reason: "No." }], script });
    await using tui = await openTui(box);
    tui.submit("go");
    await tui.see(/collie: .*running echo started/);
    while (!box.exists("~/beats")) await sleep(20);
    tui.press("Escape");
    await tui.see(/was\s+cancelled[^]*collie: 1 rule\s*$/);
    assert.deepEqual([await hasStoppedBeating(box), box.exists("a"), box.requests.length], [true, false, 1]);
  });
}
