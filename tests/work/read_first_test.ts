/** A file of the user's may be overwritten once the agent has read all of it, as it now is. */
import assert from "node:assert/strict";
import { edit, runCases, write } from "../support/session.ts";

const BLOCKED = "blocked safety/replace-work";
const numbered = (name) => Array.from({ length: 9 }, (_, n) => `${name} ${n}\n}\n\n`).join("");

for (const reopens of [false, true]) {
  Deno.test(`what was read may be replaced${reopens ? ", under hooks" : ""}`, async () => {
    const names = ["whole", "parts", "saved", "edited", "searched"];
    await using box = await runCases({
      config: { presets: ["safety"] },
      reopens,
      prepare: (box) => names.forEach((name) => box.write(name, numbered(name))),
    }, [
      [write("whole"), BLOCKED],
      [["read", { path: "whole" }]],
      [write("whole", `${numbered("whole").slice(8)}new\n`)],
      ["nl -ba parts | sed -n 1,12p"],
      [write("parts"), BLOCKED],
      ["cd . && sed -n '10,$p' parts"],
      [write("parts", numbered("parts").slice(8))],
      ["cat saved"],
      (box) => box.write("saved", `${numbered("saved")}a later thought\n`),
      [write("saved", numbered("saved")), BLOCKED],
      ["cat edited"],
      [edit("edited", "edited 3", "mended 3")],
      [write("edited", numbered("edited").slice(9))],
      ["grep -n 4 searched"],
      [write("searched"), BLOCKED],
    ]);
    assert.deepEqual(box.actual, box.expected);
    assert.doesNotMatch(JSON.stringify(box.records), /searched 4/);
  });
}
