/** Starts the real Pi with this extension and a scripted model, in a temporary home and project. */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { BUNDLED_EXTENSION, REPO } from "./bundle.ts";
import { type Script, startScriptedModel } from "./scripted_model.ts";

export { REPO };
/** Only a hung Pi gets this far. */
const GIVE_UP_MS = 180_000;
const SHORT_RUN_FLAGS = [
  // A run is over before collecting its garbage, or optimising most of its code, would pay.
  "--min-semi-space-size=64",
  "--max-semi-space-size=64",
  "--invocation-count-for-maglev=20000",
  "--invocation-count-for-turbofan=50000",
  // Deno's code cache then holds each function, and not only the top of each module.
  "--no-lazy",
];

/**
 * Pi runs under Deno, unless `COLLIE_TEST_NODE` names a Node 22 or later. `COLLIE_TEST_PI` names
 * another Pi's folder.
 */
function piCommand(node = process.env.COLLIE_TEST_NODE, folder = process.env.COLLIE_TEST_PI) {
  const pi = realpathSync(folder ?? join(REPO, "node_modules/@earendil-works/pi-coding-agent"));
  if (node) {
    return [node, join(pi, JSON.parse(readFileSync(join(pi, "package.json"), "utf8")).bin.pi)];
  }
  // Pi's bin turns on a cache that Deno lacks, and then loads this file.
  const main = join(pi, "dist/bundle/cli-runtime.js");
  return [
    Deno.execPath(),
    "run",
    "-A",
    "--quiet",
    "--no-config",
    `--v8-flags=${SHORT_RUN_FLAGS}`,
    "--node-modules-dir=manual",
    main,
  ];
}

/**
 * Under Deno, Pi's Anthropic client ends the process when any extension aborts a stalled stream.
 */
export const PROVIDERS = [
  "scripted",
  ...process.env.COLLIE_TEST_NODE ? ["scripted-anthropic"] : [],
];

export interface Setup {
  script?: Script;
  /**
   * Pi itself sends roles out of turn here, as after Escape. Any other test fails on such a
   * request.
   */
  piBreaksOrder?: boolean;
  /** The personal `collie.jsonc`. */
  config?: object;
  /** Short for a `config` with these rules and no presets. */
  rules?: object[];
  /** By path from the project, or from the home after `~/`. Objects are written as JSON. */
  files?: Record<string, string | object>;
  /** Makes the project a repository with its files committed. */
  git?: boolean;
  args?: string[];
  env?: Record<string, string>;
  /** Loaded with `-e`. The default is a bundle of this checkout's source. */
  extensions?: string[];
  node?: string;
  piFolder?: string;
}

function readJsonLines(text: string) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

