/** What holds for any patch and any payload. The tests run these briefly, and the fuzzer at length. */
import assert from "node:assert/strict";
import { structuredPatch } from "diff";
import * as fc from "fast-check";
import { claude } from "../../lib/agents/claude.ts";
import { codex } from "../../lib/agents/codex.ts";
import { callsInPatch, patchOf } from "../../lib/agents/codex_patch.ts";
import { payloadIn } from "../../lib/agents/payload.ts";
import { textOf } from "../matcher/arbitraries.ts";

/** As Pi's `edit` does: each old text is found once, in the file as it was. */
export function edited(text, edits) {
  const places = edits.map(({ oldText, newText }) => {
    const start = text.indexOf(oldText);
    assert.ok(start >= 0 && (text === "" || start === text.lastIndexOf(oldText)), oldText);
    return { start, end: start + oldText.length, newText };
  });
  for (const { start, end, newText } of places.sort((a, b) => b.start - a.start)) {
    text = text.slice(0, start) + newText + text.slice(end);
  }
  return text;
}

const LINES = ["a", "b", "  a", "+c", "-d", "@@", "é “e”", "*** Add File: x", "}"];
const file = fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 12 })
  .map((lines) => `${lines.join("\n")}\n`);

/** With the whole file as context, so that it has one reading. */
export function patchBetween(before, after) {
  const { hunks } = structuredPatch("a", "a", before, after, "", "", { context: Infinity });
  const lines = hunks.flatMap((hunk) => ["@@", ...hunk.lines]);
  return ["*** Begin Patch", "*** Update File: a.txt", ...lines, "*** End Patch"].join("\n");
}

const PATCH_PIECES = [
  ..."\n\n\n\r +-ab/.\0😀",
  "@@",
  "\n@@ a\n",
  ...["Begin Patch", "End Patch", "End of File"].map((marker) => `\n*** ${marker}\n`),
  ...["Add File", "Update File", "Delete File", "Move to"].map((marker) => `\n*** ${marker}: `),
];

const TOOLS = [
  "Bash",
  "Read",
  "Write",
  "Edit",
  "MultiEdit",
  "NotebookEdit",
  "Grep",
  "Monitor",
  "ExitWorktree",
  "mcp__db__query",
  "apply_patch",
];
const FIELDS = [
  "command",
  "file_path",
  "content",
  "old_string",
  "new_string",
  "replace_all",
  "edits",
  "stdout",
  "file",
  "cells",
  "structuredContent",
];
const fields = fc.dictionary(fc.constantFrom(...FIELDS), fc.jsonValue({ maxDepth: 2 }));

export const HOOK_PROPERTIES = {
  "a patch's edits make the file that it describes": fc.property(file, file, (before, after) => {
    fc.pre(before !== after);
    const calls = callsInPatch(patchBetween(before, after), "/p", () => before);
    assert.equal(calls.length, 1);
    assert.equal(edited(before, calls[0].input.edits), after);
  }),

  "replacing all is the same as its edits": fc.property(
    file,
    fc.constantFrom("a", "a\n", "\n}"),
    (text, old) => {
      fc.pre(text.includes(old));
      const input = { file_path: "a", old_string: old, new_string: "Z", replace_all: true };
      const [call] = claude.callsIn("Edit", input, "/p", () => text);
      assert.equal(edited(text, call.input.edits), text.replaceAll(old, "Z"));
    },
  ),

  "junk patches": fc.property(textOf(PATCH_PIECES, 30), file, (patch, text) => {
    const calls = callsInPatch(patch, "/p", () => text);
    assert.ok(calls.every(({ input }) => (input.path ?? "/").startsWith("/")));
    patchOf(calls);
  }),

  "junk payloads": fc.property(
    fc.constantFrom(claude, codex),
    fc.constantFrom(...TOOLS),
    fc.oneof(fields, fc.jsonValue()),
    fc.oneof(fields, fc.jsonValue()),
    (adapter, tool, input, response) => {
      const payload = payloadIn({
        hook_event_name: "PostToolUse",
        session_id: "s",
        cwd: "/p",
        tool_name: tool,
        tool_use_id: "1",
        tool_input: input,
        tool_response: response,
      });
      const calls = adapter.callsIn(tool, payload.tool_input, "/p", () => "a\n");
      assert.ok(calls.length > 0);
      const result = adapter.resultIn(payload);
      assert.equal(typeof result.text, "string");
      assert.equal(adapter.hiddenResponse(payload, result, (text) => text), undefined);
    },
  ),
};
