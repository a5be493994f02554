/** How things are as a session opens. The engine may load later, and then starts from this. */
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { LoadOptions } from "../config/load/loader.ts";
import { projectFolders, rulePlaces } from "../config/load/places.ts";
import { type FileContent, readRuleFile } from "../config/load/read.ts";
import type { Host } from "./host.ts";
import { trustAtStart } from "./trust.ts";

export interface Opening {
  readonly ctx: ExtensionContext;
  readonly branch: readonly SessionEntry[];
  readonly neighbours: Neighbours;
  readonly options: LoadOptions;
  /** A rule file that comes or goes before the engine has loaded then counts as changed during the session. */
  readonly ruleFiles: Map<string, FileContent>;
}

/** The older extensions that are loaded beside this one. Each keeps its own job, so that nothing is done twice. */
export interface Neighbours {
  readonly whoasked: boolean;
  readonly shepherd: boolean;
}

function findNeighbours(pi: ExtensionAPI): Neighbours {
  return {
    whoasked: pi.getCommands().some(({ name, source }) => source === "extension" && name === "whoasked"),
    shepherd: pi.getAllTools().some(({ name }) => name === "shepherd_rules"),
  };
}

export function describeNeighbours({ whoasked, shepherd }: Neighbours): string[] {
  const remedy = "Remove it with `pi remove`, and pi-collie takes over with the same files.";
  return [
    ...whoasked ? [`pi-whoasked is loaded too, so re-answering is left to it. ${remedy}`] : [],
    ...shepherd ? [`pi-shepherd is loaded too, so its rule files are left to it. ${remedy}`] : [],
  ];
}

/** Call this before registering our own `/whoasked` and `shepherd_rules`. */
export function openingOf(pi: ExtensionAPI, host: Host, ctx: ExtensionContext): Opening {
  const neighbours = findNeighbours(pi);
  const [file, whoaskedFile] = ["collie-config", "whoasked-config"].map((flag) =>
    pi.getFlag(flag) as string | undefined
  );
  const options: LoadOptions = {
    cwd: ctx.cwd,
    agentDir: host.getAgentDir(),
    ...trustAtStart(pi, ctx, host),
    files: file === undefined ? [] : [file],
    whoaskedFile,
    skipFormats: (["whoasked", "shepherd"] as const).filter((format) => neighbours[format]),
  };
  const places = rulePlaces(options, projectFolders(ctx.cwd), []);
  const ruleFiles = new Map(places.map(({ file }) => [file, readRuleFile(file)]));
  return { ctx, neighbours, options, ruleFiles, branch: ctx.sessionManager.getBranch() };
}
