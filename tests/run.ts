/**
 * Runs the tests that need no built package. Arguments go on to `deno test`.
 *
 * Deno gives each file a runtime of its own, which loads and warms up the whole of `lib` again.
 * So the files of one folder are joined into a suite, and share a runtime.
 */
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const TESTS = import.meta.dirname;
/** These have tasks of their own. */
const NEED_THE_PACKAGE = ["install", "agents"];
/** More than the cores of a small machine, since many tests wait for git or Pi. */
const JOBS = Math.max(4, navigator.hardwareConcurrency);
/** Few functions run long enough in a test for optimising them to pay. */
const V8_FLAGS = [
  "--min-semi-space-size=32",
  "--invocation-count-for-maglev=3000",
  "--invocation-count-for-turbofan=30000",
];

const folderOf = (file) => file.split(sep)[0];

/** Deno finds snapshots by the file that it started, and a module is replaced before it loads. */
const NEEDS_OWN_RUNTIME = /\b(?:assertSnapshot|registerHooks)\(/;

function runsAlone(file) {
  const hasSnapshots = existsSync(
    join(TESTS, dirname(file), "__snapshots__", `${basename(file)}.snap`),
  );
  // Pi's tests load `lib` in Pi, so they gain nothing.
  if (hasSnapshots || folderOf(file) === "pi" || dirname(file) === ".") return true;
  return NEEDS_OWN_RUNTIME.test(readFileSync(join(TESTS, file), "utf8"));
}

function writeSuite(path, files) {
  const urls = files.map((file) => pathToFileURL(join(TESTS, file)));
  writeFileSync(path, urls.map((url) => `import ${JSON.stringify(url)};\n`).join(""));
  return path;
}

const files = readdirSync(TESTS, { recursive: true })
  .filter((file) => file.endsWith("_test.ts") && !NEED_THE_PACKAGE.includes(folderOf(file)))
  .sort();
const alone = files.filter(runsAlone).map((file) => join(TESTS, file));
const byFolder = Map.groupBy(files.filter((file) => !runsAlone(file)), folderOf);

const scratch = mkdtempSync(join(tmpdir(), "collie-suites-"));
try {
  const suites = [...byFolder].map(([folder, members]) =>
    writeSuite(join(scratch, `${folder}.ts`), members)
  );
  const flags = [
    "-A",
    "--no-check",
    "--parallel",
    `--v8-flags=${V8_FLAGS}`,
    ...process.argv.slice(2),
  ];
  const { status } = spawnSync(Deno.execPath(), ["test", ...flags, ...suites, ...alone], {
    env: { DENO_JOBS: String(JOBS), ...process.env },
    stdio: "inherit",
  });
  process.exitCode = status ?? 1;
} finally {
  rmSync(scratch, { recursive: true });
}
