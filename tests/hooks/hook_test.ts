/** What a hook does with each kind of event, in cases that the agents' own programs cannot stage. */
import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { project } from "../support/session.ts";
import { hooksIn } from "./support.ts";

const RULE_FILE = "~/.pi/agent/collie.jsonc";
const SESSIONS = "~/.pi/agent/collie-sessions/v1";
const NO_TOUCH = { name: "no-touch", runs: "touch", reason: "Leave files alone." };
const NO_ANY = { name: "no-any", writes: "*.ts", added: ": any", reason: "Name the type." };
const TESTED = { name: "tested", runs: "git tag", needs: "sh check.sh", reason: "Check first." };

const patch = (...lines) => ({
  command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"),
});

Deno.test("another program's payload is let through in silence", async () => {
  await using box = project({ rules: [NO_TOUCH] });
  const hooks = hooksIn(box);
  const call = { tool_name: "Bash", tool_input: { command: "touch a" }, tool_use_id: "1" };
  const foreign = [
    { ...hooks.payloadOf("preToolUse", call), cursor_version: "3", cwd: "" },
    { ...hooks.payloadOf("PreToolUse", call), permission_mode: undefined, timestamp: "now" },
    { ...hooks.payloadOf("PreToolUse", call), tool_use_id: undefined },
    hooks.payloadOf("SomethingNew", call),
    [],
    null,
  ];
  for (const payload of foreign) {
    assert.deepEqual(await hooks.sendText(JSON.stringify(payload)), {});
  }
  assert.equal(box.exists(SESSIONS), false);
  assert.equal((await hooks.send("PreToolUse", call)).permissionDecision, "deny");
  await assert.rejects(hooks.sendText("{"), /as JSON/);
});

Deno.test("a call that is let through is never marked as allowed in Claude Code", async () => {
  const rewrite = {
    name: "r",
    action: "rewrite",
    runs: "npm",
    replacement: "pnpm",
    reason: "Use it.",
  };
  await using box = project({ rules: [rewrite, TESTED] });
  const hooks = hooksIn(box);
  const rewritten = await hooks.before("Bash", { command: "npm ci", description: "Install" });
  assert.deepEqual(rewritten.updatedInput, { command: "pnpm ci", description: "Install" });
  assert.equal(rewritten.permissionDecision, undefined);

  // The longer line that learns a piped check's status would cost a permission prompt.
  const piped = { command: "sh check.sh | tail" };
  assert.equal((await hooks.before("Bash", piped)).updatedInput, undefined);
  const unasked = await hooks.before("Bash", piped, { permission_mode: "bypassPermissions" });
  assert.match(unasked.updatedInput.command, /PIPESTATUS/);
});

