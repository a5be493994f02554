/** Takes the hooks out of the settings of Claude Code and Codex. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, agentsNamed, machineOf } from "../agents/setup/agents.ts";
import { applyChange, planUninstall } from "../agents/setup/changes.ts";
import { levelsWithHooks } from "../agents/setup/diagnosis.ts";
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

async function uninstall({ operands, flags, io, out }: Invocation<OwnFlags>): Promise<ExitCode> {
  const machine = machineOf(io);
  const level = flags.project ? "project" : "user";
  const agents = operands.length > 0 ? agentsNamed(operands) : AGENTS;
  const changes = agents.map((agent) => planUninstall(agent, level, machine));
  for (const change of changes) await applyChange(change, machine);

  const copies = copiesFolder(io.agentDir);
  const stores = [copies, join(io.agentDir, "collie-sessions"), trustFileIn(io.agentDir)];
  const purged = flags.purge ? stores.filter((folder) => existsSync(folder)) : [];
  for (const folder of purged) rmSync(folder, { recursive: true });

  if (flags.json) {
    const rows = changes.map(({ agent, file, outcome }) => ({ name: agent.name, file, outcome }));
    out.json({ agents: rows, copies, purged });
    return 0;
  }
  for (const { agent, file, outcome } of changes) {
    const title = styled("bold", `${agent.title}: `);
    const done = outcome === "removed" ? "took the hooks out of" : "there are no hooks of ours in";
    out.line(title, `${done} ${shownPath(file, io)}`);
    for (const other of levelsWithHooks(agent, machine)) out.line(title, REMAINING[other]);
  }
  for (const folder of purged) out.line(`Removed ${folder}`);
  if (flags.purge) return 0;
  if (existsSync(copies)) {
    out.line(`The copies of your uncommitted work stay in ${copies}. --purge removes them.`);
  } else {
    out.line(`There are no copies of your uncommitted work in ${copies}.`);
  }
  return 0;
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
