import assert from "node:assert/strict";
import { clip, printable } from "../../lib/base/phrases.ts";
import { advice, blockReason, correction } from "../../lib/lifecycle/messages.ts";
import { sessionOf } from "./session.ts";

Deno.test("what the model reads", async (t) => {
  const session = sessionOf([
    { name: "no-apology", action: "retry", pattern: "I apologi[sz]e", reason: "Drop “{match}”." },
    { name: "no-sudo", runs: "sudo", reason: "Ask the user." },
    { name: "slow", action: "notify", runs: "make", reason: "Use -j." },
    { name: "finish", hook: "agent_end", action: "steer", reason: "Run the tests." },
  ]);
  await t.assertSnapshot(correction(session.reply("I apologise.").firings[0]));
  const [block, notice] = session.shell("sudo make").firings;
  await t.assertSnapshot(blockReason([block]));
  await t.assertSnapshot(advice([notice, notice]));
  session.reply("Done.");
  await t.assertSnapshot(advice([notice, ...session.end().firings]));
});

Deno.test("a long match keeps both of its ends, and no half of a character", () => {
  for (const offset of ["", "x", "xx"]) {
    const clipped = clip(`start${offset}${"🐕".repeat(500)}${offset}end`);
    assert.ok(clipped.isWellFormed() && clipped.length <= 300 && /^start.*….*end$/.test(clipped));
  }
});

Deno.test("printable spells out what would act on a terminal, and keeps the rest", () => {
  assert.equal(printable("a\x1b[2J\x9b\r\u202e\t中\r\n🐕"), "a\\x1b[2J\\x9b\\x0d\\u202e\t中\n🐕");
});
