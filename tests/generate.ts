/** `deno task generate`: rewrites the files that are derived from the source. A test fails while one is stale. */
import { PRESET_NAMES, presetRules } from "../lib/config/presets.ts";
import { jsonSchema } from "../lib/config/schema.ts";
import { testsIn } from "../lib/language/tree.ts";
import { deriveOpening } from "../lib/matcher/regex/opening.ts";

function presetOpenings() {
  const tests = PRESET_NAMES.flatMap((name) => presetRules(name)).flatMap(({ condition }) => testsIn(condition));
  return Object.fromEntries(
    tests.filter(({ seeks, pattern }) => seeks && pattern).map(({ pattern: { source, tree, flags } }) => [
      source,
      deriveOpening(tree, flags, true).source,
    ]),
  );
}

export const GENERATED = Object.entries({
  "rules/schema.json": jsonSchema,
  "lib/config/preset_openings.json": presetOpenings,
}).map(([name, derive]) => ({ name, derive, url: new URL(`../${name}`, import.meta.url) }));

if (import.meta.main) {
  for (const { url, derive } of GENERATED) await Deno.writeTextFile(url, JSON.stringify(derive(), null, 2) + "\n");
}
