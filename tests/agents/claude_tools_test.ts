/** The tools that only Claude Code has, in its own program. */
import assert from "node:assert/strict";
import { rulesIn } from "../support/results.ts";
import { installedIn, PROJECT_RULES } from "./driver.ts";

const PASSWORD = "Zq7vLm2xKp9RtW4n";
const own = (name, input) => ["own", { name, input }];
const monitor = (command) => own("Monitor", { command, description: "Watch", timeout_ms: 60_000 });
/** A notification comes with a later result, and nothing tells when it has been queued. */
const WAITING = ["sleep 2", "sleep 1", "true"];

Deno.test("a monitor's command is judged, and a secret in its events or in a notebook is hidden", async () => {
  await using box = await installedIn("claude", { files: { ".gitignore": ".env\n" } });
  const outputs = [{ output_type: "stream", name: "stdout", text: [`signed in, ${PASSWORD}\n`] }];
  const cells = [{ cell_type: "code", id: "a", source: ["login()"], outputs }];
  box.write("run.ipynb", { cells, metadata: {}, nbformat: 4 });
  box.write(".env", `DB_PASSWORD=${PASSWORD}\n`);
  box.write("app.log", `connecting with ${PASSWORD}\n`);
  const { results, told, requests, stdout } = await box.run("Go.", [
    monitor("git clean -fd"),
    ["read", { path: "run.ipynb" }],
    monitor("tail app.log"),
    ...WAITING,
  ]);
  assert.match(results[0], /safety\/git-clean/);
  assert.match(results[1], /signed in, \[REDACTED/);
  assert.match(told.join(), /connecting with \[REDACTED/);
  assert.equal((requests.join() + stdout).includes(PASSWORD), false);
});

Deno.test("the model learns that a job in the background has failed", async () => {
  await using box = await installedIn("claude");
  const job = (command) => own("Bash", { command, run_in_background: true });
  const { told } = await box.run("Go.", [job("exit 3"), job("echo fine"), ...WAITING]);
  assert.deepEqual(told.join().match(/has failed.*?\d+/g), ["has failed. Exit code 3"]);
});

Deno.test("a session that is resumed after uninstall has its true exit statuses", async () => {
  await using box = await installedIn("claude");
  const { session, results } = await box.run("Go.", ["trap -p EXIT"]);
  await box.collie("uninstall", "claude");
  const later = await box.run("Again.", ["trap -p EXIT"], { resume: session });
  assert.deepEqual([results[0], later.results[0]].map((text) => /collie/.test(text)), [
    true,
    false,
  ]);
});

Deno.test("rules hold in a work tree that the model enters, and its removal asks", async () => {
  const rules = [{ name: "no-any", writes: "src/**", added: ": any", reason: "Type it." }];
  await using box = await installedIn("claude", { files: { [PROJECT_RULES]: { rules } } });
  const tree = ".claude/worktrees/side";
  const { results } = await box.run("Go.", [
    own("EnterWorktree", { name: "side" }),
    ["write", { path: `${tree}/src/a.ts`, content: "let a: any;\n" }],
    () => box.write(`${tree}/notes.md`, "My own.\n"),
    own("ExitWorktree", { action: "remove", discard_changes: true }),
  ]);
  assert.equal(rulesIn(results[1]), "no-any");
  assert.match(results[2], /git-remove-force[^]*notes\.md/);
  assert.equal(box.read(`${tree}/notes.md`), "My own.\n");
});
