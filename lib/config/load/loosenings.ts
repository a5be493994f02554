/**
 * Finds where a project's file takes away protection that comes from outside the project. The user
 * may never have read that file, so they are told.
 */
import { listOf, presetSource, quoted } from "../../base/phrases.ts";
import { type Problem, warning } from "../../base/problems.ts";
import type { ListName } from "../../language/lists.ts";
import { allPresetRules, PRESET_LISTS } from "../presets.ts";
import { compareGuards } from "./compare_guards.ts";
import type { Layer } from "./layer.ts";
import { type Resolution, resolveLayers } from "./resolve.ts";

export interface Loosenings {
  /** For a preset that an earlier file asked for, and that this file's list leaves out. */
  readonly problems: readonly Problem[];
  /** A sentence on all else. */
  readonly notice?: string;
}

/** The rules as they stand before a file's turn, after it, and after the last file. */
interface Stages {
  readonly before: Resolution;
  readonly after: Resolution;
  readonly final: Resolution;
}

/** A word in one of these can only make a guard stricter. */
const HARMLESS_LISTS: readonly string[] = [
  "secretNames",
  "keyNames",
  "stageWords",
  "consentRefusals",
];

/** Most files only add rules, and then nothing needs to be resolved again. */
function leavesGuardsAlone(layer: Layer, final: Resolution): boolean {
  const { enabled, presets, disable, overrides } = layer.settings;
  if (enabled === false || presets || disable || overrides) return false;
  const outside = final.used.filter(({ project }) => project !== layer.project);
  const rules = [...allPresetRules(), ...outside.flatMap(({ entries }) => entries)];
  const names = new Set(rules.map(({ name }) => name));
  return !layer.entries.some(({ name }) => names.has(name));
}

function deedOn(verb: string, guards: readonly string[]): string[] {
  if (guards.length === 0) return [];
  const isOne = guards.length === 1 && !guards[0].endsWith("/*");
  return [`${verb} the ${isOne ? "guard" : "guards"} ${listOf(guards, "and")}`];
}

/** A long list is cut short, so `safety/*` stands for the guards of a preset that is disabled. */
function withWholePresetsJoined(guards: readonly string[], { before, after }: Stages): string[] {
  const presets = new Map(before.rules.map(({ name, preset }) => [name, preset]));
  const shown = guards.map((name) => {
    const preset = presets.get(name);
    return preset !== undefined && after.disabled.has(preset) ? `${preset}/*` : name;
  });
  return [...new Set(shown)];
}

/** The preset of a guard that is off only because a list of presets does not name it. */
function unlistedPresetOf(name: string, { before, after, final }: Stages): string | undefined {
  const preset = before.rules.find((rule) => rule.name === name)?.preset;
  if (preset === undefined || after.presets.includes(preset)) return undefined;
  return final.disabled.has(preset) || final.disabled.has(name) ? undefined : preset;
}

function deedsOnGuards(layer: Layer, stages: Stages): { deeds: string[]; problems: Problem[] } {
  const { before, after, final } = stages;
  const ownFiles = final.used.filter(({ project }) => project === layer.project);
  const ownSources = new Set(ownFiles.map(({ file }) => file));
  for (const { preset, layer: extender } of before.rules) {
    if (preset && extender?.project === layer.project) ownSources.add(presetSource(preset));
  }
  const outside = before.outlines.filter(({ source }) => !ownSources.has(source));

  if (layer.settings.enabled === false && final.settings.enabled === false) {
    const losesGuards = compareGuards(outside, []).removed.length > 0;
    const isFirst = before.settings.enabled !== false;
    const deeds = losesGuards && isFirst ? ["switches every rule off, your guards too"] : [];
    return { deeds, problems: [] };
  }

  // A later file may bring a guard back.
  const inTheEnd = compareGuards(outside, final.outlines);
  const lasting = new Set([...inTheEnd.removed, ...inTheEnd.replaced, ...inTheEnd.loosened]);
  const lasts = (name: string): boolean => lasting.has(name);
  const changes = compareGuards(outside, after.outlines);
  const removed = changes.removed.filter(lasts);
  const switchedOff = removed.filter((name) => !unlistedPresetOf(name, stages));
  const deeds = [
    ...deedOn("switches off", withWholePresetsJoined(switchedOff, stages)),
    ...deedOn("replaces", changes.replaced.filter(lasts)),
    ...deedOn("loosens", changes.loosened.filter(lasts)),
  ];

  const unlisted = new Set(removed.flatMap((name) => unlistedPresetOf(name, stages) ?? []));
  if (unlisted.size === 0) return { deeds, problems: [] };
  const omission = `leaves out ${listOf([...unlisted], "and")}, so those guards are off`;
  const wasAskedFor = before.used.some(({ settings }) => settings.presets);
  if (!wasAskedFor) {
    return { deeds: [`has a list of presets that ${omission}`, ...deeds], problems: [] };
  }
  const remedy = "add what is missing, or put it under `disable` if that is meant";
  return { deeds, problems: [warning(["presets"], `this list ${omission}; ${remedy}`)] };
}

/** Settings that weaken a guard and leave its rule as it is. */
function* deedsOfSettings(layer: Layer, final: Resolution): Generator<string> {
  if (final.settings.enabled === false) return;
  const { copies, lists = {} } = layer.settings;
  const earlier = final.used.slice(0, final.used.indexOf(layer));
  const copiesBefore = earlier.findLast(({ settings }) => settings.copies !== undefined);
  const endsCopies = copies === false && copiesBefore?.settings.copies !== false;
  if (endsCopies && final.settings.copies === false) {
    yield "switches off the copies of your uncommitted work";
  }
  for (const [name, words] of Object.entries(lists)) {
    const known = PRESET_LISTS[name as ListName] ?? [];
    // A name that is also source counts in more places once it is added again.
    const widened = name === "buildOutput" ? PRESET_LISTS.alsoSource : [];
    const added = words.filter((word) => !known.includes(word) || widened.includes(word));
    if (added.length > 0 && !HARMLESS_LISTS.includes(name)) {
      yield `adds ${listOf(added, "and")} to the list ${quoted(name)}`;
    }
  }
}

function stagesAround(layer: Layer, final: Resolution, chosenPresets?: readonly string[]): Stages {
  const earlier = final.used.slice(0, final.used.indexOf(layer));
  const before = resolveLayers(earlier, chosenPresets);
  const isLast = layer === final.used.at(-1);
  const after = isLast ? final : resolveLayers([...earlier, layer], chosenPresets);
  return { before, after, final };
}

/**
 * @param final What all the layers arrive at.
 * @param chosenPresets Replaces their list of presets.
 */
export function looseningsBy(
  layer: Layer,
  final: Resolution,
  chosenPresets?: readonly string[],
): Loosenings {
  const { deeds, problems } = leavesGuardsAlone(layer, final)
    ? { deeds: [], problems: [] }
    : deedsOnGuards(layer, stagesAround(layer, final, chosenPresets));
  const all = [...deeds, ...deedsOfSettings(layer, final)];
  if (all.length === 0) return { problems };
  return { problems, notice: `${layer.file} ${all.join("; it ")}.` };
}
