import assert from "node:assert/strict";
import { formatDiagnostic } from "../../lib/config/diagnostics.ts";
import { parseConfig } from "../../mod.ts";

const report = (text, source) =>
  parseConfig(text, { source, format: /^[a-z]+/.exec(source)[0] }).diagnostics.map(formatDiagnostic).join("\n");
const reportEach = (texts, source) => texts.map((text) => `${text}\n=> ${report(text, source)}`).join("\n\n");
/** One rule to a line. Each is named after its line. */
const listOf = (nameKey, rules) =>
  `[\n${rules.map((fields, index) => `{ "${nameKey}": "${index + 2}", "reason": "R", ${fields} }`).join(",\n")}\n]`;
const collie = (rules) => report(`{ "rules": ${listOf("name", rules)} }`, "collie.jsonc");

Deno.test("files that are not JSON", async (t) => {
  await t.assertSnapshot(reportEach([
    "",
    "// Soon.",
    "null",
    "{ rules: [] }",
    "{ 'rules': [] }",
    "{ “rules”: [] }",
    '{ "rules"：[] }',
    '{\u00a0"rules": [] }',
    "# Mine\n{}",
    "```json\n{}\n```",
    '{ "enabled": True }',
    '{ "enabled": true\n  "rules": [] }',
    '{ "rules": [\n  { "name": "a"\n] }',
    '{ "rules": [ }',
    '{ "rules": []',
    '{ "rules": [{ "pattern": /a/i }] }',
    '{ "rules": [{ "reason": "one\ntwo" }] }',
    "{} /* open",
    "[]\n[]",
    "{\n<<<<<<< HEAD\n}",
  ], "collie.jsonc"));
});

Deno.test("faulty settings", async (t) => {
  await t.assertSnapshot(reportEach([
    '{ "enabled": "true", "maxRetries": "2", "maxSteers": -1, "ruleEdits": "of" }',
    '{ "presets": ["style-english", "safty"], "wrappers": "uv run", "rule": [] }',
    '{ "disable": ["git-clean", "safety/git-claen", "mine"] }',
    '{ "maxRetries": 1, "maxRetries": 1e999 }',
    '{ "name": "mine", "presets": [] }',
    '{ "__proto__": {}, "\\u001b[2J": 1 }',
    '{ "rules": {} }',
    '{ "name": "lone", "runs": "a", "reason": "R" }',
    '{ "rules": [{ "name": "safety/git-clean", "enabled": false }] }',
  ], "collie.jsonc"));
});

Deno.test("misshapen rules", async (t) => {
  await t.assertSnapshot(collie([
    '"patern": "a"',
    '"runs": "a", "once": "true"',
    '"runs": "a", "with": "-f"',
    '"runs": ["a", "b"]',
    '"tool": ["edit", "write"]',
    '"runs": "a", "action": "deny"',
    '"hook": "tool-call", "runs": " "',
    '"state": { "gte": 1.5 }',
    '"conditions": [null, { "regex": "a" }]',
    '"message": "M", "conditions": [{ "pattern": "(" }]',
    '"runs": "a", "runs": "b"',
  ]));
});

Deno.test("faulty patterns and globs", async (t) => {
  await t.assertSnapshot(collie([
    '"pattern": "\\bcat\\b"',
    '"pattern": "\\d+"',
    '"pattern": "/cat/i"',
    '"pattern": "(?i)cat"',
    '"pattern": "*.ts"',
    '"pattern": "print("',
    '"pattern": "a", "flags": "x"',
    '"action": "retry", "pattern": "a\\\\-b"',
    '"action": "retry", "pattern": "a|"',
    '"runs": "rm", "operand": "/^a/"',
    '"writes": "src\\new"',
    '"reads": ["a", "!b"]',
  ]));
});

