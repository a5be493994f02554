/** `fails`: when its check runs, and what the model gets of it. */
import assert from "node:assert/strict";
import { project, runSteps, write } from "../support/session.ts";
import { hasStoppedBeating, STUBBORN } from "../support/stubborn_check.ts";

const COUNTED = "echo run >> ~/runs; grep -q good state || { echo 'state is bad'; exit 1; }";
const runsIn = (box) => box.exists("~/runs") ? box.read("~/runs").split("\n").length - 1 : 0;

for (const git of [true, false]) {
  Deno.test(`a check runs again only after a change (git: ${git})`, async () => {
    const runs = [];
    const steps = [
      "ls",
      "touch a",
      "ls",
      "touch b",
      write("state", "still bad"),
      "touch c",
      (box) => box.write("state", "good"),
      "touch d",
    ];
    await using box = await runSteps({
      git,
      files: { state: "bad" },
      rules: [{ name: "green", runs: "touch", fails: COUNTED, reason: "It fails: {output}" }],
    }, steps.flatMap((step) => [step, (box) => runs.push(runsIn(box))]));
    assert.match(box.results[1], /It fails: state is bad/);
    assert.deepEqual(runs, [0, 1, 1, 1, 1, 2, 2, 3]);
    assert.deepEqual([..."abcd"].filter(box.exists), ["d"]);
  });
}

Deno.test("a check that fails at a run's end steers, with no secret in its output", async () => {
  await using box = await runSteps({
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
  }, [write("a"), { text: "Done." }, write("b")]);
  assert.equal(box.steers.length, 1);
  assert.match(box.steers[0], /\[REDACTED:token\] is wrong/);
  assert.ok(!JSON.stringify(box.records).includes("tok_42"));
});

Deno.test("a save during a check, a nested repository and a message each void its result", async () => {
  const fails = "echo >> ~/runs; test -e saved || echo > saved; test -e .env";
  await using box = project({
    files: { ".gitignore": ".env\n" },
    rules: [{ name: "green", runs: "ls", fails, reason: "Red." }],
  });
  box.git("init", "inner");
  box.write("inner/a", "1");
  const agent = box.agent();
  await agent.prompt("Go on.");
  for (const line of ["ls 1", "ls 2", "ls 3"]) await agent.call(line);
  assert.equal(runsIn(box), 2);
  box.write("inner/a", "22");
  await agent.call("ls 4");
  assert.equal(runsIn(box), 3);

  await agent.end();
  box.write(".env", "");
  await agent.prompt("I added the .env, try again");
  assert.match(await agent.call("ls"), /^inner/);
});

Deno.test("a check gets the event on its input, runs in the root, and is asked afresh about another call", async () => {
  await using box = await runSteps({
    rules: [{
      name: "script",
      tool: "bash",
      fails: "cat /dev/stdin > ~/event; pwd > ~/folder; ! grep -q nope ~/event",
      reason: "No.",
    }],
  }, ["cd /; echo '$(touch ran) nope'", "echo fine"]);
  assert.match(box.results[0], /blocked/);
  assert.match(box.results[1], /^fine/);
  assert.deepEqual(JSON.parse(box.read("~/event")), {
    type: "tool_call",
    tool: "bash",
    input: { command: "echo fine" },
  });
  assert.deepEqual([box.read("~/folder").trim(), box.exists("ran")], [box.cwd, false]);
});

Deno.test("a check that outlasts its timeout fails, and is ended with its children", async () => {
  await using box = await runSteps({
    rules: [{ name: "slow", runs: "touch", fails: STUBBORN, timeout: 2, reason: "{output}" }],
  }, ["touch a"]);
  assert.match(box.results[0], /started\s+\(It was ended after 2 s/);
  assert.ok(!box.exists("a") && await hasStoppedBeating(box));
});
