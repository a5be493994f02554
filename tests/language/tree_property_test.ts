import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sessionOf } from "../lifecycle/session.ts";

const program = fc.constantFrom("a", "b", "c");
const letter = fc.constantFrom("x", "y");
const some = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
const onCommand = fc.record({ runs: some(program), args: letter, except: some(program) }, {
  requiredKeys: ["runs"],
});

function condition(depth) {
  const leaf = fc.oneof(
    onCommand,
    fc.record({ args: letter }),
    fc.constant({ builtin: "git_dirty" }),
  );
  if (depth === 0) return leaf;
  const inner = some(condition(depth - 1));
  const joined = fc.record({ all: inner, any: inner, not: inner }, { requiredKeys: [] });
  return fc.oneof(
    fc.tuple(leaf, joined).map(([own, rest]) => ({ ...own, ...rest })),
    fc.record({ any: inner }),
    fc.record({ not: inner }),
  );
}

/** With 0.5 for unknown, "and" is the least and "or" the greatest. */
function reference({ runs, args, except = [], builtin, all = [], any, not = [] }, commands, dirty) {
  const of = (each) => reference(each, commands, dirty);
  const fits = ([name, word]) =>
    (runs?.includes(name) ?? true) && (args ?? word) === word && !except.includes(name);
  return Math.min(
    runs || args ? Number(commands.some(fits)) : 1,
    builtin ? dirty : 1,
    ...all.map(of),
    any ? Math.max(...any.map(of)) : 1,
    ...not.map((each) => 1 - of(each)),
  );
}

Deno.test("the evaluator agrees with a plain reference, in all three values", async () => {
  const seen = new Set();
  const property = fc.property(
    condition(2),
    some(fc.tuple(program, letter)),
    fc.constantFrom(0, 0.5, 1),
    (rule, commands, dirty) => {
      const git = dirty === 0.5 ? undefined : { dirty: dirty === 1, untracked: false };
      const [{ result }] =
        sessionOf([rule]).shell(commands.map((words) => words.join(" ")).join(" && "), { git })
          .outcomes;
      assert.equal(
        result,
        ["quiet", "undetermined", "fired"][2 * reference(rule, commands, dirty)],
      );
      seen.add(result);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 400 });
  assert.equal(seen.size, 3);
});