for (const agent of ["claude", "codex"]) {
  Deno.test(`${agent}: a rule file that breaks or vanishes keeps its last good rules`, async () => {
    await using box = project({ rules: [NO_TOUCH] });
    const hooks = hooksIn(box, agent);
    await hooks.prompt("Go.");
    box.write(RULE_FILE, "{ broken");
    const first = await hooks.bash("touch a");
    assert.match(first.told, /no-touch/);
    assert.match(first.pre.systemMessage, /collie\.jsonc/);
    assert.equal((await hooks.bash("echo 1 > a")).isBlocked, false);
    rmSync(box.path(RULE_FILE));
    assert.match((await hooks.bash("touch a")).told, /no-touch/);
  });

  Deno.test(`${agent}: with no good rules, only calls that read may run`, async () => {
    await using box = project({ files: { [RULE_FILE]: "{ broken" } });
    const hooks = hooksIn(box, agent);
    assert.match((await hooks.send("SessionStart", {})).systemMessage, /collie\.jsonc/);
    assert.equal((await hooks.bash("git status")).isBlocked, false);
    assert.match((await hooks.bash("echo 1 > a")).told, /only calls that read/);
    const file = box.path(RULE_FILE);
    const mending = agent === "claude"
      ? await hooks.before("Write", { file_path: file, content: "{}" })
      : await hooks.before("apply_patch", patch(`*** Add File: ${file}`, "+{}"));
    assert.match(mending.permissionDecisionReason, /edits a rule file/);
    assert.equal(mending.permissionDecision, agent === "claude" ? "ask" : "deny");
  });

  Deno.test(`${agent}: a session that cannot be opened stops the call`, async () => {
    await using box = project({ files: { "~/.pi/agent/collie-sessions": "a file" } });
    const { isBlocked, told } = await hooksIn(box, agent).bash("echo 1 > a");
    assert.equal(isBlocked, true);
    assert.match(told, /could not be checked/);
  });

  Deno.test(`${agent}: a guard with a judge asks`, async () => {
    await using box = project({ rules: [{ ...NO_TOUCH, judge: "Is it needless?" }] });
    const { pre, told } = await hooksIn(box, agent).bash("touch a");
    assert.equal(pre.permissionDecision, agent === "claude" ? "ask" : "deny");
    assert.match(told, /no-touch/);
  });

  Deno.test(`${agent}: an interrupted call is judged by what it changed`, async () => {
    await using box = project({ rules: [NO_ANY], files: { "a.ts": "let a: Row;\n" } });
    const hooks = hooksIn(box, agent);
    await hooks.prompt("Go.");
    await hooks.before("Bash", { command: "sed -i s/Row/any/ a.ts; sleep 99" });
    box.write("a.ts", "let a: any;\n");
    assert.match((await hooks.prompt("Stop, and commit.")).additionalContext, /no-any/);
    assert.match((await hooks.bash("git commit -am a")).told, /no-any/);
  });

  Deno.test(`${agent}: calls that overlap are judged when the last has ended`, async () => {
    await using box = project({ rules: [NO_ANY], files: { "a.ts": "let a: Row;\n" } });
    const hooks = hooksIn(box, agent);
    const slow = await hooks.before("Bash", { command: "npm test" });
    const quick = await hooks.bash("sed -i s/Row/any/ a.ts");
    const last = await hooks.afterShell(slow.call, { text: "ok", isError: false });
    assert.equal(`${quick.told}${last.additionalContext}`.match(/Name the type/g).length, 1);
  });
}

Deno.test("only the user's own message meets `prompt`", async () => {
  await using box = project({ rules: [{ ...NO_TOUCH, not: { prompt: "touch" } }] });
  const hooks = hooksIn(box);
  await hooks.prompt("Look around.");
  await hooks.prompt("<task-notification>touch it</task-notification>");
  await hooks.prompt("touch it", { agent_id: "child" });
  assert.equal((await hooks.bash("touch a")).isBlocked, true);
  await hooks.prompt("Now touch it.");
  assert.equal((await hooks.bash("touch a", { agent_id: "child" })).isBlocked, false);
});

Deno.test("`collie allow` goes on with the request, and a subagent cannot say it", async () => {
  const ask = { ...NO_TOUCH, action: "ask" };
  const unasked = { name: "tag", runs: "git tag", not: { prompt: "tag" }, reason: "Ask." };
  await using box = project({ rules: [ask, unasked] });
  const hooks = hooksIn(box, "codex");
  await hooks.prompt("Make a, and tag it.");
  await hooks.bash("touch a");
  await hooks.prompt("collie allow", { agent_id: "child" });
  assert.equal((await hooks.bash("touch a")).isBlocked, true);
  await hooks.prompt("`Collie allow`");
  assert.equal((await hooks.bash("touch a")).isBlocked, false);
  assert.equal((await hooks.bash("git tag one")).isBlocked, false);
  await hooks.prompt("Thanks.");
  assert.equal((await hooks.bash("git tag two")).isBlocked, true);
});

Deno.test("a check whose status is unknown is no pass", async () => {
  await using box = project({ rules: [TESTED], files: { "check.sh": "true\n" } });
  const responses = { claude: { stdout: "", backgroundTaskId: "job" }, codex: "" };
  for (const [agent, response] of Object.entries(responses)) {
    const hooks = hooksIn(box, agent);
    const { call } = await hooks.before("Bash", { command: "sh check.sh" });
    await hooks.send("PostToolUse", { ...call, tool_response: response });
    assert.equal((await hooks.bash(`git tag ${agent}`)).isBlocked, true);
    await hooks.bash("sh check.sh");
    assert.equal((await hooks.bash(`git tag ${agent}`)).isBlocked, false);
  }
});

Deno.test("a long check in Codex counts once its transcript has its end", async () => {
  await using box = project({ rules: [TESTED] });
  const hooks = hooksIn(box, "codex");
  const { call: { tool_use_id: id } } = await hooks.before("Bash", { command: "sh check.sh" });
  const log = (payload) => appendFileSync(hooks.transcript, `\n${JSON.stringify({ payload })}`);
  log({ type: "function_call_output", call_id: id, output: "Process running with session ID 1" });
  assert.equal((await hooks.bash("git tag one")).isBlocked, true);
  log({ item: { id, exit_code: 0 } });
  assert.equal((await hooks.bash("git tag one")).isBlocked, false);
});

