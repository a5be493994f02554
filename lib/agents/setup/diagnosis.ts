/** Finds out whether pi-collie is live in an agent, and if not, why. */
import { isAbsolute, join } from "node:path";
import { Failure, UserError } from "../../base/failure.ts";
import { listOf } from "../../base/phrases.ts";
import { parsedObject, stringsIn } from "../../base/values.ts";
import { localDisk } from "../../matcher/files/disk.ts";
import {
  type Agent,
  findProgram,
  hasProjectLevel,
  type Level,
  type Machine,
  settingsFile,
  settingsFolder,
} from "./agents.ts";
import { isOurs, launcherIn, MARK } from "./handlers.ts";
import { entriesIn, type Entry } from "./hooks_text.ts";
import { hooksOfCodex, type ListedHook, versionInPi, versionOfHook } from "./probes.ts";
import { readJsonSettings, readSettings, type Settings } from "./settings_file.ts";

export interface Diagnosis {
  readonly installed: boolean;
  readonly live: boolean;
  /** Of the pi-collie that the agent runs. */
  readonly version?: string;
  /** Sentences. One that is live may have some too. */
  readonly problems: readonly string[];
}

/** One settings file that has our entries. */
interface Installation {
  readonly level: Level;
  readonly file: string;
  readonly entries: readonly Entry[];
  /** As far as the file shows, each event reaches the program. */
  readonly isSound: boolean;
  readonly problems: readonly string[];
}

/** What the agent itself says. It has a version only when the hook ran. */
type Probe = Pick<Diagnosis, "version" | "problems">;

export const CODEX_APPROVAL = "start `codex`, and approve the hooks when it asks or under /hooks";

function installCommand(agent: Agent, level: Level): string {
  return `\`pi-collie install ${level === "project" ? "--project " : ""}${agent.name}\``;
}

function lostPathsOf(entries: readonly Entry[]): string[] {
  const words = entries.flatMap(({ handler }) => launcherIn(handler.command) ?? []);
  return [...new Set(words)].filter((word) => isAbsolute(word) && !localDisk.kind(word));
}

/** Why the file cannot be read or does not parse. Empty for a sound or missing one. */
function faultsOf(file: string, read: (file: string) => Settings): string[] {
  try {
    read(file);
    return [];
  } catch (thrown) {
    if (!(thrown instanceof UserError)) throw thrown;
    return [`${thrown.message}.`];
  }
}

function inspect(agent: Agent, level: Level, machine: Machine): Installation | undefined {
  const file = settingsFile(agent, level, machine);
  if (faultsOf(file, readSettings).length > 0) {
    if (!localDisk.read!(file)?.includes(MARK)) return undefined;
    return { level, file, entries: [], isSound: false, problems: [] };
  }
  const entries = entriesIn(readSettings(file).text ?? "");
  if (entries.length === 0) return undefined;

  const problems: string[] = [];
  const remedy = `run ${installCommand(agent, level)}`;
  const missing = Object.keys(agent.events)
    .filter((name) => !entries.some(({ event, seesAll }) => event === name && seesAll));
  if (missing.length > 0) {
    problems.push(`${file} lacks the hook for every ${listOf(missing, "and")}; ${remedy}.`);
  }
  const failsOpen = entries.some(({ event, handler }) =>
    agent.events[event]?.failsClosed && handler.onFailure !== "block"
  );
  if (failsOpen) problems.push(`In ${file}, a hook that fails lets the call run; ${remedy}.`);

  const lostPaths = lostPathsOf(entries);
  const needsPath = entries.some(({ handler }) => !launcherIn(handler.command));
  const isOnPath = findProgram("pi-collie", machine) !== undefined;
  if (lostPaths.length > 0) {
    const effect = isOnPath ? "they fall back on the PATH" : "every call is stopped";
    const cause = `The hooks in ${file} are stale: ${listOf(lostPaths, "and")} is gone`;
    problems.push(`${cause}, so ${effect}; ${remedy}.`);
  }
  if (needsPath && !isOnPath) {
    problems.push(`The hooks in ${file} do nothing, as \`pi-collie\` is not on the PATH.`);
  }
  const findsProgram = isOnPath || (!needsPath && lostPaths.length === 0);
  return { level, file, entries, isSound: missing.length === 0 && findsProgram, problems };
}

function cannotAsk(title: string, { cause }: Failure): Probe {
  return { problems: [`${title} could not be asked: ${cause}.`] };
}

function notOnPath(program: string): Failure {
  return new Failure(`\`${program}\` is not on the PATH`);
}

/** The file whose `disableAllHooks` is in force. */
function fileThatDisables(agent: Agent, machine: Machine): string | undefined {
  const files = [
    join(settingsFolder(agent, "project", machine), "settings.local.json"),
    settingsFile(agent, "project", machine),
    settingsFile(agent, "user", machine),
  ];
  for (const file of files) {
    const value = parsedObject(localDisk.read!(file))?.disableAllHooks;
    if (value !== undefined) return value === true ? file : undefined;
  }
  return undefined;
}

