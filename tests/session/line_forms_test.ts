/** The lines of the presets' examples and of the recipes, as agents send them. None is run. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "jsonc-parser";
import { rawPresetRules } from "../../lib/config/presets.ts";
import { runSteps } from "../support/session.ts";
import { SCALE } from "../support/size.ts";

const PRESETS = ["safety", "secrets", "loops", "infra", "workflow"];
const recipes = [
  ...readFileSync(new URL("../../docs/recipes.md", import.meta.url), "utf8").matchAll(
    /^```jsonc\n([^]*?)^```/gm,
  ),
]
  .map(([, text]) => parse(text)).filter(({ hook = "tool_call", action }) =>
    hook === "tool_call" && action !== "retry"
  );

function linesOf({ examples, action, hook = "tool_call", added, syntax }) {
  const takesLines = hook === "tool_call" && !["retry", "redact"].includes(action) && !added &&
    !syntax;
  return Object.values(examples).flat().flatMap((example) => {
    if (typeof example === "string") return takesLines && example.includes(" ") ? [example] : [];
    return (example.steps ?? [example]).flatMap((step) => (step.input ?? step).command ?? []);
  });
}

/** Guards search all that such a line would remove, which takes seconds for the machine's root. */
const isQuick = (line) => !line.includes(" /*");

const FORMS = [
  (line) => line,
  (line) => /&$|\n/.test(line) ? `{ ${line}\n} 2>&1 | tail` : `${line} 2>&1 | tail`,
  (line) => `cd . && ${line}`,
  (line) => `(${line}\n)`,
];

/** A reply shares one snapshot, but each of its calls rewrites the note of all that are open. */
const CALLS_PER_REPLY = 64;

function inReplies(calls) {
  const starts = [...calls.keys()].filter((at) => at % CALLS_PER_REPLY === 0);
  return starts.map((at) => ({ together: calls.slice(at, at + CALLS_PER_REPLY) }));
}

Deno.test("each line gets one verdict, bare, piped, after a cd and in a subshell, and no internal error", async () => {
  const all = [...new Set([...PRESETS.flatMap(rawPresetRules), ...recipes].flatMap(linesOf))];
  const lines = SCALE === 1 ? all : all.filter(isQuick);
  await using box = await runSteps({
    config: {
      presets: PRESETS,
      // The first speaks of pipes. The second would hide every other ask behind its own.
      disable: ["workflow/read-not-cat", "known-commands"],
      rules: recipes,
    },
    runsNothing: true,
    files: { "src/app.ts": "a\n", "app.py": "a\n" },
    prepare: (box) =>
      ["src/app.ts", "app.py", "notes/a.md", "scratch.txt", ".env"].forEach((name) =>
        box.write(name, "mine\n")
      ),
  }, inReplies(lines.flatMap((line) => FORMS.map((form) => form(line)))));

  assert.doesNotMatch(
    box.output.stderr + box.results.join(),
    /internal error|could not be checked|could not check/i,
  );
  const verdictOf = (index) =>
    box.firings.filter(({ call }) => call === `call${index + 1}`).map(({ rule }) => rule).join();
  const verdicts = lines.map((
    line,
    at,
  ) => [line, ...new Set(FORMS.map((_, form) => verdictOf(at * FORMS.length + form)))]);
  assert.deepEqual(verdicts.filter(({ length }) => length !== 2), []);
  assert.ok(lines.length > 150 && verdicts.filter(([, rules]) => rules).length > 75);
});