Deno.test("a patch is judged file by file, and none of it runs when one is blocked", async () => {
  const kept = { name: "keep", deletes: "old.md", reason: "Keep it." };
  await using box = project({ rules: [NO_ANY, kept], files: { "old.md": "", "a.ts": "a\nb\n" } });
  const hooks = hooksIn(box, "codex");
  const harmless = ["*** Add File: notes.txt", "+let a: any;"];
  assert.equal(
    (await hooks.before("apply_patch", patch(...harmless))).permissionDecision,
    undefined,
  );
  const { permissionDecisionReason: reason } = await hooks.before(
    "apply_patch",
    patch(...harmless, "*** Update File: a.ts", "@@", " a", "+c: any", "*** Delete File: old.md"),
  );
  assert.match(reason, /no-any[^]*a\.ts:2[^]*Keep it/);
  assert.equal(reason.match(/pi-collie blocked/g).length, 1);
});

Deno.test("a secret is hidden in an MCP result, and is in no stored record", async () => {
  const secret = "Zq7vLm2xKp9RtW4n";
  const files = { ".gitignore": ".env\n", ".env": `DB_PASSWORD=${secret}\n` };
  await using box = project({ files });
  for (const agent of ["claude", "codex"]) {
    const hooks = hooksIn(box, agent);
    const { call } = await hooks.before("mcp__db__query", { sql: "select 1" });
    const response = { content: [{ type: "text", text: `row ${secret}` }] };
    const post = await hooks.send("PostToolUse", { ...call, tool_response: response });
    assert.match(JSON.stringify(post.updatedToolOutput ?? post.reason), /row \[REDACTED/);
    await hooks.prompt(`Log in with ${secret}.`);
    await hooks.bash(`echo ${secret} > /dev/null; git push --force ${secret}`);
    await hooks.bash(`echo ${secret} > /dev/null; true > made-${agent}`);
  }
  const stored = readdirSync(box.agentDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  // The copy of `.env` is the one place where it belongs.
  assert.deepEqual(stored.filter((text) => text.includes(secret)), [files[".env"]]);
});

Deno.test("a password of letters alone is hidden in the rows of a structured result", async () => {
  const secret = "QuartzMothKettle";
  await using box = project({
    files: { ".gitignore": ".env\n", ".env": `DB_PASSWORD=${secret}\n` },
  });
  for (const agent of ["claude", "codex"]) {
    const hooks = hooksIn(box, agent);
    const { call } = await hooks.before("mcp__db__query", { sql: "select 1" });
    const response = { content: [], structuredContent: { rows: [["kim", secret]] } };
    const post = await hooks.send("PostToolUse", { ...call, tool_response: response });
    assert.match(JSON.stringify(post.updatedToolOutput ?? post.reason), /kim\W+REDACTED/);
  }
});

Deno.test("a torn line costs only itself, and an old session expires", async () => {
  await using box = project({ rules: [TESTED], files: { "check.sh": "true\n" } });
  const hooks = hooksIn(box);
  await hooks.bash("sh check.sh");
  const file = box.path(`${SESSIONS}/${readdirSync(box.path(SESSIONS))[0]}`);
  appendFileSync(file, '\n[{"type":"event","ev');
  assert.equal((await hooks.bash("git tag one")).isBlocked, false);
  assert.equal((await hooks.bash("git tag two")).isBlocked, false);

  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  utimesSync(file, longAgo, longAgo);
  await hooksIn(box).send("SessionStart", { source: "startup" });
  assert.equal(box.exists(file), false);
  assert.equal(readdirSync(box.path(SESSIONS)).length, 1);
});

Deno.test("a long session's file is folded, and its history stays whole", async () => {
  const often = {
    name: "often",
    runs: "pwd",
    earlier: { runs: "ls" },
    times: 91,
    reason: "Enough.",
  };
  await using box = project({ rules: [often, TESTED] });
  const hooks = hooksIn(box);
  async function fake(command) {
    const { call } = await hooks.before("Bash", { command });
    await hooks.afterShell(call, { text: "", isError: false });
  }
  await fake("sh check.sh");
  for (let count = 0; count < 90; count++) await fake(`ls ${count}`);
  assert.equal((await hooks.bash("pwd")).isBlocked, false);
  await fake("ls");
  assert.equal((await hooks.bash("pwd")).isBlocked, true);
  assert.equal((await hooks.bash("git tag one")).isBlocked, false);

  const text = box.read(`${SESSIONS}/${readdirSync(box.path(SESSIONS))[0]}`);
  assert.ok(text.split("\n").length < 45);
  assert.equal(text.match(/"use1"/g).length, 1);
});

Deno.test("the user reads which rule blocked a call once, in either agent", async () => {
  await using box = project({ rules: [NO_TOUCH] });
  assert.match((await hooksIn(box, "claude").bash("touch a")).pre.systemMessage, /no-touch/);
  assert.equal((await hooksIn(box, "codex").bash("touch a")).pre.systemMessage, undefined);
});

Deno.test("a prompt that the model has scheduled is no consent, unless the words are the user's", async () => {
  await using box = project({ config: { presets: ["safety"] } });
  const hooks = hooksIn(box);
  async function isStoppedAfter(name) {
    box.write(name, "Mine.\n");
    await hooks.send("Stop", {});
    await hooks.prompt(`Delete ${name}`);
    return (await hooks.bash(`rm ${name}`)).isBlocked;
  }
  await hooks.prompt("Each hour: Delete asked.txt");
  for (const prompt of ["Delete asked.txt", "Delete own.txt"]) {
    const { call } = await hooks.before("CronCreate", { cron: "0 * * * *", prompt });
    await hooks.send("PostToolUse", { ...call, tool_response: {} });
  }
  box.write(".claude/scheduled_tasks.json", { tasks: [{ prompt: "Delete kept.txt" }] });
  assert.equal(await isStoppedAfter("own.txt"), true);
  assert.equal(await isStoppedAfter("kept.txt"), true);
  assert.equal(await isStoppedAfter("asked.txt"), false);
  assert.equal(await isStoppedAfter("own.txt"), true);

  await hooks.before("ScheduleWakeup", { delaySeconds: 60, prompt: "Delete once.txt" });
  assert.equal(await isStoppedAfter("once.txt"), true);
  assert.equal(await isStoppedAfter("once.txt"), false);
});

Deno.test("a patch that deletes a file and adds it again is one write", async () => {
  await using box = project({ config: { presets: ["safety"] } });
  box.write("notes.md", "Mine.\n");
  const rewrite = (...lines) =>
    hooksIn(box, "codex").before(
      "apply_patch",
      patch("*** Delete File: notes.md", "*** Add File: notes.md", ...lines),
    );
  assert.equal((await rewrite("+Mine.", "+More.")).permissionDecision, undefined);
  assert.match((await rewrite("+Other.")).permissionDecisionReason, /replace-work/);
});

Deno.test("a work tree that the user lets Claude Code discard ends its call in peace", async () => {
  await using box = project({ config: { presets: ["safety"] }, files: { "src/a": "" } });
  box.git("worktree", "add", "-q", "../side");
  box.write("../side/notes.md", "Mine.\n");
  const hooks = hooksIn(box);
  const input = { action: "remove", discard_changes: true };
  const pre = await hooks.before("ExitWorktree", input, { cwd: box.path("../side/src") });
  assert.match(pre.permissionDecisionReason, /git-remove-force[^]*notes\.md/);
  box.git("worktree", "remove", "--force", "../side");
  const post = await hooks.send("PostToolUse", { ...pre.call, cwd: box.cwd, tool_response: {} });
  assert.doesNotMatch(JSON.stringify(post), /lost-work|error|cannot/);
});

Deno.test("a monitor's event that is withheld waits for the main agent", async () => {
  const secret = "Zq7vLm2xKp9RtW4n";
  await using box = project({
    files: { ".gitignore": ".env\n", ".env": `DB_PASSWORD=${secret}\n` },
  });
  const hooks = hooksIn(box);
  const event = `<task-notification><event>refused ${secret}</event></task-notification>`;
  assert.equal((await hooks.prompt(event)).decision, "block");
  assert.equal((await hooks.bash("true", { agent_id: "worker" })).told, "");
  assert.match((await hooks.bash("true")).told, /refused \[REDACTED/);
  assert.equal((await hooks.bash("true")).told, "");
});
