/** Adds the hooks to the settings of Claude Code and Codex. */
import {
  type Agent,
  AGENTS,
  agentsNamed,
  findProgram,
  isPresent,
  type Level,
  type Machine,
  machineOf,
} from "../agents/setup/agents.ts";
import { requestsIn } from "../agents/setup/approvals.ts";
import {
  changeEach,
  type ChangeResult,
  planInstall,
  rowOf,
  type SettingsChange,
} from "../agents/setup/changes.ts";
import { CODEX_APPROVAL } from "../agents/setup/diagnosis.ts";
import { type Launcher, ownLauncher } from "../agents/setup/handlers.ts";
import { loadOptionsFor } from "../agents/trust.ts";
import { UserError } from "../base/failure.ts";
import { ConfigLoader } from "../config/load/loader.ts";
import { type CliCommand, COMMON_OPTIONS } from "./command.ts";
import { type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { styled } from "./output/printer.ts";

interface OwnFlags {
  readonly project?: boolean;
}

const OUTCOMES: Readonly<Record<string, string>> = {
  added: "added the hooks to",
  updated: "updated the hooks in",
  unchanged: "the hooks are already in",
};

function agentsFound(level: Level, machine: Machine): Agent[] {
  const found = AGENTS.filter((agent) => isPresent(agent, level, machine));
  if (found.length > 0) return found;
  throw new UserError(
    "neither Claude Code nor Codex was found; name one, as in `pi-collie install claude`",
  );
}

function stepsInAgent({ agent, level, file, before, outcome }: SettingsChange): string[] {
  const isChanged = outcome !== "unchanged";
  if (agent.name === "claude") return isChanged ? ["Restart Claude Code, if it is running."] : [];
  const steps: string[] = [];
  if (before.mark) steps.push(`Save ${file} without its byte-order mark, which Codex cannot read.`);
  const who = level === "project" ? "each teammate must trust the project, " : "";
  if (isChanged) steps.push(`Codex skips hooks that are not approved: ${who}${CODEX_APPROVAL}.`);
  return steps;
}

function stepsForProgram(level: Level, launcher: Launcher, machine: Machine): string[] {
  if (level === "project") {
    const commit = "Commit the files. Each teammate needs `pi-collie` on the PATH.";
    if (findProgram("pi-collie", machine)) return [commit];
    return [commit, "It is not on yours, so the hooks do nothing until you install it globally."];
  }
  const script = launcher.at(-1)!;
  if (!/[\\/](?:_npx|node_modules[\\/]\.bin)[\\/]/.test(script)) return [];
  return [
    `The hooks run ${script}, which belongs to one project or to a cache. ` +
    "To outlast that, install pi-collie globally and run this again.",
  ];
}

async function stepsForRules(machine: Machine): Promise<string[]> {
  const options = loadOptionsFor(machine);
  const requests = requestsIn(await new ConfigLoader().load(options), options.approved);
  if (requests.every(({ isApproved }) => isApproved)) return [];
  return ["Run `pi-collie trust`: some of this project's rules or settings need your yes."];
}

async function stepsLeft(
  changes: readonly SettingsChange[],
  launcher: Launcher,
  machine: Machine,
): Promise<string[]> {
  if (changes.length === 0) return [];
  return [
    ...changes.flatMap(stepsInAgent),
    ...stepsForProgram(changes[0].level, launcher, machine),
    ...await stepsForRules(machine),
    "Run `pi-collie doctor` to see that the hooks are live.",
  ];
}

function printResult(result: ChangeResult, { io, out, err }: Invocation): void {
  const title = styled("bold", `${result.agent.title}: `);
  if (result.outcome === "failed") {
    err.line(title, styled("red", "the hooks were not installed: "), result.problem);
    return;
  }
  out.line(title, `${OUTCOMES[result.outcome]} ${shownPath(result.file, io)}`);
}

async function install(invocation: Invocation<OwnFlags>): Promise<ExitCode> {
  const { operands, flags, io, out } = invocation;
  const machine = machineOf(io);
  const level = flags.project ? "project" : "user";
  const agents = operands.length > 0 ? agentsNamed(operands) : agentsFound(level, machine);
  const launcher = ownLauncher();
  const plan = (agent: Agent): SettingsChange => planInstall(agent, level, machine, launcher);
  const results = await changeEach(agents, level, machine, plan);
  const changes = results.filter((result) => result.outcome !== "failed");
  const steps = await stepsLeft(changes, launcher, machine);
  const exitCode = changes.length < results.length ? 2 : 0;

  if (flags.json) {
    out.json({ agents: results.map(rowOf), steps });
    return exitCode;
  }
  for (const result of results) printResult(result, invocation);
  if (steps.length > 0) out.line("\nLeft to do:");
  for (const step of steps) out.line(`  - ${step}`);
  return exitCode;
}

export const command: CliCommand<OwnFlags> = {
  usage: ["[claude] [codex]"],
  about: "Adds the hooks to your settings of these agents, or of each that it finds.\n" +
    "Every other setting and hook stays as it is.",
  options: {
    project: { help: "Add them to the project's files, to be committed" },
    json: COMMON_OPTIONS.json,
  },
  examples: ["", "claude", "--project claude codex"],
  run: install,
};
