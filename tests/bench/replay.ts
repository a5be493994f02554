/** The row about `replay`. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inChild, median, ms, report } from "./measure.ts";
import { writeRecording } from "./recording.ts";

const BYTES = 100e6;
const ROUNDS = 3;

export function replay() {
  const folder = mkdtempSync(join(tmpdir(), "collie-bench-"));
  try {
    const [file, config] = ["session.jsonl", "collie.jsonc"].map((name) => join(folder, name));
    const { toolCalls } = writeRecording(file, folder, BYTES);
    writeFileSync(config, "{}");
    const rounds = Array.from({ length: ROUNDS }, () => [inChild("replay", file, config), inChild("parse", file)]);
    for (const [{ output }] of rounds) assert.equal(JSON.parse(output).toolCalls, toolCalls);
    const [replayed, parsed] = [0, 1].map((index) => median(rounds.map((round) => round[index].cpu)));
    const detail = `${ms(replayed)} against ${ms(parsed)}, ${toolCalls} calls`;
    report("Replay of 100 MB: slower than parsing it", replayed / parsed, { most: 10, detail });
    report("Replay of 100 MB: peak memory", Math.max(...rounds.map(([{ peak }]) => peak)) / 1e6, {
      unit: " MB",
      most: 300,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
