/** Files on the disk whose changes `git status` does not show. Each verdict is held to what git does. */
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { cliIn } from "../support/cli.ts";
import { project, rulesIn, runSteps, stakeIn, write } from "../support/session.ts";
import { lostIn, SAFETY, thoughts } from "./support.ts";

const FILE = "src/a.txt";
const FILES = { [FILE]: "old\n", "src/b.txt": "old\n" };
const LARGE = "0123456789abcde\n".repeat(6 * 2 ** 16);

const LINES = [
  `rm ${FILE}`,
  "git reset --hard",
  `git checkout ${FILE}`,
  `git checkout HEAD -- ${FILE}`,
  `git checkout other -- ${FILE}`,
  "git checkout other -- src/b.txt",
  "git checkout -- '*.txt'",
  "git checkout -f",
  "git restore .",
  `git restore -s other ${FILE}`,
  `git restore --ignore-skip-worktree-bits ${FILE}`,
  "git rm -rf src",
  "git clean -f",
  "git clean -fd",
  "git clean -fdx",
  "git clean -fdX",
];

const ignoring = (pattern) => (box) => box.write(".git/info/exclude", pattern);
const untrack = (name) => (box) => box.git("rm", "-r", "--cached", name);
const mark = (flag) => (box) => box.git("update-index", flag, FILE);

const STATES = {
  "is no longer tracked": [untrack(FILE)],
  "lies in a folder that is no longer tracked": [untrack("src")],
  "is ignored from now on": [untrack(FILE), ignoring("a.txt")],
  "lies in a folder that is ignored from now on": [untrack("src"), ignoring("src/")],
  "is marked assume-unchanged": [mark("--assume-unchanged")],
  "is marked skip-worktree": [mark("--skip-worktree")],
  "has both marks": [mark("--assume-unchanged"), mark("--skip-worktree")],
};

function projectWith(steps) {
  const box = project({ config: SAFETY, files: FILES, runsNothing: true });
  box.git("switch", "-c", "other");
  box.write(FILE, "other\n");
  box.git("commit", "-am", "other");
  box.git("switch", "main");
  for (const step of steps) step(box);
  return box;
}

async function askedAmong(box, lines) {
  const results = await box.request("Go on.", ...lines);
  return lines.filter((_, index) => rulesIn(results[index]) !== "");
}

/** Runs the line on a copy of the project. */
async function destroys(box, line) {
  const script = `cp -a . ../copy && cd ../copy && { ${line}; grep -q thought ${FILE}; }`;
  const { isError } = await box.runTool("bash", { command: script });
  rmSync(box.path("~/copy"), { recursive: true });
  return isError;
}

for (const [state, steps] of Object.entries(STATES)) {
  Deno.test(`a file that ${state} is asked about just where its changes would go`, async () => {
    await using box = projectWith(steps);
    assert.deepEqual(await askedAmong(box, LINES), []);

    box.write(FILE, thoughts(FILE));
    const destroying = [];
    for (const line of LINES) if (await destroys(box, line)) destroying.push(line);
    assert.deepEqual(await askedAmong(box, LINES), destroying);
    const [result] = await box.request("Go on.", write(FILE));
    assert.equal(stakeIn(result), FILE);
  });
}

Deno.test("a change on top of what is staged is asked about, though a mark hides it", async () => {
  const stage = (box) => (box.write(FILE, "staged\n"), box.git("add", FILE));
  await using box = projectWith([stage, mark("--assume-unchanged")]);
  const lines = [`rm ${FILE}`, "git restore ."];
  assert.deepEqual(await askedAmong(box, lines), []);
  box.write(FILE, thoughts(FILE));
  assert.deepEqual(await askedAmong(box, lines), lines);
});

Deno.test("a change to a file that the other side of a merge has deleted is asked about", async () => {
  await using box = projectWith([]);
  box.git("rm", FILE);
  box.git("commit", "-m", "delete");
  box.git("switch", "other");
  assert.throws(() => box.git("merge", "main"));
  assert.deepEqual(await askedAmong(box, [`rm ${FILE}`, "git restore ."]), []);
  box.write(FILE, thoughts(FILE));
  assert.deepEqual(await askedAmong(box, [`rm ${FILE}`]), [`rm ${FILE}`]);
});

function commitsAnew(...settings) {
  return (box) => {
    rmSync(box.path(".git"), { recursive: true });
    box.git("init", ...settings);
    box.git("add", "-A");
    box.git("commit", "-m", "start");
  };
}

