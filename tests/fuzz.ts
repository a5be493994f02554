/** Runs properties at length and feeds junk to the parsers: deno run -A tests/fuzz.ts [seconds] [seed] */
// RegExp is the judge of some properties, and V8 has faults of its own: try such a case on Node too.
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { HOOK_PROPERTIES } from "./hooks/properties.ts";
import { JUNK_PROPERTIES } from "./matcher/junk.ts";
import { PROPERTIES } from "./matcher/properties.ts";
import { SESSION_JUNK } from "./session/junk.ts";

const RUNS_PER_ROUND = 500;
/** A round takes about a second. Only a hang, or a very long shrink, takes this long. */
const HANG_MS = 60_000;

const [seconds = 60, firstSeed = Math.floor(Math.random() * 2 ** 30)] = Deno.args.map(Number);
if (!(seconds > 0) || !Number.isInteger(firstSeed)) {
  console.error("usage: deno run -A tests/fuzz.ts [seconds] [seed]");
  Deno.exit(2);
}
console.log(`seed ${firstSeed}`);

const all = { ...PROPERTIES, ...JUNK_PROPERTIES, ...HOOK_PROPERTIES, ...SESSION_JUNK };
const passing = new Map(Object.entries(all));
const deadline = Date.now() + seconds * 1000;
let cases = 0;
for (let seed = firstSeed; Date.now() < deadline && passing.size > 0; seed++) {
  for (const [name, property] of passing) {
    try {
      const round = () => fc.assert(property, { seed, numRuns: RUNS_PER_ROUND });
      await runInNewContext("round()", { round }, { timeout: HANG_MS });
      cases += RUNS_PER_ROUND;
    } catch (error) {
      console.error(
        `\nFAILED with seed ${seed}: ${name}\n${error.message}\n${error.cause?.stack ?? ""}`,
      );
      passing.delete(name);
      Deno.exitCode = 1;
    }
  }
}
console.log(`${cases} cases passed`);
