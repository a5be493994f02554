import assert from "node:assert/strict";
import { PERSONAL, PROJECT, withoutSchema, workspace } from "./workspace.ts";

Deno.test("init writes a starter once", async (t) => {
  using space = workspace();
  await t.assertSnapshot(await space.transcript(["init"]));
  await t.assertSnapshot(withoutSchema(space.read(PROJECT)));
  space.write(PROJECT, "mine");
  await t.assertSnapshot(await space.transcript(["init", "--json"]));
  assert.equal(space.read(PROJECT), "mine");
});

Deno.test("the starter passes check and test, also with its last rule switched on", async () => {
  using space = workspace();
  await space.cli(["init"]);
  const counts = [];
  for (const text of [space.read(PROJECT), space.read(PROJECT).replace('"enabled": false,', "")]) {
    space.write(PROJECT, text);
    assert.deepEqual((await space.json("check")).diagnostics, []);
    const { passed, failed, withoutExamples } = await space.json("test");
    counts.push([passed, failed, withoutExamples]);
  }
  assert.deepEqual(counts, [[8, 0, []], [10, 0, []]]);
});

Deno.test("init takes another place and other presets, and points at the installed schema", async (t) => {
  using space = workspace();
  await t.assertSnapshot(await space.transcript(["init", "--global", "--preset", "workflow"]));
  await t.assertSnapshot(await space.transcript(["init", "team/rules.jsonc"]));
  assert.deepEqual((await space.json("check")).presets, ["workflow"]);
  const [, schema] = space.read(PERSONAL).match(/"\$schema": "(.*)"/);
  assert.equal(schema, new URL("../../rules/schema.json", import.meta.url).href);
});