/** The id of such a file's bytes is not the one that git has, or is never worked out. */
const UNLIKE = {
  "too large to copy": { text: LARGE },
  "with converted line ends": { text: "old\r\n", files: { ".gitattributes": "* text\n" } },
  "in a SHA-256 repository": { text: "old\n", start: commitsAnew("--object-format=sha256") },
};

for (const [kind, { text, files, start }] of Object.entries(UNLIKE)) {
  Deno.test(`a file ${kind} that git does not check is at stake only if it has changed`, async () => {
    const names = ["same", "changed", "marked-same", "marked-changed"];
    await using box = await runSteps({
      config: SAFETY,
      reopens: true,
      files: { ...files, ...Object.fromEntries(names.map((name) => [name, name + text])) },
      prepare(box) {
        start?.(box);
        box.git("rm", "--cached", "same", "changed");
        box.git("update-index", "--assume-unchanged", "marked-same", "marked-changed");
        for (const name of ["changed", "marked-changed"]) {
          box.write(name, name.toUpperCase() + text);
        }
      },
    }, names.map((name) => `rm ${name}`));
    assert.deepEqual(box.results.map(stakeIn), [undefined, "changed", undefined, "marked-changed"]);
    assert.deepEqual(box.results.flatMap(lostIn), []);
    assert.deepEqual(names.filter(box.exists), ["changed", "marked-changed"]);
  });
}

Deno.test("a file under a filter that is no longer tracked is at stake only if it has changed", async () => {
  await using box = project({ config: SAFETY, runsNothing: true });
  box.git("config", "filter.upper.clean", "tr a-z A-Z");
  box.write(".gitattributes", "*.txt filter=upper\n");
  box.write(FILE, "old\n");
  box.git("add", "-A");
  box.git("commit", "-m", "filter");
  untrack(FILE)(box);
  assert.deepEqual(await askedAmong(box, [`rm ${FILE}`]), []);
  box.write(FILE, "new\n");
  assert.deepEqual(await askedAmong(box, [`rm ${FILE}`]), [`rm ${FILE}`]);
});

Deno.test("a file that is no longer tracked is guarded in a folder too large to list", async () => {
  await using box = projectWith([untrack("src"), ignoring("src/")]);
  for (let count = 0; count < 1000; count++) box.write(`src/${count}.dat`, "");
  assert.deepEqual(await askedAmong(box, ["git reset --hard"]), []);
  box.write(FILE, thoughts(FILE));
  assert.deepEqual(await askedAmong(box, ["git reset --hard"]), ["git reset --hard"]);
});

Deno.test("build output that is no longer tracked, and the agent's own change, are not asked about", async () => {
  await using box = await runSteps({
    config: SAFETY,
    files: { ...FILES, "dist/a.js": "old\n" },
    prepare(box) {
      for (const step of [untrack("dist"), ignoring("dist/"), untrack(FILE)]) step(box);
      box.write("dist/a.js", "built again\n");
    },
  }, ["rm -r dist", `echo more >> ${FILE}`, `rm ${FILE}`]);
  assert.deepEqual(box.results.map(stakeIn), [undefined, undefined, undefined]);
});

Deno.test("a commit is not judged by a file that it stops tracking, and that git ignores", async () => {
  await using box = await runSteps({
    rules: [{ name: "no-todo", writes: "src/**", added: "TODO", reason: "Finish it." }],
    files: FILES,
    prepare: (box) => (untrack("src")(box), ignoring("src/")(box)),
  }, ["sed -i s/old/TODO/ src/a.txt", "git add -A && git commit -m untrack"]);
  assert.equal(box.git("ls-tree", "HEAD"), "");
});

Deno.test("an ignored file that goes with its folder in a sparse checkout is told as lost", async () => {
  await using box = await runSteps({
    config: SAFETY,
    files: { ...FILES, "docs/a.md": "old\n", ".gitignore": "*.local\n" },
    prepare: (box) => box.write("docs/notes.local", thoughts("notes")),
  }, ["git sparse-checkout set src"]);
  assert.deepEqual(lostIn(box.results[0]), ["docs/notes.local"]);
  assert.equal((await cliIn(box, "restore", "docs/notes.local")).code, 0);
  assert.equal(box.read("docs/notes.local"), thoughts("notes"));
});
