import assert from "node:assert/strict";
import { PRESET_LISTS } from "../../lib/config/presets.ts";
import { consentIn } from "../../lib/language/keys/work/consent.ts";

const givesUp = (message) => consentIn([message], PRESET_LISTS)("/home/me/shop/src/a.ts");

Deno.test("a message is consent when it asks to remove, revert or replace that very file", () => {
  const messages = [
    "Delete src/a.ts",
    "Please remove a.ts.",
    "get rid of the old `src/a.ts` file, then run the tests",
    "Delete b.ts, c.ts and ./src/a.ts",
    "Revert my changes to src/a.ts and fix the build",
    "Throw away the uncommitted edits in a.ts",
    "Replace a.ts with the template",
    "Run `git checkout -- src/a.ts`",
    "rm -f @src/a.ts",
    "Keep b.ts. Delete a.ts!",
    "Don't touch b.ts, but delete a.ts",
    "Remove these files:\n- b.ts\n- src/a.ts",
    "a.ts can be deleted",
    "src/a.ts is junk, delete it",
    "Fix b.ts and delete src\\a.ts",
    "Remove a.ts from the project",
    "Restore a.ts from git",
    "Discard the changes from a.ts",
    "删除src/a.ts",
    "请把 a.ts 删掉",
    "撤销对 src/a.ts 的修改",
    "a.ts 不要了",
  ];
  assert.deepEqual(messages.filter((message) => !givesUp(message)), []);
});

Deno.test("a mention is no consent, and neither is a request about a part of the file", () => {
  const messages = [
    "Fix the bug in src/a.ts",
    "Remove the import from a.ts",
    "Remove unused imports in src/a.ts",
    "Remove a.ts's import",
    "Delete the a.ts import",
    "Replace foo with bar in a.ts",
    "Replace b.ts with a.ts",
    "Delete b.ts and fix a.ts",
    "Delete b.ts, a.ts needs a test",
    "Clean up a.ts",
    "Remove a.ts from .gitignore",
    "Drop a.ts and b.ts from the commit",
    "Restore the header in a.ts",
    "Do not delete a.ts",
    "Delete everything except a.ts",
    "Delete data.ts",
    "Delete lib/a.ts",
    "Why did you delete a.ts",
    "a.ts has a stray import, remove it",
    "修复 a.ts 的问题",
    "删除 a.ts 里的 import",
    "不要删除 a.ts",
  ];
  assert.deepEqual(messages.filter(givesUp), []);
});
