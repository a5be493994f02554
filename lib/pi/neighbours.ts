import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** The older extensions that are loaded beside this one. Each keeps its own job, so that nothing is done twice. */
export interface Neighbours {
  readonly whoasked: boolean;
  readonly shepherd: boolean;
}

/** Call this before registering our own `/whoasked` and `shepherd_rules`. */
export function findNeighbours(pi: ExtensionAPI): Neighbours {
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
