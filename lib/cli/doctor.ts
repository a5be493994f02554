/** Tells whether pi-collie is installed and live in each agent. */
import manifest from "../../deno.json" with { type: "json" };
import { LIMITS_OF } from "../agents/limits.ts";
import { AGENTS, isPresent, type Machine, machineOf } from "../agents/setup/agents.ts";
import { diagnose, diagnosePi, type Diagnosis } from "../agents/setup/diagnosis.ts";
import { loadOptionsFor } from "../agents/trust.ts";
import { UserError } from "../base/failure.ts";
import { ConfigLoader } from "../config/load/loader.ts";
import { type CliCommand, COMMON_OPTIONS } from "./command.ts";
import type { ExitCode, Invocation } from "./invocation.ts";
import { type Piece, type Printer, styled } from "./output/printer.ts";

interface Row extends Diagnosis {
  readonly name: string;
  readonly title: string;
  readonly howToInstall: string;
  readonly limits: readonly string[];
}

/** Pi loads nothing from a tarball's bare path. */
const INSTALL_IN_PI = `pi install "npm:pi-collie@file:/PATH/TO/pi-collie-${manifest.version}.tgz"`;

/** A settings file that does not parse may hide an installation, so a problem counts as one. */
function isBroken({ installed, live, problems }: Row): boolean {
  return !live && (installed || problems.length > 0);
}

function withVersionCheck(row: Row): Row {
  if (row.version === undefined || row.version === manifest.version) return row;
  const problem = `${row.title} runs pi-collie ${row.version}, and this command is ` +
    `${manifest.version}. They share rule files and copies, so upgrade the older one.`;
  return { ...row, problems: [...row.problems, problem] };
}

async function examine(machine: Machine): Promise<Row[]> {
  const ofPi = diagnosePi(machine).then((diagnosis): Row => {
    return { ...diagnosis, name: "pi", title: "Pi", howToInstall: INSTALL_IN_PI, limits: [] };
  });
  const found = AGENTS.filter((agent) => isPresent(agent, "project", machine));
  const ofOthers = found.map(async (agent): Promise<Row> => {
    const { name, title } = agent;
    const diagnosis = await diagnose(agent, machine);
    const howToInstall = `pi-collie install ${name}`;
    return { ...diagnosis, name, title, howToInstall, limits: LIMITS_OF[name] };
  });
  const rows = await Promise.all([ofPi, ...ofOthers]);
  return rows.map(withVersionCheck);
}

function stateOf(row: Row): Piece {
  const { installed, live, version, howToInstall } = row;
  if (live) return styled("green", `live, with pi-collie ${version}`);
  if (installed) return styled("red", "installed, and not live");
  if (isBroken(row)) return styled("red", "pi-collie is not live in it");
  return styled("dim", `pi-collie is not installed in it; run \`${howToInstall}\``);
}

function printRow(out: Printer, row: Row): void {
  out.line(styled("bold", `${row.title}: `), stateOf(row));
  for (const problem of row.problems) out.line(styled("yellow", "  problem: "), problem);
  if (!row.installed) return;
  for (const limit of row.limits) out.line(styled("dim", `  limit: ${limit}`));
}

async function doctor({ operands, flags, io, out }: Invocation): Promise<ExitCode> {
  if (operands.length > 0) throw new UserError("`doctor` takes no name; it asks every agent");
  const machine = machineOf(io);
  out.progress("Asking the agents…");
  const rows = await examine(machine);
  out.endProgress();
  const exitCode = rows.some(isBroken) ? 1 : 0;
  if (flags.json) {
    const agents = rows.map(({ name, installed, live, problems }) => {
      return { name, installed, live, problems };
    });
    out.json({ agents });
    return exitCode;
  }

  for (const row of rows) printRow(out, row);
  if (rows.some(({ name, installed }) => installed && name !== "pi")) {
    const { leftOut } = await new ConfigLoader().load(loadOptionsFor(machine));
    for (const { sentence } of leftOut) out.line(styled("yellow", "In the hooks: "), sentence);
  }
  return exitCode;
}

export const command: CliCommand = {
  usage: [""],
  about: "Asks Pi, Claude Code and Codex whether they run pi-collie here, with no model call.\n" +
    "Exits 1 when it is not live in one that has it, or whose settings do not parse.",
  options: { json: COMMON_OPTIONS.json },
  examples: ["", "--json"],
  run: doctor,
};
