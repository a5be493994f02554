import assert from "node:assert/strict";
import { compile } from "@earendil-works/pi-schema";
import * as fc from "fast-check";
import { checkOverride } from "../../lib/config/check/override.ts";
import { shapeChecker } from "../../lib/config/check/shape.ts";
import { PRESET_NAMES } from "../../lib/config/presets.ts";
import { CONDITION_KEYS, RULE_SCHEMA } from "../../lib/config/schema.ts";
import { jsonSchema, RULE_KEYS } from "../generate.ts";
import { isBuiltin, KEYS } from "../../lib/language/keys/mod.ts";
import { guard, note } from "./helpers.ts";

const schema = jsonSchema();
const published = compile(schema, { draft: "7" });

Deno.test("the schema completes every key, on a rule and at any depth", () => {
  for (const { properties } of [schema.properties.rules.items, schema.definitions.condition]) {
    for (const field of KEYS.flatMap(({ fields }) => Object.keys(fields))) {
      assert.ok(properties[field].description, field);
    }
    assert.deepEqual(properties.builtin.enum, KEYS.filter(isBuiltin).map(({ name }) => name));
  }
  const file = (inner) => ({
    presets: PRESET_NAMES,
    rules: [guard("a", { any: [{ not: { earlier: inner } }] })],
  });
  assert.deepEqual(published.errors(file({ runs: ["a"], passed: true })), []);
  assert.equal(published.check(file({ run: "a" })), false);
});

Deno.test("the published schema and the validator agree on the shape of a rule", async () => {
  const leaf = fc.constantFrom(
    "a",
    "a/b",
    "",
    " ",
    "prompt",
    "or",
    "always",
    "ask",
    0,
    1,
    1.5,
    1e6,
    true,
    null,
    [],
    {},
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...CONDITION_KEYS, "match", "countKind"), tie("value"), {
        maxKeys: 1,
      }),
    ),
  }));
  const checkShape = shapeChecker(RULE_SCHEMA);
  const outcomes = new Set();
  const property = fc.property(fc.constantFrom(...RULE_KEYS), value, (key, given) => {
    const rule = JSON.parse(JSON.stringify({ name: "a", reason: "R", [key]: given }));
    const isSound = checkShape(rule).length === 0;
    outcomes.add(isSound);
    assert.equal(isSound, published.check({ rules: [rule] }));
  });
  await fc.assert(property, { seed: 5, numRuns: 5000 });
  assert.equal(outcomes.size, 2);
});

Deno.test("an override is checked against the rule that it changes", () => {
  const reply = { name: "a", action: "retry", pattern: "a", reason: "R" };
  const cases = [
    [
      { action: "notify", maxFires: 1, except: ["a b", { cwd: "c" }], not: { prompt: "d" } },
      guard("a"),
      /^$/,
    ],
    [{ action: "block" }, reply, /^error action: `message_update` cannot `block`; use .*`notify`$/],
    [{ action: "rewrite" }, guard("a"), /^error action: .*needs a `replacement`/],
    [{ maxFires: 1 }, guard("a"), /^error maxFires: /],
    [{ action: "block" }, note("a", { once: true }), /^error action: `once`/],
    [{ except: "a b" }, reply, /^warning except: .*use `not`/],
    [{ except: ["a b", "a && b"] }, guard("a"), /^error except,1: /],
    [{ except: { prompt: "a" } }, guard("a"), /^error except,prompt: /],
    [{ not: { runs: "a" } }, reply, /^error not,runs: `message_update` has nothing/],
    [{ not: [{ prompt: "a" }, {}] }, guard("a"), /^error not,1: .*tests nothing/],
    [{ not: { runs: "a" }, except: "a b" }, undefined, /^$/],
    [{ not: { field: "thinking", pattern: "a" } }, undefined, /^$/],
    [{ not: { args: "(" } }, undefined, /^error not,args: invalid regex/],
    [{ enabled: false }, undefined, /^error enabled: unknown field/],
    ["ask", undefined, /^error : an override must be an object/],
  ];
  for (const [override, rule, expected] of cases) {
    const found = checkOverride(override, rule).map(({ severity, path, message }) =>
      `${severity} ${path}: ${message}`
    );
    assert.match(found.join("\n"), expected, JSON.stringify(override));
  }
});
