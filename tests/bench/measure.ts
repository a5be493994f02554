/** Timing and reporting. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Of all threads, so that the garbage collector counts. */
export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function time(task, clock = cpuMs) {
  const start = clock();
  task();
  return clock() - start;
}

/** Some kernels count CPU time in steps of several milliseconds, so a short task is repeated for this long. */
const SAMPLE_MS = 100;

function sample(task, clock) {
  const start = clock();
  let runs = 0;
  for (
    const until = performance.now() + SAMPLE_MS;
    runs === 0 || performance.now() < until;
    runs++
  ) task();
  return (clock() - start) / runs;
}

/** Each task's median milliseconds. They take turns, so that a change in load falls on all alike. */
export function race(tasks, { rounds = 7, warmUps = 2, clock = cpuMs, summary = median } = {}) {
  const samples = Array.from(
    { length: warmUps + rounds },
    () => tasks.map((task) => sample(task, clock)),
  );
  return tasks.map((_, index) => summary(samples.slice(warmUps).map((round) => round[index])));
}

/** The same for tasks that wait for a child, by the clock on the wall. */
export async function raceWaiting(tasks, { rounds = 7, warmUps = 2 } = {}) {
  const samples = tasks.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      if (round >= 0) samples[index].push(performance.now() - start);
    }
  }
  return samples.map(median);
}

/** Runs a job of child.ts in a fresh process of this runtime. */
export function inChild(...args) {
  const flags = "Deno" in globalThis ? ["run", "-A", "--v8-flags=--expose-gc"] : ["--expose-gc"];
  const script = fileURLToPath(new URL("child.ts", import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, script, ...args], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export const figure = (value) =>
  Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(value >= 10 ? 3 : 2);
export const ms = (value) => `${figure(value)} ms`;

/** A row without `least` or `most` has no target. A missed target sets the exit code. */
export function report(label, value, { unit = "×", least, most, detail = "" }) {
  const target = least !== undefined
    ? `≥ ${least}${unit}`
    : most !== undefined
    ? `≤ ${most}${unit}`
    : "";
  const isMet = value >= (least ?? -Infinity) && value <= (most ?? Infinity);
  if (!isMet) process.exitCode = 1;
  const verdict = !target ? "" : isMet ? "ok" : "MISS";
  const shown = (Number.isInteger(value) ? value : figure(value)) + unit;
  console.log(
    `${label.padEnd(50)}${shown.padStart(9)}  ${target.padEnd(10)}${verdict.padEnd(6)}${detail}`
      .trimEnd(),
  );
}

/**
 * Reports one time of the rounds against another. The ratio is taken in each round, so that a
 * change in the machine's speed falls on both.
 */
export function reportRatio(label, rounds, own, other, most) {
  const times = [own, other].map((key) => ms(median(rounds.map((each) => each[key]))));
  const ratio = median(rounds.map((each) => each[own] / each[other]));
  report(label, ratio, { most, detail: times.join(" against ") });
}
