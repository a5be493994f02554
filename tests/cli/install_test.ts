/** `install` and `uninstall` on settings files, and the shell lines that they write. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { AGENTS } from "../../lib/agents/setup/agents.ts";
import { handlersFor, launcherIn } from "../../lib/agents/setup/handlers.ts";
import { entriesIn, withHooks, withoutHooks } from "../../lib/agents/setup/hooks_text.ts";
import { AGENT, PROJECT, workspace } from "./workspace.ts";

const CLAUDE = "home/.claude/settings.json";
const CODEX = "home/.codex/hooks.json";
const [claude, codex] = AGENTS;

const group = (command, more = {}) => ({ ...more, hooks: [{ type: "command", command }] });
const OWN = {
  model: "opus",
  hooks: {
    PreToolUse: [group("./audit.sh", { matcher: "Bash" }), group("pi-collie diff --staged")],
    Notification: [group("echo pi-collie hook claude")],
  },
  env: { GREETING: "héllo" },
};
const pretty = (indent) => `${JSON.stringify(OWN, null, indent)}\n`;
const hooksIn = (space, file) => JSON.parse(space.read(file).replace("\uFEFF", "")).hooks;

const AS_SAVED = {
  "two spaces": pretty(2),
  "tabs and CRLF": pretty("\t").replaceAll("\n", "\r\n"),
  "a byte-order mark": `\uFEFF${pretty(4)}`,
  "one line": JSON.stringify(OWN),
  "no hooks": '{\n  "model": "opus"\n}',
  "an empty object": "{ }",
  "empty lists": '{\n  "hooks": {\n    "Stop": [],\n    "PreToolUse": [\n    ]\n  }\n}\n',
  "empty hooks": '{"hooks":{}}',
  "nothing": "",
  "a blank line": "\n",
};

for (const [form, text] of Object.entries(AS_SAVED)) {
  Deno.test(`a file with ${form} gets the hooks once, and is given back`, async () => {
    using space = workspace({ [CLAUDE]: text });
    assert.equal((await space.cli(["install"])).code, 0);
    const installed = space.read(CLAUDE);
    const hooks = hooksIn(space, CLAUDE);
    for (const event of Object.keys(claude.events)) {
      assert.match(hooks[event].at(-1).hooks[0].command, / hook claude\b/);
    }
    if (text.includes("audit")) {
      assert.deepEqual(hooks.PreToolUse.slice(0, 2), OWN.hooks.PreToolUse);
    }
    if (text.includes("\r")) assert.doesNotMatch(installed, /[^\r]\n|\n /);

    assert.match((await space.cli(["install"])).stdout, /already/);
    assert.equal(space.read(CLAUDE), installed);
    assert.equal((await space.cli(["uninstall"])).code, 0);
    assert.equal(space.read(CLAUDE), text);
    assert.deepEqual(readdirSync(space.agentDir), []);
  });
}

Deno.test("any settings in any layout come back byte for byte", async () => {
  const groups = fc.array(fc.oneof(fc.string().map(group), fc.jsonValue()), { maxLength: 2 });
  const hooks = fc.dictionary(fc.constantFrom("Stop", "PreToolUse", "Other"), groups);
  const settings = fc.record({ before: fc.jsonValue(), hooks, after: fc.string() }, {
    requiredKeys: [],
  });
  const handlers = handlersFor(codex);
  const givesBack = (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const empties = {};
    const installed = withHooks(text, handlers, empties, () => false);
    assert.equal(entriesIn(installed).length, handlers.size);
    assert.equal(withoutHooks(installed, empties, () => false), text);
  };
  await fc.assert(fc.property(settings, fc.constantFrom(0, 1, 4, "\t"), givesBack), { seed: 1 });
});

Deno.test("a file that does not parse is refused, and the other agent is served", async () => {
  const faults = {
    '{\n  "a": 1,\n}': /not valid JSON at line 3/,
    "// mine\n{}": /not valid JSON at line 1/,
    "[]": /not a JSON object/,
    '{"hooks":[]}': /`hooks` is not an object/,
    '{"hooks":{"Stop":{}}}': /`hooks.Stop` is not a list/,
  };
  for (const [text, cause] of Object.entries(faults)) {
    using space = workspace({ [CLAUDE]: "{}", [CODEX]: text });
    for (const name of ["install", "uninstall"]) {
      const { code, stdout, stderr } = await space.cli([name]);
      assert.equal(code, 2);
      assert.match(stderr, cause);
      assert.match(stdout, /^Claude Code: (added|took) the hooks/);
      assert.doesNotMatch(stdout, /Codex/);
      assert.equal(space.read(CLAUDE).includes("hook claude"), name === "install");
      assert.equal(space.read(CODEX), text);
    }
  }
  using space = workspace({ [CLAUDE]: Uint8Array.of(0xff, 0xfe, 0x7b, 0, 0x7d, 0) });
  assert.match((await space.cli(["install"])).stderr, /not valid UTF-8/);
});

Deno.test("an agent that failed is named in the JSON, and leaves no step to do", async () => {
  using space = workspace({ [CLAUDE]: "{", [CODEX]: "{}" });
  for (const [name, outcome] of [["install", "added"], ["uninstall", "removed"]]) {
    const [failed, served] = (await space.json(name)).agents;
    assert.deepEqual([failed.outcome, served.outcome], ["failed", outcome]);
    assert.match(failed.problem, /not valid JSON/);
  }
  assert.equal((await space.cli(["install", "claude"])).stdout, "");
});

/** Root may write anything. */
const AS_USER = { ignore: Deno.uid() === 0 };

