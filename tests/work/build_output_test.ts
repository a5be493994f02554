import assert from "node:assert/strict";
import { runSteps, stakeIn } from "../support/session.ts";
import { lostIn, SAFETY, saves } from "./support.ts";

const OWN = ".pi/extensions/collie.jsonc";
const LINES = ["rm -rf build", "rm -rf out"];
const prepare = saves("build/a.bin", "out/a.bin");

Deno.test("a name that the user adds to buildOutput counts where git does not ignore it", async () => {
  const config = { ...SAFETY, lists: { buildOutput: ["build"] } };
  await using box = await runSteps({ config, prepare }, LINES);
  assert.deepEqual(box.results.map(stakeIn), [undefined, "out/a.bin"]);
  assert.deepEqual(box.results.flatMap(lostIn), []);
});

Deno.test("a folder in which git tracks source stays guarded, whatever buildOutput names", async () => {
  const config = { ...SAFETY, lists: { buildOutput: ["build"] } };
  await using box = await runSteps({ config, prepare, files: { "build/plan.ts": "a\n" } }, LINES);
  assert.equal(stakeIn(box.results[0]), "build/a.bin");
});

Deno.test("the later layer says whether a name is also source, and a project's loosening is told", async () => {
  await using box = await runSteps({
    config: { ...SAFETY, lists: { buildOutput: ["out"] } },
    files: { [OWN]: { lists: { buildOutput: ["build", ".venv"], alsoSource: ["out"] } } },
    prepare,
  }, LINES);
  assert.deepEqual(box.results.map(stakeIn), [undefined, "out/a.bin"]);
  assert.match(box.output.stderr, /adds `build` to the list `buildOutput`/);
});
