import assert from "node:assert/strict";
import { audit } from "../../lib/authoring/audit.ts";
import { merge } from "../../lib/config/load/merge.ts";
import { parseLayer } from "../../lib/config/load/parse.ts";
import { PRESET_NAMES, rawPresetRules } from "../../lib/config/presets.ts";
import { only } from "./workspace.ts";

function findings(...rules) {
  const named = rules.map((rule, index) => ({ name: `r${index}`, ...rule }));
  const layer = parseLayer(JSON.stringify(only(...named)), "collie.jsonc");
  assert.deepEqual(layer.diagnostics, []);
  return audit([layer], merge([layer]).config).map(({ rule, message }) => `${rule}: ${message}`);
}

const retry = (pattern, more = {}) => ({ action: "retry", pattern, ...more });
const rewrite = (runs, replacement) => ({ action: "rewrite", runs, replacement });

Deno.test("rules that cannot act as meant", async (t) => {
  const cases = [
    [retry("cannot", { flags: "iu" }), retry("I Cannot claim")],
    [{ action: "ask", runs: "git push", with: ["-f"] }, { runs: "git" }],
    [{ runs: "npm" }, rewrite("npm install", "pnpm add")],
    [rewrite("npm", "pnpm"), rewrite("npm install", "pnpm add")],
    [{ runs: "sudo" }, { runs: "sudo" }],
    [{ conditions: [{ pattern: "push" }, { pattern: "push", negate: true }] }],
    [{ hook: "agent_end", conditions: [{ builtin: "git_dirty" }, { builtin: "git_uncommitted", negate: true }] }],
    [{ hook: "agent_end", builtin: "always", negate: true }],
    [{ runs: "git push -f", without: ["-f"] }],
    [{ pattern: "echo $HOME" }],
    [{ pattern: "sudo ^rm" }],
    [retry("\\b抱歉")],
    [retry("(?<=a.*)b")],
    [{ hook: "agent_end", builtin: "git_dirty", examples: { match: ["x"] } }],
    [{ action: "ask", runs: ["git push", "git pull"], cwd: "a" }, { any: [{ runs: "git" }, { runs: "hg" }] }],
    [{ writes: "a", prompt: "b", not: { prompt: "b" } }],
    [{ runs: "git push", except: "git" }],
    [{ earlier: { args: "costs $5" } }],
    [{ runs: "npm", not: { runs: "npm ci" } }],
    [{ all: [{ writes: "src/**" }, { not: [{ writes: "**/*.md" }] }] }],
    [{ conditions: [{ runs: "git" }, { runs: "git push", negate: true }] }],
    [{ tool: "write", field: "text", pattern: "debugger;$" }],
    [{ pattern: "^rm ", flags: "i" }],
    [{ runs: "git add", any: [{ with: ["-A"] }, { operand: "^\\.$" }] }],
    [{ writes: "src/**", all: [{ added: "a" }, { removed: "b" }] }],
    [{ writes: "**/*.cpp", syntax: "f($A)" }],
    [{ earlier: { writes: "a" }, since: { all: [{ runs: "just f" }, { runs: "just l" }] } }],
  ];
  const found = cases.map((rules) => findings(...rules));
  assert.deepEqual(found.filter(({ length }) => length !== 1), []);
  await t.assertSnapshot(found.join("\n"));
});

Deno.test("rules that only look alike are left alone", () => {
  for (
    const rules of [
      [retry("cannot claim"), retry("cannot")],
      [retry("cannot"), retry("cannot claim", { flags: "iu" })],
      [retry("cannot", { maxFires: 1 }), retry("cannot claim")],
      [retry("cannot"), retry("cannot claim", { scope: "all" })],
      [{ runs: "git push", with: ["-f"] }, { action: "ask", runs: "git push" }],
      [{ runs: "git" }, { action: "ask", runs: "gitk" }],
      [{ runs: "git", subagent: false }, { action: "ask", runs: "git push" }],
      [{ tool: "write", writes: "a" }, { action: "ask", writes: "a" }],
      [{ runs: "git" }, { action: "ask", conditionLogic: "or", conditions: [{ runs: "git" }, { runs: "hg" }] }],
      [rewrite("npm", "sudo npm"), rewrite("npm install", "npm ci")],
      [{ runs: "git", except: "git push" }, { action: "ask", runs: "git push" }],
      [{ runs: "pytest" }, { action: "ask", runs: "pytest", runners: true }],
      [{ runs: "git", not: { prompt: "a" } }, { action: "ask", runs: "git" }],
      [{ runs: "git", args: "a" }, { action: "ask", runs: "git", args: "a", flags: "i" }],
      [{ runs: "git", with: ["-f"] }, { action: "ask", all: [{ runs: "git" }, { with: ["-f"] }] }],
      [{ runs: "git commit", not: { runs: "npm test" } }],
      [{ writes: "a", not: { reads: "b" } }],
      [{ runs: "git add", any: [{ runs: "git add", with: ["-A"] }, { branch: "main" }] }],
      [{ tool: "write|edit", writes: "src/**", any: [{ added: "a" }, { removed: "b" }] }],
      [{ tool: "write|edit", writes: "src/**", not: { writes: "**/*.md" } }],
      [{ hook: "agent_end", builtin: "git_dirty", examples: { match: [{ steps: [{ reply: "a" }] }] } }],
      [{ field: "text", pattern: "debugger;$", flags: "m" }, { added: "^a$" }, { field: "path", pattern: "^a$" }],
      [{ pattern: "(?:^|\\s)rm(?:\\s|$)" }, { pattern: "(?<![^])#!" }, retry("^Sure")],
      [{ conditionLogic: "or", conditions: [{ runs: "git push" }, { runs: "git", negate: true }] }],
      [{ pattern: "a$\\s^b", flags: "m" }, { field: "path", pattern: "(?:^|;)\\s*rm$" }, { pattern: "\\s*^x$\\n?" }],
    ]
  ) assert.deepEqual(findings(...rules), [], JSON.stringify(rules));
});

Deno.test("patterns that run away are found", () => {
  for (const pattern of ["(a+)+\\1$", "^deploy (\\w+\\s?)+\\1;", "(x|xx)+\\1y", "^([一-龥]+)+\\1。"]) {
    assert.match(findings({ pattern }).join(), /too slow/, pattern);
  }
  assert.match(findings({ runs: "rm", operand: "^(\\d+)*\\1$" }).join(), /too slow on a run of "0"/);
});

Deno.test("ordinary patterns raise no alarm", () => {
  const patterns = [
    ".*foo",
    "git.*push.*--force",
    "rm\\s+.*\\s+-rf",
    "^\\s*(.*)\\s*$",
    "foo[\\s\\S]*bar",
    "(?:\\w+\\.)+com",
    "curl[^|]*\\|\\s*(?:ba)?sh",
    "(\\w+) \\1",
  ];
  assert.deepEqual(findings(...patterns.map((pattern) => ({ pattern, flags: "m" }))), []);
  for (const preset of PRESET_NAMES) assert.deepEqual(findings(...rawPresetRules(preset)), [], preset);
});

Deno.test("the search for slow patterns gives up, and says so once", () => {
  const found = findings(...Array.from({ length: 40 }, (_, index) => ({ pattern: `(a+)+\\1!${index}` })));
  assert.ok(found.length < 40);
  assert.equal(found.filter((message) => message.includes("time ran out")).length, 1);
});