Deno.test("what is read-only is named with a remedy, and the rest is done", AS_USER, async () => {
  const cases = [[CODEX, 0o444], ["home/.codex", 0o555]];
  for (const [name, mode] of cases) {
    using space = workspace({ [`${AGENT}/collie-trust.json`]: "{}" });
    await space.cli(["install", "claude", "codex"]);
    chmodSync(join(space.root, name), mode);
    const { code, stdout, stderr } = await space.cli(["uninstall", "--purge"]);
    chmodSync(join(space.root, name), 0o755);
    assert.equal(code, 2);
    assert.match(stdout, /^Claude Code: took the hooks out.*\nRemoved .*collie-trust.json\n$/);
    assert.match(stderr, /^Codex: the hooks were not taken out: .*writable, and try again\n$/);
    assert.match(space.read(CODEX), /hook codex/);
  }
});

Deno.test("a read-only agent directory stops only the purge", AS_USER, async () => {
  using space = workspace({ [CLAUDE]: "{}", [`${AGENT}/collie-trust.json`]: "{}" });
  chmodSync(space.agentDir, 0o555);
  const installing = await space.cli(["install"]);
  const { code, stdout, stderr } = await space.cli(["uninstall", "--purge"]);
  chmodSync(space.agentDir, 0o755);
  assert.deepEqual([installing.code, code], [0, 2]);
  assert.match(stdout, /took the hooks out/);
  assert.match(stderr, /collie-trust.json: it cannot be removed.*try again\n$/);
});

Deno.test("a link into dotfiles and the file's mode stay", async () => {
  using space = workspace({ "dotfiles/claude.json": pretty(2), "home/.claude/keep": "" });
  const target = join(space.root, "dotfiles/claude.json");
  chmodSync(target, 0o600);
  symlinkSync(target, join(space.root, CLAUDE));
  await space.cli(["install"]);
  assert.match(space.read("dotfiles/claude.json"), /SessionStart/);
  await space.cli(["uninstall"]);
  assert.equal(space.read("dotfiles/claude.json"), pretty(2));
  assert.ok(lstatSync(join(space.root, CLAUDE)).isSymbolicLink());
  assert.equal(statSync(target).mode & 0o777, 0o600);
});

