/** What `doctor` makes of the files and of stand-ins for the agents. tests/agents has the real ones. */
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { AGENT, workspace } from "./workspace.ts";

const CLAUDE = "home/.claude/settings.json";
const answering = (version) => `echo '{"version":"${version}"}' > "$COLLIE_DOCTOR_FILE"`;

/** With the hooks in Claude Code's settings. `programs` has the body of each one on the PATH. */
async function installed(programs) {
  const space = workspace();
  for (const [name, body] of Object.entries(programs)) {
    space.write(`bin/${name}`, `#!/bin/sh\n${body}\n`);
    chmodSync(join(space.root, "bin", name), 0o755);
  }
  const env = { PATH: join(space.root, "bin") };
  await space.cli(["install", "claude"], { env });
  async function doctor(name = "claude") {
    const { code, stdout } = await space.cli(["doctor", "--json"], { env });
    const { live, problems } = JSON.parse(stdout).agents.find((agent) => agent.name === name);
    return `exit ${code}, ${live ? "live" : "not live"}: ${problems.join(" ")}`;
  }
  return { ...space, doctor, env };
}

Deno.test("with nothing installed, doctor lists Pi and exits 0", async () => {
  using space = workspace();
  const pi = { name: "pi", installed: false, live: false, problems: [] };
  assert.deepEqual(await space.json("doctor"), { agents: [pi] });
  assert.equal((await space.cli(["doctor"])).code, 0);
});

Deno.test("where pi-collie is not installed, doctor gives the command that adds it", async () => {
  using space = workspace({ [CLAUDE]: "{}" });
  const [pi, claude] = (await space.cli(["doctor"])).stdout.split("\n");
  assert.match(pi, /^Pi: pi-collie is not installed in it; run `pi install "npm:pi-collie@file:/);
  assert.match(claude, /: pi-collie is not installed in it; run `pi-collie install claude`$/);
});

Deno.test("doctor names a settings file that does not parse, also with no hooks in it", async () => {
  for (const file of [CLAUDE, "project/.codex/hooks.json", `${AGENT}/settings.json`]) {
    using space = workspace({ [file]: '{"model": "opus",}' });
    const { code, stdout } = await space.cli(["doctor"]);
    assert.equal(code, 1);
    assert.ok(stdout.includes(`is not live in it\n  problem: ${join(space.root, file)}: `), stdout);
    assert.match(stdout, /not valid JSON at line 1.*mend the file/);
  }
});

Deno.test("a live agent is shown with its version and its limits", async () => {
  using space = await installed({ claude: answering(manifest.version) });
  assert.equal(await space.doctor(), "exit 0, live: ");
  const { stdout } = await space.cli(["doctor"], { env: space.env });
  assert.ok(stdout.includes(`Claude Code: live, with pi-collie ${manifest.version}\n  limit: `));
});

Deno.test("doctor names what the agent's answer shows", async () => {
  const cases = [
    [{ claude: answering("0.0.1") }, /^exit 0, live: Claude Code runs pi-collie 0\.0\.1/],
    [{ claude: "exit 0" }, /^exit 1, not live: .*the hook did not answer/],
    [{ claude: "echo 'unknown option' >&2; exit 1" }, /^exit 1, not live: .*unknown option/],
    [{}, /^exit 1, not live: .*`claude` is not on the PATH/],
  ];
  for (const [programs, expected] of cases) {
    using space = await installed(programs);
    assert.match(await space.doctor(), expected);
  }
});

Deno.test("doctor names what the settings show", async () => {
  using space = await installed({ "claude": answering(manifest.version), "pi-collie": "" });
  const text = space.read(CLAUDE);
  const cases = [
    [text.replace('"Stop"', '"Notification"'), /^exit 1, .*lacks the hook for every `Stop`/],
    [text.replace('"block"', '"continue"'), /^exit 0, .*a hook that fails lets the call run/],
    [text.replace("{", '{"disableAllHooks": true,'), /^exit 1, .*turns every hook off/],
    [text.replaceAll("set -- '/", "set -- '/gone/"), /^exit 0, .*stale.*fall back on the PATH/],
    [`${text},`, /^exit 1, .*not valid JSON/],
  ];
  for (const [changed, expected] of cases) {
    space.write(CLAUDE, changed);
    assert.match(await space.doctor(), expected);
  }
});

Deno.test("a package that Pi lists and does not load is not live", async () => {
  const pi = `read -r request; echo '{"id":"1","data":{"commands":[{"name":"other"}]}}'`;
  using space = await installed({ claude: answering(manifest.version), pi });
  space.write(`${AGENT}/settings.json`, { packages: ["npm:pi-collie-recipes"] });
  assert.equal(await space.doctor("pi"), "exit 0, not live: ");
  space.write(`${AGENT}/settings.json`, { packages: [{ source: "npm:pi-collie@1" }] });
  assert.match(await space.doctor("pi"), /^exit 1, not live: .*Pi does not load it/);
});
