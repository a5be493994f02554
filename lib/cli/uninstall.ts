/** Takes the hooks out of the settings of Claude Code and Codex. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Agent, AGENTS, agentsNamed, machineOf } from "../agents/setup/agents.ts";
import {
  changeEach,
  type ChangeResult,
  planUninstall,
  rowOf,
  type SettingsChange,
} from "../agents/setup/changes.ts";
import { levelsWithHooks } from "../agents/setup/diagnosis.ts";
import { refusalOf } from "../agents/setup/settings_file.ts";
import { trustFileIn } from "../agents/trust.ts";
import { copiesFolder } from "../work/project_folder.ts";
import { type CliCommand, COMMON_OPTIONS } from "./command.ts";
import { type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { styled } from "./output/printer.ts";

interface OwnFlags {
  readonly project?: boolean;
  readonly purge?: boolean;
}

const REMAINING = {
  user: "your own settings still have them; `pi-collie uninstall` takes those out",
  project: "this project still has them; `pi-collie uninstall --project` takes those out",
};

/** What `--purge` removes. */
function storesIn(agentDir: string): string[] {
  const all = [copiesFolder(agentDir), join(agentDir, "collie-sessions"), trustFileIn(agentDir)];
  return all.filter((path) => existsSync(path));
}

/** Returns those that it removed, and tells of the others. */
function purge(stores: readonly string[], { err }: Invocation): string[] {
  const purged: string[] = [];
  for (const path of stores) {
    try {
      rmSync(path, { recursive: true });
      purged.push(path);
    } catch (thrown) {
      err.line(styled("red", "pi-collie: "), refusalOf(path, "removed", thrown).message);
    }
  }
  return purged;
}

function printResult(result: ChangeResult, { io, out, err }: Invocation): void {
  const { agent, file, outcome } = result;
  const title = styled("bold", `${agent.title}: `);
  if (outcome === "failed") {
    err.line(title, styled("red", "the hooks were not taken out: "), result.problem);
    return;
  }
  const done = outcome === "removed" ? "took the hooks out of" : "there are no hooks of ours in";
  out.line(title, `${done} ${shownPath(file, io)}`);
  for (const other of levelsWithHooks(agent, machineOf(io))) out.line(title, REMAINING[other]);
}

async function uninstall(invocation: Invocation<OwnFlags>): Promise<ExitCode> {
  const { operands, flags, io, out } = invocation;
  const machine = machineOf(io);
  const level = flags.project ? "project" : "user";
  const agents = operands.length > 0 ? agentsNamed(operands) : AGENTS;
  const plan = (agent: Agent): SettingsChange => planUninstall(agent, level, machine);
  const results = await changeEach(agents, level, machine, plan);
  const outcomes = results.map(({ outcome }) => outcome);

  const copies = copiesFolder(io.agentDir);
  const stores = flags.purge ? storesIn(io.agentDir) : [];
  const purged = purge(stores, invocation);
  const exitCode = outcomes.includes("failed") || purged.length < stores.length ? 2 : 0;

  if (flags.json) {
    out.json({ agents: results.map(rowOf), copies, purged });
    return exitCode;
  }
  for (const result of results) printResult(result, invocation);
  if (level === "project" && outcomes.includes("removed")) {
    out.line("Commit the change, or your teammates keep the hooks.");
  }
  for (const path of purged) out.line(`Removed ${path}`);
  if (flags.purge) return exitCode;
  if (existsSync(copies)) {
    out.line(`The copies of your uncommitted work stay in ${copies}. --purge removes them.`);
  } else {
    out.line(`There are no copies of your uncommitted work in ${copies}.`);
  }
  return exitCode;
}

export const command: CliCommand<OwnFlags> = {
  usage: ["[claude] [codex]"],
  about: "Takes pi-collie's hooks, and nothing else, out of your settings of these agents,\n" +
    "or of both. For Pi, use `pi remove`.",
  options: {
    project: { help: "Take them out of the project's files" },
    purge: { help: "Also remove the copies, stored sessions and trust of every project" },
    json: COMMON_OPTIONS.json,
  },
  examples: ["", "--project codex", "--purge"],
  run: uninstall,
};