Deno.test("rules that could never fire, or not as meant", async (t) => {
  await t.assertSnapshot(collie([
    '"hook": "agent_end", "field": "command", "pattern": "TODO"',
    '"field": "result", "pattern": "a"',
    '"hook": "tool_result", "action": "block"',
    '"hook": "session_compact", "pattern": "a"',
    '"tool": "read", "runs": "a"',
    '"conditions": [{ "runs": "a" }, { "field": "glob", "pattern": "a" }]',
    '"action": "retry", "builtin": "always"',
    '"enabled": true',
    '"runs": "a", "once": true',
    '"runs": "a", "action": "rewrite"',
    '"runs": "a | b"',
    '"runs": "a", "pattern": "b"',
    '"with": ["-f"]',
    '"runs": "a", "with": ["-f"], "without": ["-f"]',
    '"runs": "a", "with": ["-r -f"]',
    '"runs": "a", "flags": "-f"',
    '"builtin": "edited_since"',
    '"state": { "countKind": "calls", "gte": 3, "lte": 2 }',
    '"tool": "Bash", "field": "text", "pattern": "a"',
    '"runs": "a", "resetOn": ["bash"], "scope": "all"',
  ]));
});

Deno.test("rules that test something other than their author thinks", async (t) => {
  await t.assertSnapshot(collie([
    '"action": "retry", "pattern": "\\\\p{Emoji}", "flags": "i"',
    '"pattern": "[😀🎉]"',
    '"action": "retry", "pattern": "```sh"',
    '"tool": "write|edit", "pattern": "console\\\\.log"',
    '"hook": "tool_result", "pattern": "FAILED"',
    '"tool": "mcp__my-db__*"',
    '"tool": "write|edit", "conditions": [{ "field": "input.file_path", "pattern": "a" }]',
    '"runs": "git push", "operand": "--force"',
    '"runs": "CI=1 npm test"',
    '"runs": "git push", "with": ["-f"], "action": "rewrite", "replacement": "--force-with-lease"',
    '"writes": "\\\\.env$"',
    '"writes": "*.pem, *.key"',
  ]));
});

Deno.test("sound rules that resemble those get no warning", () => {
  const rules = [
    '"action": "retry", "pattern": "\\\\p{Emoji}"',
    '"pattern": "😀|[a-z]"',
    '"action": "retry", "pattern": "```sh", "scope": "all"',
    '"tool": "write|edit", "pattern": "^src/console"',
    '"hook": "tool_result", "field": "command", "pattern": "grep FAILED"',
    '"tool": "web-search"',
    '"tool": "edit", "field": "input.edits.0.oldText", "pattern": "a"',
    '"runs": "curl", "with": ["-X POST"], "operand": "-prod$"',
    '"writes": ["*.{pem,key}", "app\\\\.env"]',
  ];
  assert.equal(collie(rules), "");
});

Deno.test("pi-shepherd faults point at the fields as written", async (t) => {
  await t.assertSnapshot(report(
    listOf("comment", [
      '"check": "git_dirt"',
      '"check": "nope", "pattern": "a"',
      '"check": "always", "pattern": "("',
      '"pattern": "a", "check": null, "trigger": "x"',
      '"pattern": "a", "check": "always", "conditions": [{ "field": "command", "pattern": "b" }]',
      '"conditions": [{ "pattern": "a" }]',
      '"pattern": "a", "enabled": "false"',
      '"pattern": "\\bcat"',
      '"pattern": "/cat/i"',
      '"llmJudge": true',
      '"pattern": "a", "comment": " "',
    ]),
    "shepherd-rules.json",
  ));
});

Deno.test("pi-whoasked faults", async (t) => {
  const rule = '{ "name": "a", "pattern": "a", "correctionPrompt": "P" }';
  await t.assertSnapshot(reportEach([
    rule,
    `{ "rules": [${rule},\n${rule}, 5] }`,
    `{ "enabled": "true", "rules": [${rule.replace("correctionPrompt", "reason")}] }`,
    ...["\\bcat", "/cat/i"].map((pattern) =>
      `{ "rules": [${rule.replace('"pattern": "a"', `"pattern": "${pattern}"`)}] }`
    ),
  ], "whoasked.json"));
});
