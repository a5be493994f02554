/** The rows about work that grows: a long session, a long result, a long file and long arguments. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { ValueSearch } from "../../lib/secrets/search.ts";
import { SYNTAX_ANSWERS } from "../../lib/facts/answers.ts";
import { Engine } from "../../lib/lifecycle/engine.ts";
import { MemoryDisk } from "../../lib/matcher/files/memory_disk.ts";
import { parseConfig } from "../../mod.ts";
import { cpuMs, median, ms, race, report, reportRatio } from "./measure.ts";
import { configOf } from "./rules.ts";
import { SHELL_LINES } from "./shell_lines.ts";

const FACTS = { cwd: "/srv/app", home: "/home/kim" };
const engineOf = (...rules) =>
  new Engine(
    configOf([], rules.map((rule, index) => ({ name: `rule-${index}`, reason: "No.", ...rule }))),
  );

/** TypeScript of about this many characters, with hashes and words that only look like secrets. */
function code(length) {
  const part = (n) =>
    `export function step${n}(token: string, password = env.PASSWORD): number {\n` +
    `  const sum = "${
      (n * 2654435761).toString(16).padStart(40, "9e")
    }"; // task-${n}\n  return sum.length + ${n};\n}\n`;
  let text = "";
  for (let n = 0; text.length < length; n++) text += part(n);
  return text;
}

function tenfold(label, tasks, most) {
  const [short, long] = race(tasks);
  report(label, long / short, { most, detail: `${ms(short)} to ${ms(long)}` });
}

const ON_HISTORY = [
  {
    runs: "git",
    earlier: { writes: "src/**" },
    since: { runs: "make check", passed: true },
    action: "notify",
  },
  { writes: "src/**", not: { earlier: { reads: "**", sameFile: true } }, action: "notify" },
  { runs: "*", not: { builtin: "has_read", pattern: "GUIDE" }, action: "notify" },
];
const CALLS = SHELL_LINES.map((command) => ({ tool: "bash", input: { command } }));

export function history() {
  const pastOf = (length) =>
    Array.from(
      { length },
      (_, n) => ({ type: "tool_result", ...CALLS[n % CALLS.length], result: "" }),
    );
  /** The cost of a call after this many, once the rules have looked back. */
  const after = (length) => {
    const engine = engineOf(...ON_HISTORY);
    engine.resume(pastOf(length), [], FACTS);
    const play = () =>
      CALLS.forEach((call) =>
        ["tool_call", "tool_result"].forEach((type) => engine.handle({ type, ...call }, FACTS))
      );
    play();
    const start = cpuMs();
    for (let round = 0; round < 40; round++) play();
    return (cpuMs() - start) / 40 / CALLS.length;
  };
  const rounds = Array.from({ length: 6 }, () => [after(100), after(10_000)]).slice(1);
  const [early, late] = [0, 1].map((index) => median(rounds.map((round) => round[index])));
  report("A call after 10,000 calls, against after 100", late / early, {
    most: 1.5,
    detail: `${ms(early)} to ${ms(late)}`,
  });
  const past = pastOf(10_000);
  report(
    "Resuming 10,000 calls",
    race([() => engineOf(...ON_HISTORY).resume(past, [], FACTS)])[0],
    { unit: " ms" },
  );
}

export function redaction() {
  const { config } = parseConfig("{}");
  const values = Array.from(
    { length: 200 },
    (_, index) => createHash("sha256").update(`${index}`).digest("base64"),
  );
  const search = new ValueSearch();
  for (const value of values) search.add({ value });
  const learned = { find: (text) => search.find(text), isHarmless: () => false };

  function redacting(text, isLearned) {
    const secret = isLearned ? values[7] : `ghp_${"a1B2".repeat(9)}`;
    // Two texts take turns, as some work on the last one is kept.
    const results = ["a", "b"].map((start) => `${start} ${text} ${secret}\n`);
    return () => {
      const engine = new Engine(config);
      if (isLearned) engine.useLearned(learned);
      const [result] = results.reverse();
      const event = { type: "tool_result", tool: "read", input: { path: "a.ts" }, result };
      assert.match(engine.handle(event, FACTS).result.slice(-60), /REDACTED/);
    };
  }
  const short = code(1e5);
  const long = code(1e6);
  tenfold("Redacting 1 MB, against 100 KB", [redacting(short), redacting(long)], 12);

  const decorated = long.split("\n")
    .map((line, index) => `${index}:${line.replace("return", "\x1b[31mreturn\x1b[m")}`)
    .join("\n").slice(0, 1e6);
  const [none, plain, hard] = race([
    redacting(long),
    redacting(long, true),
    redacting(decorated, true),
  ]);
  report("1 MB with 200 learned values, against none", plain / none, {
    most: 2,
    detail: ms(plain),
  });
  report("The same, numbered and coloured", hard / none, { most: 2, detail: ms(hard) });
  const withValues = [redacting(short, true), redacting(long, true)];
  tenfold("With 200 learned values, 1 MB against 100 KB", withValues, 12);
}

export function streamedArguments() {
  const streaming = (length) => {
    const input = { path: "src/a.ts", content: code(length) };
    const deltas = input.content.match(/[^]{1,16}/g);
    const engine = engineOf({ action: "retry", writes: "src/**", added: ": any\\b" });
    return () => {
      engine.handle({ type: "message_start" }, FACTS);
      const watch = engine.watchArguments("write", FACTS);
      let content = "";
      for (const delta of deltas) {
        assert.ok(!watch.push({ ...input, content: content += delta })?.firings.length);
      }
      assert.equal(watch.end(input, "1").action, "allow");
    };
  };
  tenfold("Ten times the streamed arguments", [streaming(32e3), streaming(32e4)], 15);
}

export async function syntax() {
  const { parse } = await import("@ast-grep/napi");
  const text = code(1e5);
  const disk = new MemoryDisk();
  disk.files.set(`${FACTS.cwd}/a.ts`, text);
  const engine = engineOf({ syntax: "console.log($$$A)" });
  // A match makes it parse the old text as well, which is the dearer case.
  const input = {
    path: "a.ts",
    edits: [{ oldText: "return sum.length + 300;", newText: "console.log(sum);" }],
  };
  const judging = async () => {
    const verdict = await engine.judge({ type: "tool_call", tool: "edit", input }, {
      ...FACTS,
      disk,
    }, SYNTAX_ANSWERS);
    assert.equal(verdict.action, "block");
  };
  async function timeOf(task) {
    const start = cpuMs();
    for (let run = 0; run < 4; run++) await task();
    return (cpuMs() - start) / 4;
  }
  const rounds = [];
  for (let round = 0; round < 31; round++) {
    const parsing = await timeOf(() => parse("TypeScript", text));
    rounds.push({ parsing, ours: await timeOf(judging) });
  }
  reportRatio("A syntax rule on a 100 KB file, in parses of it", rounds, "ours", "parsing", 3);
}