async function probeClaude(
  agent: Agent,
  installations: readonly Installation[],
  machine: Machine,
): Promise<Probe> {
  const disabler = fileThatDisables(agent, machine);
  if (disabler) return { problems: [`\`disableAllHooks\` in ${disabler} turns every hook off.`] };
  const program = findProgram(agent.name, machine);
  if (!program) return cannotAsk(agent.title, notOnPath(agent.name));

  // This runs a project's other start hooks unasked, so it enters one only to see ours there.
  const isInProject = installations.every(({ level, isSound }) => level === "project" || !isSound);
  const version = await versionOfHook([program, "--init-only"], machine, isInProject);
  if (version instanceof Failure) return cannotAsk(agent.title, version);
  if (version !== undefined) return { version, problems: [] };
  return {
    problems: [
      "Claude Code started, and the hook did not answer. Start `claude` to see why: " +
      "it may reject the settings, or a managed policy may allow no such hooks.",
    ],
  };
}

function isActive({ enabled, trustStatus }: ListedHook): boolean {
  return enabled && (trustStatus === "trusted" || trustStatus === "managed");
}

function problemsInCodex({ level, file }: Installation, ours: readonly ListedHook[]): string[] {
  const listed = ours.filter(({ sourcePath }) =>
    localDisk.realPath(sourcePath) === localDisk.realPath(file)
  );
  if (listed.length === 0) {
    const trust = level === "project" ? "you have trusted the project in Codex, and that " : "";
    return [`Codex does not load ${file}. See that ${trust}its \`hooks\` feature is on.`];
  }
  if (listed.some(({ enabled }) => !enabled)) {
    return [`Hooks of ${file} are switched off in Codex; switch them on under /hooks.`];
  }
  if (listed.every(isActive)) return [];
  return [`Codex skips the hooks in ${file}, as they are not approved; ${CODEX_APPROVAL}.`];
}

async function probeCodex(
  agent: Agent,
  installations: readonly Installation[],
  machine: Machine,
): Promise<Probe> {
  const program = findProgram(agent.name, machine);
  const list = program ? await hooksOfCodex(program, machine) : notOnPath(agent.name);
  if (list instanceof Failure) return cannotAsk(agent.title, list);

  const ours = list.hooks.filter((hook): boolean => isOurs(hook));
  const problems = installations.flatMap((each) => problemsInCodex(each, ours));
  if (problems.length > 0) {
    const remarks = [...list.errors.map(({ message }) => message), ...list.warnings];
    problems.push(...remarks.map((remark) => `Codex says: ${remark}`));
  }
  const activeFor = (event: string): ListedHook | undefined =>
    ours.find((hook) => isActive(hook) && hook.eventName.toLowerCase() === event.toLowerCase());
  if (!Object.keys(agent.events).every(activeFor)) return { problems };

  // Codex runs no hook without a model, so the command that the user approved is tried here.
  const command = ["/bin/sh", "-c", activeFor("SessionStart")!.command!];
  const version = await versionOfHook(command, machine, false);
  if (typeof version === "string") return { version, problems };
  return { problems: [...problems, `The hook does not start: ${version?.cause ?? "no answer"}.`] };
}

const PROBES = { claude: probeClaude, codex: probeCodex };

function levelsOf(agent: Agent, machine: Machine): Level[] {
  return hasProjectLevel(agent, machine) ? ["user", "project"] : ["user"];
}

function installationsOf(agent: Agent, machine: Machine): Installation[] {
  return levelsOf(agent, machine).flatMap((level) => inspect(agent, level, machine) ?? []);
}

export function levelsWithHooks(agent: Agent, machine: Machine): Level[] {
  return installationsOf(agent, machine).map(({ level }) => level);
}

export async function diagnose(agent: Agent, machine: Machine): Promise<Diagnosis> {
  const files = levelsOf(agent, machine).map((level) => settingsFile(agent, level, machine));
  const installations = installationsOf(agent, machine);
  const inFiles = [
    ...files.flatMap((file) => faultsOf(file, readSettings)),
    ...installations.flatMap(({ problems }) => problems),
  ];
  if (!installations.some(({ isSound }) => isSound)) {
    return { installed: installations.length > 0, live: false, problems: inFiles };
  }
  const { version, problems } = await PROBES[agent.name](agent, installations, machine);
  const live = version !== undefined;
  return { installed: true, live, version, problems: [...inFiles, ...problems] };
}

function settingsOfPi({ cwd, agentDir }: Machine): string[] {
  return [join(agentDir, "settings.json"), join(cwd, ".pi", "settings.json")];
}

/** The settings file of Pi's that lists pi-collie. */
function listingInPi(machine: Machine): string | undefined {
  return settingsOfPi(machine).find((file) => {
    const { packages, extensions } = parsedObject(localDisk.read!(file)) ?? {};
    return stringsIn([packages, extensions]).some((source) => /pi-collie(?![\w-])/.test(source));
  });
}

export async function diagnosePi(machine: Machine): Promise<Diagnosis> {
  const program = findProgram("pi", machine);
  const version = program ? await versionInPi(program, machine) : notOnPath("pi");
  if (typeof version === "string") return { installed: true, live: true, version, problems: [] };

  const listing = listingInPi(machine);
  if (!listing) {
    const problems = settingsOfPi(machine).flatMap((file) => faultsOf(file, readJsonSettings));
    return { installed: false, live: false, problems };
  }
  if (version) return { installed: true, live: false, ...cannotAsk("Pi", version) };
  const problem =
    `${listing} lists pi-collie, and Pi does not load it here. Start \`pi\` to see why.`;
  return { installed: true, live: false, problems: [problem] };
}
