/** Works out what `install` and `uninstall` do to a settings file, and then does it. */
import { rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessFails, UserError } from "../../base/failure.ts";
import { isObject, type JsonObject, parsedObject } from "../../base/values.ts";
import { OWN_FILES } from "../../config/load/near_misses.ts";
import { localDisk, ownStatsOf } from "../../matcher/files/disk.ts";
import {
  type Agent,
  hasProjectLevel,
  type Level,
  type Machine,
  settingsFile,
  settingsFolder,
} from "./agents.ts";
import { handlersFor, type Launcher } from "./handlers.ts";
import {
  type Empties,
  entriesIn,
  type IsBeforeApproved,
  withHooks,
  withoutHooks,
} from "./hooks_text.ts";
import { readSettings, removeSettings, saveWhole, type Settings } from "./settings_file.ts";

export interface SettingsChange {
  readonly agent: Agent;
  readonly level: Level;
  readonly file: string;
  readonly before: Settings;
  /** Undefined where there is to be no file. */
  readonly text?: string;
  readonly empties: Empties;
  readonly outcome: "added" | "updated" | "removed" | "unchanged";
}

/** The file is as it was. */
export interface FailedChange {
  readonly agent: Agent;
  readonly file: string;
  readonly outcome: "failed";
  /** The cause and a remedy. */
  readonly problem: string;
}

export type ChangeResult = SettingsChange | FailedChange;

const RECORD_FORMAT = 1;

/** In a file's empties, it says that the file was a link that led nowhere. */
const DANGLING = "dangling";

const isLink = (file: string): boolean => ownStatsOf(file)?.isSymbolicLink() === true;

/** By settings file, what `uninstall` needs to give it back as it was. It holds only brackets. */
const recordFile = ({ agentDir }: Machine): string => join(agentDir, OWN_FILES.installs);

function recordedEmpties(machine: Machine): Record<string, Empties> {
  const record = parsedObject(localDisk.read!(recordFile(machine)));
  const isSound = record?.version === RECORD_FORMAT && isObject(record.empties);
  return isSound ? record.empties as Record<string, Empties> : {};
}

async function recordEmpties({ file, empties }: SettingsChange, machine: Machine): Promise<void> {
  const all = recordedEmpties(machine);
  if (Object.keys(empties).length > 0) all[file] = empties;
  else delete all[file];
  if (Object.keys(all).length === 0) return rmSync(recordFile(machine), { force: true });
  await saveWhole(recordFile(machine), JSON.stringify({ version: RECORD_FORMAT, empties: all }));
}

/** Codex keeps each approval in its `config.toml`, under `FILE:pre_tool_use:GROUP:INDEX`. */
function approvalsOf(agent: Agent, file: string, machine: Machine): IsBeforeApproved {
  const config = localDisk.read!(join(settingsFolder(agent, "user", machine), "config.toml")) ?? "";
  const keys = [...config.matchAll(/["']([^"\n]+):([a-z_]+):(\d+):\d+["']/g)]
    .filter(([, path]) => localDisk.realPath(path) === localDisk.realPath(file));
  return ({ event, group }) =>
    keys.some(([, , name, position]) =>
      name.replaceAll("_", "") === event.toLowerCase() && Number(position) > group
    );
}

function fileToChange(agent: Agent, level: Level, machine: Machine): string {
  const file = settingsFile(agent, level, machine);
  if (level === "project" && !hasProjectLevel(agent, machine)) {
    throw new UserError(`${file} holds your own settings; use --project in a project's folder`);
  }
  return file;
}

export function planInstall(
  agent: Agent,
  level: Level,
  machine: Machine,
  launcher: Launcher,
): SettingsChange {
  const file = fileToChange(agent, level, machine);
  const before = readSettings(file);
  const isUpdate = entriesIn(before.text ?? "").length > 0;
  const empties = isUpdate ? { ...recordedEmpties(machine)[file] } : {};
  if (before.text === undefined && isLink(file)) empties[DANGLING] = "";
  const handlers = handlersFor(agent, level === "user" ? launcher : undefined);
  const text = withHooks(before.text, handlers, empties, approvalsOf(agent, file, machine));
  const change = { agent, level, file, before, text, empties };
  if (text === before.text) return { ...change, outcome: "unchanged" };
  return { ...change, outcome: isUpdate ? "updated" : "added" };
}

export function planUninstall(agent: Agent, level: Level, machine: Machine): SettingsChange {
  const file = fileToChange(agent, level, machine);
  const before = readSettings(file);
  const empties = recordedEmpties(machine)[file] ?? {};
  let text = before.text && withoutHooks(before.text, empties, approvalsOf(agent, file, machine));
  const outcome = text === before.text ? "unchanged" : "removed";
  // A link into the user's dotfiles must still lead somewhere, unless it never did.
  if (text === undefined && isLink(file) && !(DANGLING in empties)) text = "{}\n";
  return { agent, level, file, before, text, empties: {}, outcome };
}

async function applyChange(change: SettingsChange, machine: Machine): Promise<void> {
  const { file, level, before, text, outcome } = change;
  if (outcome === "unchanged") return;
  if (text === undefined) {
    removeSettings(file);
    // This fails for a folder that holds anything else.
    if (level === "project") unlessFails(() => rmdirSync(dirname(file)));
  } else {
    await saveWhole(file, before.mark + text);
  }
  // The record only restores empty brackets, so the change stands without it.
  await recordEmpties(change, machine).catch(() => {});
}

/** One agent's failure does not keep the change from the others. */
export async function changeEach(
  agents: readonly Agent[],
  level: Level,
  machine: Machine,
  plan: (agent: Agent) => SettingsChange,
): Promise<ChangeResult[]> {
  const results: ChangeResult[] = [];
  for (const agent of agents) {
    try {
      const change = plan(agent);
      await applyChange(change, machine);
      results.push(change);
    } catch (thrown) {
      if (!(thrown instanceof UserError)) throw thrown;
      const file = settingsFile(agent, level, machine);
      results.push({ agent, file, outcome: "failed", problem: thrown.message });
    }
  }
  return results;
}

/** For `--json`. */
export function rowOf(result: ChangeResult): JsonObject {
  const row = { name: result.agent.name, file: result.file, outcome: result.outcome };
  return result.outcome === "failed" ? { ...row, problem: result.problem } : row;
}