Deno.test("a link that led nowhere does so again, and one made since keeps its target", async () => {
  using space = workspace({ "dotfiles/keep": "", "home/.claude/keep": "" });
  const [link, target] = [CLAUDE, "dotfiles/claude.json"].map((name) => join(space.root, name));
  symlinkSync(target, link);
  await space.cli(["install"]);
  assert.match(space.read("dotfiles/claude.json"), /SessionStart/);
  await space.cli(["uninstall"]);
  assert.ok(lstatSync(link).isSymbolicLink());
  assert.equal(existsSync(target), false);

  space.remove(CLAUDE);
  await space.cli(["install"]);
  renameSync(link, target);
  symlinkSync(target, link);
  await space.cli(["uninstall"]);
  assert.equal(space.read(CLAUDE), "{}\n");
});

Deno.test("an agent is found by its folder or its program, wherever its variable points", async () => {
  using space = workspace({ "bin/codex": "#!/bin/sh\n" });
  assert.match((await space.cli(["install"])).stderr, /neither Claude Code nor Codex/);
  assert.match((await space.cli(["install", "clade"])).stderr, /did you mean `claude`/);

  chmodSync(join(space.root, "bin/codex"), 0o755);
  space.write("elsewhere/claude/keep", "");
  const env = {
    PATH: join(space.root, "bin"),
    CLAUDE_CONFIG_DIR: join(space.root, "elsewhere/claude"),
    CODEX_HOME: join(space.root, "elsewhere/codex"),
  };
  assert.match((await space.cli(["install"], { env })).stdout, /approve the hooks/);
  assert.ok(hooksIn(space, "elsewhere/claude/settings.json").PostToolBatch);
  assert.ok(hooksIn(space, "elsewhere/codex/hooks.json").Stop);
  assert.deepEqual(readdirSync(space.home), [".pi"]);
});

Deno.test("an old entry is renewed where it stands, and a raised time-out stays", async () => {
  const old = { hooks: [{ type: "command", command: "pi-collie hook codex", timeout: 9000 }] };
  const hooks = {
    PreToolUse: [old, group("mine"), old],
    PostToolUse: [group("pi-collie hook codex", { matcher: "Bash" })],
    Interrupt: [old],
  };
  using space = workspace({ [CODEX]: { hooks } });
  assert.match((await space.cli(["install"])).stdout, /updated/);
  const { PreToolUse: [ours, ...others], PostToolUse, Interrupt } = hooksIn(space, CODEX);
  assert.deepEqual([ours.hooks[0].onFailure, ours.hooks[0].timeout], ["block", 9000]);
  assert.deepEqual(others, [group("mine")]);
  assert.deepEqual(PostToolUse.map(({ matcher }) => matcher), [undefined]);
  assert.equal(Interrupt, undefined);
});

Deno.test("uninstall keeps what the user has added since, also inside our group", async () => {
  using space = workspace();
  await space.cli(["install", "codex"]);
  const hooks = hooksIn(space, CODEX);
  hooks.Stop.push(group("after"));
  hooks.PreToolUse[0].hooks.push(...group("beside").hooks);
  space.write(CODEX, { hooks });
  await space.cli(["uninstall"]);
  assert.deepEqual(hooksIn(space, CODEX), {
    PreToolUse: [group("beside")],
    Stop: [group("after")],
  });
});

