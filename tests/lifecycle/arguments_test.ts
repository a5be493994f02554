import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stringsIn } from "../../lib/base/values.ts";
import { Engine } from "../../lib/lifecycle/engine.ts";
import { MemoryDisk } from "../../lib/matcher/files/memory_disk.ts";
import { configOf, PLACE, sessionOf } from "./session.ts";

const RULE = { action: "retry", writes: "src/**", except: "**/*.test.ts", added: ": any;$" };
const CONFIG = configOf([RULE]);
const OLD = "let old: any;\nlet b = 1;\n";
const FILLER = Array.from({ length: 200 }, (_, index) => `let n${index} = "é\\";\n`).join("");

/** The value as Pi shows it while it streams, with only so many characters of its strings. */
function startOf(value, room) {
  if (typeof value === "string") {
    return value.slice(0, Math.max(0, (room.left -= value.length) + value.length));
  }
  const begun = Object.entries(value).flatMap(([key, each]) =>
    room.left < 0 ? [] : [[key, startOf(each, room)]]
  );
  return Array.isArray(value) ? begun.map(([, each]) => each) : Object.fromEntries(begun);
}

/** The firing, and the share of the arguments that had arrived by then. */
function stream(tool, input, size) {
  const disk = new MemoryDisk();
  disk.files.set(`${PLACE.cwd}/src/a.ts`, OLD);
  const facts = { ...PLACE, disk };
  const engine = new Engine(CONFIG);
  engine.handle({ type: "message_start" }, facts);
  const watch = engine.watchArguments(tool, facts);
  const length = stringsIn(input).join("").length;
  for (let at = 0; size && at < length; at += size) {
    const [firing] = watch.push(startOf(input, { left: at }))?.firings ?? [];
    if (firing) return { firing, share: at / length };
  }
  return { firing: watch.end(input, "1").firings[0], share: 1 };
}

Deno.test("a write or an edit is cut soon after a whole new line matches", () => {
  const text = `let a = 1;\nlet c: any;\n${FILLER}`;
  const calls = [["write", { path: "src/b.ts", content: text }], ["edit", {
    path: "src/a.ts",
    edits: [{ oldText: "let b = 1;", newText: text }],
  }]];
  for (const [tool, input] of calls) {
    const { firing, share } = stream(tool, input, 7);
    assert.match(firing.detail, /^The line is src\/\w\.ts:\d: let c: any;$/);
    assert.ok(firing.action === "retry" && share < 0.03, `${share}`);
  }
});

Deno.test("an old line, a line that only starts alike and a file outside the rule go through", () => {
  for (
    const [path, content] of [
      ["src/a.ts", FILLER + OLD],
      ["src/b.ts", "let c: any; // why\n"],
      ["src/a.test.ts", OLD],
      ["a.ts", OLD],
    ]
  ) {
    assert.equal(stream("write", { path, content }, 1).firing, undefined);
  }
});

Deno.test("the verdict does not depend on the cuts, or on the order of the keys", async () => {
  const text = fc.array(
    fc.constantFrom(
      "let old: any;",
      "let c: any;",
      "  let old: any;",
      "a: any;b",
      "é",
      "let b = 1;",
    ),
    { maxLength: 4 },
  )
    .chain((lines) => fc.constantFrom("", "\n").map((end) => lines.join("\n") + end));
  const path = fc.constantFrom("src/a.ts", "src/b.ts", "src/a.test.ts");
  const edits = fc.shuffledSubarray(["let old: any;", "let b = 1;"], { minLength: 1 })
    .chain((olds) =>
      fc.tuple(...olds.map((oldText) => text.map((newText) => ({ oldText, newText }))))
    );
  const input = fc.oneof(fc.record({ path, content: text }), fc.record({ path, edits }));
  const seen = new Set();
  const property = fc.property(
    input,
    fc.integer({ min: 1, max: 40 }),
    fc.boolean(),
    (given, size, isReversed) => {
      const tool = given.edits ? "edit" : "write";
      const whole = stream(tool, given, 0).firing?.action;
      assert.equal(
        stream(tool, isReversed ? Object.fromEntries(Object.entries(given).reverse()) : given, size)
          .firing?.action,
        whole,
      );
      seen.add(whole);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 400 });
  assert.equal(seen.size, 2);
});

Deno.test("a write that never streamed is blocked, within the retry budget", () => {
  const { call } = sessionOf([RULE], { maxRetries: 1 });
  assert.deepEqual([1, 2].map(() => call("write", { path: "src/a.ts", content: OLD }).action), [
    "block",
    "notify",
  ]);
});
