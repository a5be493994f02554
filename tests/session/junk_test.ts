import * as fc from "fast-check";
import { scaled } from "../support/size.ts";
import { SESSION_JUNK } from "./junk.ts";

for (const [name, property] of Object.entries(SESSION_JUNK)) {
  Deno.test(name, () => fc.assert(property, { seed: 7, numRuns: scaled(500) }));
}
