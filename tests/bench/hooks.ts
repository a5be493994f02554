/** `deno task bench:hooks [ROUNDS]`: one hook of the installed npm package, beside cc-safety-net's. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { hooksIn } from "../hooks/support.ts";
import { exec, npmInstall, PATH_NODE, scratch, TARBALL } from "../install/support.ts";
import { project } from "../support/session.ts";
import { reportRatio } from "./measure.ts";

const ROUNDS = Number(process.argv[2] ?? 60);
/** These fill the code cache. */
const WARM_UPS = 10;
const EARLIER_CALLS = 2000;
const RULES = [
  { name: "not-on-main", runs: "git commit", branch: "main", reason: "Make a branch first." },
  { name: "no-any", writes: "src/**/*.ts", added: ": any\\b", reason: "Give it a real type." },
  { name: "tested", runs: "git commit", after: "src/**", needs: "npm test", reason: "Test it." },
];

const prefix = scratch();
npmInstall(PATH_NODE, prefix, "--prefix", prefix, TARBALL, "cc-safety-net@2.4.5");
const bin = (name) => join(prefix, "node_modules/.bin", name);
const OURS = [bin("pi-collie"), "hook", "claude"];
const THEIRS = [bin("cc-safety-net"), "hook", "-cc"];

const sources = Array.from(
  { length: 500 },
  (_, n) => [`src/d${n % 20}/f${n}.ts`, `let a = ${n};\n`],
);
const files = { ...Object.fromEntries(sources), ".gitignore": ".env\n", ".env": "PORT=80\n" };
await using box = project({ config: { rules: RULES }, files });

/** Returns the time that the process took, and what it printed. */
function run(words, hooks, event, call) {
  const input = JSON.stringify(hooks.payloadOf(event, call));
  const options = { cwd: box.cwd, env: hooks.setting.env, input, encoding: "utf8" };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(PATH_NODE, words, options);
  const time = performance.now() - start;
  assert.equal(status, 0, stderr);
  return { time, stdout };
}

let callCount = 0;
function callOf(command) {
  return { tool_name: "Bash", tool_input: { command }, tool_use_id: `timed${++callCount}` };
}

const reading = (n) => `cd src && grep -rn "a = ${n}" d${n % 20} | head -20`;
const DONE = { tool_response: { stdout: "d1/f1.ts:1:let a = 1;", stderr: "" } };

/** The times of a call's two hooks. */
function timeCall(hooks, command, act = () => {}) {
  const call = callOf(command);
  const before = run(OURS, hooks, "PreToolUse", call);
  act();
  const after = run(OURS, hooks, "PostToolUse", { ...call, ...DONE });
  assert.equal(before.stdout + after.stdout, "");
  return [before.time, after.time];
}

async function sessionAfter(calls) {
  const hooks = hooksIn(box);
  await hooks.send("SessionStart", { source: "startup" });
  for (let n = 0; n < calls; n++) {
    if (n % 50 === 0) await hooks.prompt(`Look into case ${n}.`);
    const { call } = await hooks.before("Bash", { command: reading(n) });
    await hooks.send("PostToolUse", { ...call, ...DONE });
  }
  return hooks;
}

const fresh = await sessionAfter(1);
const writer = await sessionAfter(1);
const long = await sessionAfter(EARLIER_CALLS);
// A hook that does nothing would look fast.
for (const words of [OURS, THEIRS]) {
  assert.match(run(words, fresh, "PreToolUse", callOf("git push --force")).stdout, /"(deny|ask)"/);
}

const rounds = Array.from({ length: WARM_UPS + ROUNDS }, (_, n) => {
  const theirs = run(THEIRS, fresh, "PreToolUse", callOf(reading(n))).time;
  const [read, result] = timeCall(fresh, reading(n));
  const [late] = timeCall(long, reading(n));
  const line = `echo 'let a = -${n};' > src/d1/f1.ts`;
  const [write, written] = timeCall(
    writer,
    line,
    () => box.write("src/d1/f1.ts", `let a = -${n};\n`),
  );
  return { theirs, read, result, late, write, written };
}).slice(WARM_UPS);

console.log(`Node ${exec(PATH_NODE, ["-v"])}, ${cpus().length} × ${cpus()[0].model}`);
reportRatio("Before a line that reads ÷ cc-safety-net", rounds, "read", "theirs", 1.25);
reportRatio("The same after 2,000 calls ÷ at first", rounds, "late", "read", 1.3);
reportRatio("After a line that reads ÷ cc-safety-net", rounds, "result", "theirs");
reportRatio("Before a line that writes ÷ cc-safety-net", rounds, "write", "theirs");
reportRatio("After a line that writes ÷ cc-safety-net", rounds, "written", "theirs");
