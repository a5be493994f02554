/** A project's rules follow the agent into the project's other work trees. */
import assert from "node:assert/strict";
import { runCases, write } from "../support/session.ts";
import { LOCK, NO_ANY, SETUP } from "../support/typed_project.ts";

const rule = (name, keys) => ({ name, reason: "No.", ...keys });

for (const tree of ["../side", ".agent/trees/side"]) {
  const prepare = (box) => {
    box.write(".git/info/exclude", ".agent\n");
    box.git("worktree", "add", "-q", tree);
    box.git("clone", "-q", ".", "../clone");
  };

  Deno.test(`rules on a part of the project hold in the work tree ${tree}`, async () => {
    await using box = await runCases({
      ...SETUP,
      prepare,
      rules: [
        { ...NO_ANY, except: "src/made/**" },
        LOCK,
        rule("by-regex", { tool: "write", pattern: "^docs/" }),
        rule("in-tools", { runs: "uname", cwd: "tools" }),
        rule("from-root", { runs: "date", except: { cwd: "." } }),
        rule("keep-locks", { deletes: "*.lock" }),
      ],
    }, [
      [write(`${tree}/src/new.ts`, "let a: any;\n"), "blocked no-any"],
      [write(`${tree}/src/made/new.ts`, "let a: any;\n")],
      [write("../clone/src/new.ts", "let a: any;\n")],
      [`cd ${tree} && echo v2 > deps.lock`, "blocked lock"],
      [write(`${tree}/docs/a.md`), "blocked by-regex"],
      [`cd ${tree}/tools && uname`, "blocked in-tools"],
      [`cd ${tree} && date`],
      [`cd ${tree}/src && date`, "blocked from-root"],
      [`cd ${tree} && sed -i s/string/any/ src/a.ts`, "no-any"],
      [`cd ${tree} && git commit -qam x | tail -1`, "blocked no-any"],
      [`cd ${tree} && git checkout -q src`],
      [`cd ${tree} && git commit -qam x --allow-empty`],
      [`rm -rf ${tree}`],
    ]);
    assert.deepEqual(box.actual, box.expected);
  });
}

Deno.test("a rule that keeps the agent in its own work tree still does", async () => {
  await using box = await runCases({
    ...SETUP,
    prepare: (box) => box.git("worktree", "add", "-q", "../side"),
    rules: [rule("stay", { writes: "**", except: "./**" })],
  }, [
    [write("src/new.ts")],
    [write("../side/src/new.ts"), "blocked stay"],
  ]);
  assert.deepEqual(box.actual, box.expected);
});