Deno.test("a project's hooks hold no path, and leave nothing behind", async () => {
  const rules = [{ name: "tests", runs: "git commit", fails: "npm test", reason: "No." }];
  using space = workspace({ "project/.git/HEAD": "", [PROJECT]: { rules } });
  const { stdout } = await space.cli(["install", "--project", "claude", "codex"]);
  assert.match(stdout, /Commit the files[^]*pi-collie trust/);
  for (const file of ["project/.claude/settings.json", "project/.codex/hooks.json"]) {
    assert.doesNotMatch(space.read(file).replaceAll("/dev/null", ""), /\//);
  }
  assert.match((await space.cli(["uninstall"])).stdout, /this project still has them/);
  assert.match((await space.cli(["uninstall", "--project"])).stdout, /Commit the change/);
  assert.doesNotMatch((await space.cli(["uninstall", "--project"])).stdout, /Commit/);
  assert.deepEqual(readdirSync(space.cwd).sort(), [".git", ".pi"]);

  const env = { CODEX_HOME: join(space.cwd, ".codex") };
  const { stderr } = await space.cli(["install", "--project", "codex"], { env });
  assert.match(stderr, /holds your own settings/);
});

Deno.test("only --purge removes the copies, the sessions and the trust", async () => {
  const kept = ["collie-copies/v1/a", "collie-sessions/v1/b", "collie-trust.json", "collie.jsonc"];
  using space = workspace(Object.fromEntries(kept.map((name) => [`${AGENT}/${name}`, "{}"])));
  assert.ok((await space.cli(["uninstall"])).stdout.includes(`${space.agentDir}/collie-copies`));
  assert.equal(readdirSync(space.agentDir).length, 4);
  await space.cli(["uninstall", "--purge"]);
  assert.deepEqual(readdirSync(space.agentDir), ["collie.jsonc"]);
});

Deno.test("no file that install or trust stores is taken for a misnamed rule file", async () => {
  using space = workspace({ [CLAUDE]: "{}", [PROJECT]: { maxSteers: 1 } });
  await space.cli(["install"]);
  await space.cli(["trust"]);
  assert.equal(readdirSync(space.agentDir).length, 2);
  assert.deepEqual((await space.json("check")).diagnostics, []);
});

const ODD_FOLDER = `it's "my" $HOME; \`x\` \\ 犬`;

function program(space, name, body) {
  space.write(name, `#!/bin/sh\n${body}\n`);
  chmodSync(join(space.root, name), 0o755);
  return join(space.root, name);
}

function fire(space, { command }, payload = {}) {
  const args = ["-c", 'printf %s "$1" | /bin/sh -c "$0"', command, JSON.stringify(payload)];
  const env = { PATH: join(space.root, "bin") };
  const { status, stdout, stderr } = spawnSync("/bin/sh", args, { env });
  return { status, said: `${stdout}${stderr}`.trim() };
}

Deno.test("the user's hook runs from any path, then from the PATH, and then says that it is gone", () => {
  using space = workspace();
  const launcher = [
    program(space, `${ODD_FOLDER}/node`, 'exec "$@"'),
    program(space, `${ODD_FOLDER}/pi-collie`, 'echo "installed $* $COLLIE_HOOK_LEVEL"'),
  ];
  const handler = handlersFor(claude, launcher).get("PreToolUse");
  assert.deepEqual(launcherIn(handler.command), launcher);
  program(space, "bin/pi-collie", 'echo "on PATH $*"');
  assert.deepEqual(fire(space, handler), { status: 0, said: "installed hook claude" });
  space.remove(`${ODD_FOLDER}/node`);
  assert.deepEqual(fire(space, handler), { status: 0, said: "on PATH hook claude" });
  space.remove("bin/pi-collie");
  assert.equal(fire(space, handler).status, 1);
  assert.match(fire(space, handler).said, /Run pi-collie install again/);
});

Deno.test("a hook that fails stops calls, and never a prompt or the end of a run", () => {
  using space = workspace();
  const failing = program(space, "bin/pi-collie", "exit 2");
  for (const agent of AGENTS) {
    for (const handlers of [handlersFor(agent), handlersFor(agent, ["/bin/sh", failing])]) {
      const blocks = (event) =>
        handlers.get(event).onFailure === "block" || fire(space, handlers.get(event)).status === 2;
      const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"];
      assert.deepEqual(events.filter(blocks), ["PreToolUse"]);
    }
  }
});

Deno.test("a teammate without the program is told once in a session", () => {
  using space = workspace();
  const handlers = handlersFor(claude);
  const start = handlers.get("SessionStart");
  const results = [...handlers.values()].map((each) => fire(space, each, { source: "startup" }));
  assert.ok(results.every(({ status }) => status === 0));
  const messages = results.filter(({ said }) => said).map(({ said }) => JSON.parse(said));
  assert.equal(messages.length, 1);
  assert.match(messages[0].systemMessage, /not on your PATH/);
  for (const payload of [{ source: "compact" }, { source: "resume" }, { cursor_version: "2" }]) {
    assert.deepEqual(fire(space, start, payload), { status: 0, said: "" });
  }
  program(space, "bin/pi-collie", 'echo "$* $COLLIE_HOOK_LEVEL"');
  assert.equal(fire(space, start).said, "hook claude project");
});
