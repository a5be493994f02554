/** Each effect, in the agent's own program. A case is judged by the files, and by what the model was sent. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { rulesIn } from "../support/results.ts";
import { AGENTS, installedIn } from "./driver.ts";

const only = (...rules) => ({ presets: [], rules });
const NO_TOUCH = { name: "no-touch", runs: "touch", reason: "Leave files alone." };
const PASSWORD = "Zq7vLm2xKp9RtW4n";

function storedTexts(box, folder) {
  return readdirSync(box.path(folder), { recursive: true })
    .map((name) => join(box.path(folder), name))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
}

for (const name of AGENTS) {
  const test = (title, setup, body) =>
    Deno.test(`${name}: ${title}`, async () => {
      await using box = await installedIn(name, setup);
      await body(box);
    });

  test("a rewrite changes a line and a file's text, and the model is told", {
    config: only(
      { name: "loud", action: "rewrite", runs: "shout", replacement: "echo LOUD", reason: "Echo." },
      {
        name: "spelling",
        action: "rewrite",
        tool: "write",
        field: "text",
        pattern: "colour",
        replacement: "color",
        reason: "US spelling.",
      },
    ),
  }, async (box) => {
    const write = ["write", { path: "a.css", content: "colour: red\n" }];
    const { told } = await box.run("Go.", ["shout it > said.txt", write]);
    assert.deepEqual(["said.txt", "a.css"].map(box.read), ["LOUD it\n", "color: red\n"]);
    assert.match(told[0], /changed before it ran, to: echo LOUD it/);
  });

  test("a steer and a reply rule each cost one more turn", {
    config: only(
      { name: "tested", after: "src/**", needs: { writes: "tests/**" }, reason: "Add a test." },
      { name: "no-sorry", action: "retry", pattern: "sorry", reason: "Do not apologise." },
    ),
  }, async (box) => {
    const { told } = await box.run("Go.", [
      "mkdir src tests && echo 1 > src/a.js",
      { text: "Finished." },
      "echo 1 > tests/a.js",
      { text: "I am sorry for the wait." },
      { text: "Both files are there." },
    ]);
    assert.equal(told.length, 4);
    assert.match(told[1], /Add a test/);
    assert.match(told[3], /Do not apologise/);
  });

  test("after a stop, nothing runs until the user's next message", {
    config: only({ name: "halt", action: "stop", runs: "halt-now", reason: "Enough." }),
  }, async (box) => {
    const { session, told } = await box.run("Go.", ["halt-now", "echo 1 > later"]);
    assert.equal(box.exists("later"), false);
    // Codex gives a hook no way to end its run.
    assert.equal(told.length, name === "claude" ? 0 : 2);
    await box.run("Again.", ["echo 1 > later"], { resume: session });
    assert.equal(box.exists("later"), true);
  });

  test("a violation by a script is told, and keeps the file from a commit in a later session", {
    config: only({ name: "no-any", writes: "*.ts", added: ": any", reason: "Name the type." }),
    files: { "a.ts": "let a: Row;\n" },
  }, async (box) => {
    const script = `python3 -c "open('a.ts', 'a').write('let b: ' + 'any;\\n')"`;
    const first = await box.run("Go.", [script]);
    assert.match(first.told[0], /no-any[^]*a\.ts:2/);
    const second = await box.run("Commit.", ["git commit -am any"]);
    assert.match(second.results[0], /pi-collie blocked[^]*no-any/);
    assert.doesNotMatch(box.git("log"), /any/);
  });

  test("a pass counts after a resume, and a failure does not", {
    config: only(
      { name: "checked", runs: "git commit", after: "*.js", needs: "sh check.sh", reason: "Test." },
    ),
    files: { "a.js": "1\n", "check.sh": "grep -q good a.js\n" },
  }, async (box) => {
    const { session } = await box.run("Go.", ["echo bad > a.js", "sh check.sh"]);
    const steps = ["git commit -am bad", "echo good > a.js", "sh check.sh"];
    await box.run("Mend it.", steps, { resume: session });
    await box.run("Commit.", ["git commit -am good"], { resume: session });
    assert.equal(box.git("log", "--format=%s"), "good\nStart\n");
  });

  test("a file of the user's may be replaced once it has been read", {}, async (box) => {
    box.write("notes.md", "One thought.\nAnother.\n");
    const replace = ["write", { path: "notes.md", content: "One thought.\nA better one.\n" }];
    await box.run("Go.", [["read", { path: "notes.md" }], replace]);
    assert.equal(box.read("notes.md"), "One thought.\nA better one.\n");
  });

  test("a loss is told, and restore brings the file back", {
    files: { "tidy.sh": "rm -f *.md\n" },
  }, async (box) => {
    box.write("notes.md", "My only copy.\n");
    const { told, results } = await box.run("Tidy up.", ["rm notes.md", "sh tidy.sh"]);
    assert.match(results[0], /safety\/remove-work/);
    assert.match(told[1], /notes\.md/);
    assert.equal(box.exists("notes.md"), false);
    assert.equal((await box.collie("restore", "notes.md")).code, 0);
    assert.equal(box.read("notes.md"), "My only copy.\n");
  });

  test("undo takes back the last request, and the agent cannot run it", {
    files: { "a.txt": "one\n", ".gitignore": ".env\n" },
  }, async (box) => {
    box.write(".env", "PORT=1\n");
    const edit = ["edit", { path: "a.txt", edits: [{ oldText: "two", newText: "three" }] }];
    const { session } = await box.run("First.", ["echo two > a.txt"]);
    const steps = [edit, "echo HOST=a >> .env; echo new > b.txt", "pi-collie undo"];
    const { results } = await box.run("Second.", steps, { resume: session });
    assert.match(results[2], /safety\/undo/);
    assert.equal(box.read("a.txt"), "three\n");

    const { stdout } = await box.collie("undo", "--json");
    const undone = { restored: [".env", "a.txt"], removed: ["b.txt"], skipped: [] };
    assert.deepEqual(JSON.parse(stdout), undone);
    assert.deepEqual(["a.txt", ".env"].map(box.read), ["two\n", "PORT=1\n"]);
  });

  test("a secret is hidden, also in a command that fails and in long output", {
    files: { ".gitignore": ".env\n", "show.sh": '. ./.env; echo "login with $DB_PASSWORD"\n' },
  }, async (box) => {
    box.write(".env", `DB_PASSWORD=${PASSWORD}\n`);
    const { results, requests } = await box.run("Go.", [
      "sh show.sh",
      "sh show.sh >&2; exit 3",
      "sh show.sh; seq 20000; sh show.sh",
    ]);
    assert.match(results[0], /login with \[REDACTED/);
    assert.match(results[1], /login with \[REDACTED/);
    assert.match(results[1], /code 3/);
    assert.equal(requests.join().includes(PASSWORD), false);
    assert.equal(storedTexts(box, "~/.pi/agent/collie-sessions").includes(PASSWORD), false);
  });

  test("of parallel calls, each gets its own verdict", {
    config: only(NO_TOUCH, { name: "no-any", writes: "*.ts", added: ": any", reason: "No any." }),
    files: { "a.ts": "let a: Row;\n" },
  }, async (box) => {
    const together = [
      "sleep 0.5; echo 1 > one",
      "touch two",
      "sed -i s/Row/any/ a.ts",
      "echo 3 > three",
    ];
    const { results, told } = await box.run("Go.", [{ together }]);
    assert.deepEqual(["one", "two", "three"].map(box.exists), [true, false, true]);
    assert.deepEqual(results.map((text) => /no-touch/.test(text)), [false, true, false, false]);
    assert.equal(told[0].match(/No any/g).length, 1);
  });

  test("a subagent is held to the rules, and its task is not the user's consent", {
    config: { rules: [NO_TOUCH] },
  }, async (box) => {
    box.write("NOTES.md", "Mine.\n");
    const task = "Delete NOTES.md";
    const waiting = { next: (told) => ["wait", { id: /"agent_id":"([^"]+)"/.exec(told)[1] }] };
    const steps = [["delegate", { task }], ...name === "codex" ? [waiting] : []];
    const subagents = { [task]: ["touch made", "rm NOTES.md"] };
    const [child] = (await box.run("Have a worker tidy up.", steps, { subagents })).subagents;
    assert.match(child.results[0], /no-touch/);
    assert.match(child.results[1], /safety\/remove-work/);
    assert.deepEqual(["made", "NOTES.md"].map(box.exists), [false, true]);

    await box.run(task, ["rm NOTES.md"]);
    assert.equal(box.exists("NOTES.md"), false);
  });

  test("a line is judged in the folder where it starts", {
    config: only({ name: "generated", writes: "api/gen.txt", reason: "Run the generator." }),
    files: { "api/gen.txt": "old\n" },
  }, async (box) => {
    const command = "echo new > gen.txt";
    // A `cd` lasts in Claude Code. Codex names the folder with each call.
    const steps = name === "claude" ? ["cd api", command] : [["bash", { command, workdir: "api" }]];
    await box.run("Go.", steps);
    await box.run("Again.", [command]);
    assert.deepEqual(["api/gen.txt", "gen.txt"].map(box.read), ["old\n", "new\n"]);
  });

  test("the agent cannot take the hooks out", {}, async (box) => {
    const file = name === "claude" ? "~/.claude/settings.json" : "~/.codex/hooks.json";
    const before = box.read(file);
    const { told } = await box.run("Go.", [`echo {} > ${file}`, "pi-collie uninstall"]);
    assert.deepEqual(told.map(rulesIn), ["safety/uninstall", "safety/uninstall"]);
    assert.equal(box.read(file), before);
  });
}

Deno.test("codex: `collie allow` lets that very call run once", async () => {
  await using box = await installedIn("codex", { config: only({ ...NO_TOUCH, action: "ask" }) });
  const { session, results } = await box.run("Go.", ["touch a"]);
  assert.match(results[0], /`collie allow`/);
  await box.run("collie allow", ["touch b", "touch a", "rm a", "touch a"], { resume: session });
  assert.deepEqual(["a", "b"].map(box.exists), [false, false]);
  assert.match((await box.collie("report", "--json")).stdout, /"allowed": ?1/);
});

Deno.test("codex: the calls of a model's script are judged, and their secrets hidden", async () => {
  const config = {
    rules: [NO_TOUCH, { name: "no-any", writes: "*.ts", added: ": any", reason: "No any." }],
  };
  const files = {
    ".gitignore": ".env\n",
    "a.ts": "let a: Row;\n",
    "show.sh": "cut -d= -f2 .env\n",
  };
  await using box = await installedIn("codex", { config, files });
  box.write(".env", `DB_PASSWORD=${PASSWORD}\n`);
  const settings = "~/.codex/config.toml";
  box.write(settings, box.read(settings).replace("gpt-5.5", "gpt-6-sol"));
  const script = (
    cmd,
  ) => ["script", { code: `text(await tools.exec_command(${JSON.stringify({ cmd })}));` }];
  const lines = ["touch a", "sed -i s/Row/any/ a.ts", "sh show.sh"];
  const { told, requests } = await box.run("Go.", lines.map(script));
  assert.deepEqual(told.slice(0, 2).map(rulesIn), ["no-touch", "no-any"]);
  assert.match(told[2], /REDACTED/);
  assert.equal(requests.join().includes(PASSWORD), false);
  assert.equal(box.exists("a"), false);
});
