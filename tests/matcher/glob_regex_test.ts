import assert from "node:assert/strict";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { GlobRegex } from "../../lib/matcher/files/glob_regex.ts";
import { scaled } from "../support/size.ts";
import { textOf } from "./arbitraries.ts";

Deno.test("ruling a path out by its plain text changes no match", async () => {
  const globs = textOf([..."abB.*?/{},+@^$", "**/", "{a,b}", "{,.a}", "[ab]", "./"], 6).filter(
    Boolean,
  );
  const paths = fc.array(textOf([..."abAB./{},+"], 4).filter(Boolean), { minLength: 8 });
  let matchCount = 0;
  const property = fc.property(globs, paths, fc.boolean(), (glob, all, nocase) => {
    const regex = picomatch.makeRe(glob, { dot: true, nonegate: true, nocase });
    for (const path of all) {
      assert.equal(new GlobRegex([glob], nocase, 256).matches(path), regex.test(path), path);
      if (regex.test(path)) matchCount++;
    }
  });
  await fc.assert(property, { seed: 3, numRuns: scaled(8000) });
  assert.ok(matchCount > 100);
});