/** Use with `await using`. */
export function sandbox(setup: Setup = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "collie-")));
  const home = join(root, "home");
  const cwd = join(home, "project");
  const agentDir = join(home, ".pi/agent");
  const model = startScriptedModel(setup.script ?? [], setup.piBreaksOrder);
  const children = [];

  const path = (name) => name.startsWith("~/") ? join(home, name.slice(2)) : join(cwd, name);
  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === "string" ? content : JSON.stringify(content, null, 2),
    );
  }
  mkdirSync(cwd, { recursive: true });
  write("~/.pi/agent/models.json", model.modelsJson);
  const config = setup.config ?? (setup.rules && { presets: [], rules: setup.rules });
  if (config) write("~/.pi/agent/collie.jsonc", config);
  for (const [name, content] of Object.entries(setup.files ?? {})) write(name, content);

  // No key, proxy or setting of the caller's reaches Pi. The caches are shared, as compiling takes
  // most of a run.
  const cache = join(REPO, ".cache/pi");
  mkdirSync(cache, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: cache,
    DENO_DIR: join(cache, "deno"),
    DENO_NO_UPDATE_CHECK: "1",
    PI_OFFLINE: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: root,
    ...setup.env,
  };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args], {
      cwd,
      env,
      stdio: "pipe",
    }).toString();
  if (setup.git) {
    git("init", "-b", "main");
    git("add", "-A");
    git("commit", "--allow-empty", "-m", "start");
  }

  const pi = piCommand(setup.node, setup.piFolder);
  const extensions = (setup.extensions ?? [BUNDLED_EXTENSION]).flatMap((file) => ["-e", file]);
  const argv = [...pi, "--model", "scripted/model", ...extensions, ...setup.args ?? []];

  function start([program, ...args]) {
    const child = spawn(program, args, { cwd, env, timeout: GIVE_UP_MS, killSignal: "SIGKILL" });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => output[name] += text);
    }
    const done = new Promise((resolve) =>
      child.on("close", (code) => resolve({ code, ...output }))
    );
    children.push({ child, done });
    return { child, done };
  }
  function run(words) {
    const { child, done } = start(words);
    child.stdin.end();
    return done;
  }

  function rpc(...args) {
    const { child, done } = start([...argv, "--mode", "rpc", ...args]);
    const events = [];
    const waiting = new Set();
    createInterface({ input: child.stdout }).on("line", (line) => {
      events.push(JSON.parse(line));
      for (const check of waiting) check();
    });
    /** The first event from index `from` on that passes the test. */
    const next = (test, from = 0) =>
      new Promise((resolve, reject) => {
        const check = () => {
          const found = events.slice(from).find(
            typeof test === "string" ? ({ type }) => type === test : test,
          );
          if (!found) return;
          waiting.delete(check);
          resolve(found);
        };
        waiting.add(check);
        check();
        done.then(({ stderr }) =>
          waiting.has(check) && reject(new Error(`Pi ended before ${test}\n${stderr}`))
        );
      });
    const post = (command) => void child.stdin.write(`${JSON.stringify(command)}\n`);
    let ids = 0;
    function send(command) {
      const id = `command${ids++}`;
      post({ ...command, id });
      return next((event) => event.type === "response" && event.id === id);
    }
    /**
     * A settled run proves nothing, as a correction may follow it. Two idle answers with nothing
     * between them do.
     */
    async function idle() {
      for (let quiet = 0; quiet < 2;) {
        const before = events.length;
        await new Promise((resolve) => setTimeout(resolve, 40));
        const { data } = await send({ type: "get_state" });
        quiet = !data.isStreaming && !data.isCompacting && events.length === before + 1
          ? quiet + 1
          : 0;
      }
    }
    const uiRequests = (method) =>
      events.filter((event) => event.type === "extension_ui_request" && event.method === method);
    return {
      events,
      next,
      send,
      idle,
      uiRequests,
      async prompt(message) {
        await send({ type: "prompt", message });
        await idle();
      },
      /** Runs a slash command, and returns what it showed. */
      async command(message) {
        await send({ type: "prompt", message });
        return uiRequests("notify").at(-1).message;
      },
      /** Answers the next dialog, and returns it. */
      async dialog(response) {
        const dialog = await next((event) =>
          ["select", "confirm", "input"].includes(event.method) && !event.isAnswered
        );
        dialog.isAnswered = true;
        post({ type: "extension_ui_response", id: dialog.id, ...response });
        return dialog;
      },
      close() {
        child.stdin.end();
        return done;
      },
    };
  }

  const recordings = () =>
    readdirSync(join(agentDir, "sessions"), { recursive: true }).filter((name) =>
      name.endsWith(".jsonl")
    ).sort()
      .map((name) => join(agentDir, "sessions", name));

  return {
    cwd,
    home,
    agentDir,
    env,
    argv,
    requests: model.requests,
    path,
    write,
    git,
    rpc,
    recordings,
    read: (name) => readFileSync(path(name), "utf8"),
    exists: (name) => existsSync(path(name)),
    /** The entries of the latest recording. */
    entries: () => readJsonLines(readFileSync(recordings().at(-1), "utf8")),
    /** Pi with these arguments alone, as for `pi install`. */
    pi: (...args) => run([...pi, ...args]),
    /** `pi -p`, with its process. */
    startPrint(...args) {
      const started = start([...argv, "-p", ...args]);
      started.child.stdin.end();
      return started;
    },
    print: (...args) => run([...argv, "-p", ...args]),
    async json(...args) {
      const result = await run([...argv, "--mode", "json", "-p", ...args]);
      return { ...result, events: readJsonLines(result.stdout) };
    },
    async [Symbol.asyncDispose]() {
      for (const { child } of children) child.kill("SIGKILL");
      await Promise.all(children.map(({ done }) => done));
      await model.stop();
      rmSync(root, { recursive: true, force: true });
      assert.deepEqual(model.refusals, []);
    },
  };
}

export const bash = (command) => ["bash", { command }];

/** The finished messages of one role or custom type, from JSON or RPC events. */
export function messagesOf(events, kind) {
  return events.filter(({ type }) => type === "message_end").map(({ message }) => message)
    .filter(({ role, customType }) => (customType ?? role) === kind);
}

/** The `files` of another extension, in JavaScript, which Pi loads without its slow transform. */
export const extensionFile = (name, source) => ({
  "~/.pi/agent/extensions/package.json": { type: "module" },
  [`~/.pi/agent/extensions/${name}.js`]: source,
});
