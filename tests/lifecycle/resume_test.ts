import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Engine } from "../../lib/lifecycle/engine.ts";
import { BLOCKED } from "../../lib/lifecycle/messages.ts";
import { Call } from "../../lib/matcher/call.ts";
import { MemoryDisk } from "../../lib/matcher/files/memory_disk.ts";
import { RecordingReader } from "../../lib/pi/formats/recording.ts";
import { edit, read, sh, write } from "../language/cases.ts";
import { configOf, fired, PLACE } from "./session.ts";

const CONFIG = configOf([
  { runs: "deploy", earlier: { creates: "src/**" } },
  { runs: "deploy", earlier: { added: "TODO" }, since: { removed: "TODO" } },
  {
    runs: "deploy",
    earlier: { writes: "src/a.ts" },
    times: 2,
    since: { runs: "make", passed: true },
  },
  { runs: "deploy", not: { earlier: { runs: "git commit", message: "TODO" } } },
  { runs: "deploy", earlier: { deletes: "**/b.ts" } },
  { runs: "deploy", earlier: { runs: "make test" } },
  { runs: "deploy", earlier: { runs: "make", passed: false }, since: "prompt" },
  { runs: "deploy", builtin: "has_read", pattern: "b\\.ts" },
  { writes: "notes.md", not: { earlier: { reads: "**", sameFile: true } } },
  { action: "rewrite", runs: "check", replacement: "make test" },
]);

const STEPS = [
  ...["src/a.ts", "src/b.ts", "notes.md"].flatMap((
    path,
  ) => [write(path, "one\n"), write(path, "one\nTODO\n"), read(path)]),
  edit("src/a.ts", "TODO\n", ""),
  ...[
    "rm -r src",
    "rm src/*.ts",
    "cat src/*",
    "make",
    "make | tail",
    "check",
    "git commit -F src/a.ts",
    "deploy",
  ].map((
    line,
  ) => sh(line)),
  sh("make", { isError: true }),
  { prompt: "Go on." },
];

function applyTo(disk, call) {
  const { changes } = new Call(call, { ...PLACE, disk, wrappers: [] });
  for (const [file, { after }] of changes.files.map((each) => [each, changes.contentOf(each)])) {
    if (file.removes) disk.remove(file.real);
    else if (file.writes && after.exists) disk.files.set(file.real, after.text);
  }
}

/** The guards that fire at each step. After `stop` steps, the session goes on from its recording alone. */
function play(steps, stop, { resumes, storesRecords = true }) {
  const facts = { ...PLACE, disk: new MemoryDisk(), isLive: true };
  const entries = [];
  const say = (role, message) => entries.push({ type: "message", message: { role, ...message } });
  let engine = new Engine(CONFIG);
  return steps.toSpliced(stop, 0, { prompt: "I am back.", isStop: true }).map(
    ({ prompt, isStop, isError, ...call }, index) => {
      if (prompt) {
        engine.handle({ type: "message_end", text: "Done." }, facts);
        say("assistant", { content: [] });
        if (isStop && resumes) {
          const reader = new RecordingReader();
          engine = new Engine(CONFIG);
          engine.resume(entries.flatMap((entry) => reader.eventsOf(entry)), [], facts);
        }
        engine.handle({ type: "input", text: prompt }, facts);
        return say("user", { content: prompt }), [];
      }
      const id = `call${index}`;
      engine.handle({ type: "message_end", text: "", stopReason: "toolUse" }, facts);
      say("assistant", {
        content: [{ type: "toolCall", id, name: call.tool, arguments: call.input }],
        stopReason: "toolUse",
      });
      const verdict = engine.handle({ type: "tool_call", id, ...call }, facts);
      const isBlocked = verdict.action === "block";
      if (!isBlocked) {
        applyTo(facts.disk, { ...call, input: verdict.input });
        engine.handle({
          type: "tool_result",
          id,
          ...call,
          input: verdict.input,
          result: "",
          isError,
        }, facts);
        const data = JSON.parse(JSON.stringify({ version: 1, call: id, ...engine.recordOf(id) }));
        if (storesRecords) entries.push({ type: "custom", customType: "collie-call", data });
      }
      say("toolResult", {
        toolCallId: id,
        content: isBlocked ? BLOCKED : "",
        isError: isBlocked || isError,
      });
      return verdict.firings.map(({ rule, reason }) => `${rule}: ${reason}`);
    },
  );
}

Deno.test("stopping and resuming a session at any call changes no guard's verdict", async () => {
  const sessions = fc.array(fc.constantFrom(...STEPS), { maxLength: 10, size: "max" });
  await fc.assert(
    fc.property(sessions, fc.nat(10), (drawn, stop) => {
      const steps = [...drawn, sh("deploy"), write("notes.md")];
      const at = stop % (drawn.length + 1);
      assert.deepEqual(play(steps, at, { resumes: true }), play(steps, at, { resumes: false }));
    }),
    { seed: 19, numRuns: 300 },
  );
});

Deno.test("what a recording without records cannot tell stays unknown, and a guard then holds", () => {
  const verdicts = play([write("src/a.ts"), sh("deploy")], 1, {
    resumes: true,
    storesRecords: false,
  });
  assert.match(verdicts.at(-1)[0], /^rule0: .*cannot tell whether this holds: earlier \(creates/);
});

Deno.test("a record holds paths and which conditions were met, and no text of a file", () => {
  const engine = new Engine(CONFIG);
  const call = { id: "a", ...write("src/a.ts", "TODO private\n") };
  const facts = { ...PLACE, disk: new MemoryDisk() };
  assert.deepEqual(fired(engine.handle({ type: "tool_call", ...call }, facts)), []);
  engine.handle({ type: "tool_result", ...call }, facts);
  const stored = JSON.stringify(engine.recordOf("a"));
  assert.ok(stored.includes("src/a.ts") && !/TODO|private/.test(stored));
});
