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

  Deno.test(`a change in the work tree ${tree} is due there, for as long as that lasts`, async () => {
    const check = { runs: "sh check", passed: true };
    await using box = await runCases({
      ...SETUP,
      files: { ...SETUP.files, check: "true\n" },
      prepare,
      rules: [
        rule("checked", { runs: "date", after: "src/**", needs: "sh check" }),
        rule("by-order", { runs: "date", earlier: { writes: "src/**" }, since: check }),
        rule("at-end", { after: "src/**", needs: "sh check" }),
      ],
    }, [
      [write(`${tree}/src/new.ts`)],
      ["date"],
      [`cd ${tree} && date`, "blocked checked,by-order"],
      [`cd ${tree} && git add -A && git commit -qm x`],
      [`git merge -q side && git worktree remove ${tree}`],
      ["sh check"],
      ["date"],
    ]);
    assert.deepEqual([box.actual, box.steers], [box.expected, []]);
  });

  Deno.test(`a file in the work tree ${tree} has its branch, and meets no step in another`, async () => {
    await using box = await runCases({
      ...SETUP,
      prepare,
      rules: [
        rule("off-main", { writes: "docs/**", branch: "main" }),
        rule("logged", { runs: "git commit", after: "src/**", needs: { writes: "LOG.md" } }),
      ],
    }, [
      [write("docs/a.md"), "blocked off-main"],
      [write(`${tree}/docs/a.md`)],
      [`echo b > ${tree}/docs/b.md`],
      [write("src/new.ts")],
      [write(`${tree}/LOG.md`)],
      ["git add -A && git commit -qm x", "blocked logged"],
      [write(`${tree}/src/new.ts`)],
      [`cd ${tree} && git add -A && git commit -qm x`],
    ]);
    assert.deepEqual(box.actual, box.expected);
  });
}

Deno.test("a rule that keeps the agent in its own work tree still does", async () => {
  await using box = await runCases({
    ...SETUP,
    prepare: (box) => box.git("worktree", "add", "-q", "../side"),
    rules: [
      rule("stay", { writes: "**", except: ["./**", "./**/*", "~/project/src/**"] }),
    ],
  }, [
    [write("src/new.ts")],
    [write("../side/src/new.ts"), "blocked stay"],
  ]);
  assert.deepEqual(box.actual, box.expected);
});
