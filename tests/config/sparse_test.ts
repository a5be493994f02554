import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { whileLocked } from "../../lib/authoring/edit/save.ts";
import { sparseStampOf } from "../../lib/config/load/work_tree.ts";
import { cliIn } from "../support/cli.ts";
import { project, rulesIn, write } from "../support/session.ts";

const OWN = ".pi/extensions/collie.jsonc";
const guard = (name, added) => ({ name, writes: "src/**", added, reason: "Leave it out." });
const FILES = {
  [OWN]: { extends: ["../../rules/base.jsonc"], rules: [guard("no-any", ": any")] },
  "rules/base.jsonc": { rules: [guard("no-todo", "TODO")] },
  "src/a.ts": "let a;\n",
};
const WRITES = [write("src/b.ts", "let b: any;"), write("src/c.ts", "TODO"), write("src/d.ts")];

function sparseProject(setup = {}, ...args) {
  const box = project({ config: { presets: [] }, files: FILES, ...setup });
  box.git("sparse-checkout", "set", ...args, "src");
  assert.equal(box.exists(OWN), false);
  return box;
}

Deno.test("rule files that a sparse checkout leaves out hold in a session", async () => {
  for (const [reopens, index] of [[false, "--no-sparse-index"], [true, "--sparse-index"]]) {
    await using box = sparseProject({ reopens }, index);
    const agent = box.agent();
    const results = await agent.request("Go on.", ...WRITES);
    assert.deepEqual(results.map(rulesIn), ["no-any", "no-todo", ""]);
    assert.doesNotMatch(agent.told.join(), /jsonc/);
  }
});

Deno.test("a sparse checkout's rules hold below its root, and in a linked work tree", async () => {
  await using box = sparseProject();
  box.git("worktree", "add", "../linked");
  for (const cwd of [box.path("src"), box.path("~/linked")]) {
    const rules = { cwd, agentDir: box.agentDir, trust: "trusted" };
    const file = `${cwd.replace(/\/src$/, "")}/src/b.ts`;
    const [result] = await box.agent({ host: { rules } }).request("Go on.", write(file, "TODO"));
    assert.equal(rulesIn(result), "no-todo");
  }
});

Deno.test("a sparse checkout's rules follow the branch, and the disk wins", async () => {
  await using box = project({ config: { presets: [] }, files: FILES });
  box.git("switch", "-c", "other");
  box.write(OWN, { rules: [guard("other", ": any")] });
  box.git("commit", "-am", "other");
  box.git("sparse-checkout", "set", "src");
  const agent = box.agent();
  const verdict = async () => rulesIn((await agent.request("Go on.", WRITES[0]))[0]);
  assert.equal(await verdict(), "other");
  box.git("switch", "main");
  assert.equal(await verdict(), "no-any");
  box.git("sparse-checkout", "add", ".pi");
  box.write(OWN, { rules: [guard("edited", ": any")] });
  assert.equal(await verdict(), "edited");
  rmSync(box.path(OWN));
  assert.equal(rulesIn((await box.request("Go on.", WRITES[0]))[0]), "");
});

Deno.test("diff goes by the rule files that a sparse checkout leaves out", async () => {
  const ofPackage = { rules: [guard("no-var", "var ")] };
  const files = { ...FILES, [`web/${OWN}`]: ofPackage, "web/src/a.ts": "let a;\n" };
  await using box = sparseProject({ files }, "web/src");
  for (const name of ["src/a.ts", "web/src/a.ts"]) box.write(name, "var a; // TODO\n");
  box.git("add", "-A");
  const { code, json } = await cliIn(box, "diff", "--staged", "--json");
  assert.deepEqual([code, ...json.findings.map(({ rule }) => rule)], [1, "no-todo", "no-var"]);
});

Deno.test("a range is not judged by a left-out rule file that its base lacks", async () => {
  await using box = project({ files: { [OWN]: { rules: [guard("no-any", ": any")] } } });
  box.write(`src/web/${OWN}`, { disable: ["no-any"] });
  box.write(".pi/extensions/collie.json", { enabled: false });
  box.write("src/a.ts", "let a: any;\n");
  box.git("add", "-A");
  box.git("commit", "-m", "loosen");
  box.git("sparse-checkout", "set", "src");
  assert.equal((await cliIn(box, "diff", "HEAD~1")).code, 1);
});

Deno.test("a left-out rule file that git cannot give is told of, with the remedy", async () => {
  const removeBlob = (box) => {
    const id = box.git("rev-parse", `HEAD:${OWN}`).trim();
    rmSync(box.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`));
  };
  const commitLink = (box) => {
    rmSync(box.path(OWN));
    symlinkSync("../../rules/base.jsonc", box.path(OWN));
    box.git("commit", "-am", "link");
  };
  for (const spoil of [removeBlob, commitLink]) {
    await using box = project({ config: { presets: [] }, files: FILES });
    spoil(box);
    box.git("sparse-checkout", "set", "src");
    const agent = box.agent();
    await agent.prompt("Go on.");
    assert.match(agent.told.join(), /`git sparse-checkout add \.pi`/);
    const { code, stderr } = await cliIn(box, "diff", "--staged");
    assert.equal(code, 2);
    assert.match(stderr, /`git sparse-checkout add \.pi`/);
  }
});

Deno.test("a sparse checkout whose index cannot be read says that rules may be off", async () => {
  await using box = sparseProject();
  box.write(".git/index", "damaged");
  const agent = box.agent();
  await agent.prompt("Go on.");
  assert.match(agent.told.join(), /`git sparse-checkout add \.pi`/);
});

Deno.test("a work tree that is not sparse, or no longer, needs no run of git", async () => {
  await using box = project({ files: FILES });
  assert.equal(sparseStampOf(box.cwd), undefined);
  box.git("sparse-checkout", "set", "src");
  assert.notEqual(sparseStampOf(box.cwd), undefined);
  box.git("sparse-checkout", "disable");
  assert.equal(sparseStampOf(box.cwd), undefined);
});

Deno.test("no new file is written in the place of one that is left out", async () => {
  await using box = sparseProject();
  const { code, stderr } = await cliIn(box, "init");
  assert.equal(code, 2);
  assert.match(stderr, /git sparse-checkout add \.pi`/);
  const edit = whileLocked(box.path(OWN), () => box.write(OWN, {}));
  await assert.rejects(edit, /git sparse-checkout add \.pi`/);
  assert.equal(box.exists(".pi"), false);
  assert.equal((await cliIn(box, "init", "src/more.jsonc")).code, 0);
});
