/** Lays rule files over the defaults. Later layers win. */
import type { Config, Rule } from "../lifecycle/rule.ts";
import { LIMITS } from "../matcher/limits.ts";
import { aboutFile, isError, MOST_PROBLEMS, type Problem, type SpannedDiagnostic, warning } from "./diagnostics.ts";
import type { Layer } from "./layer.ts";
import { closest, quoted } from "./phrases.ts";
import { allPresetRules, DEFAULT_PRESETS, isStylePreset, PRESET_NAMES, presetRules } from "./presets.ts";
import type { Settings } from "./raw.ts";

export interface MergeOptions {
  /** Replaces the list that the layers arrive at. */
  readonly presets?: readonly string[];
  /** Rule files outside the usual places, for `safety` to protect. */
  readonly namedFiles?: readonly string[];
}

export interface Merged {
  readonly config: Config;
  readonly presets: readonly string[];
  readonly diagnostics: readonly SpannedDiagnostic[];
  /** A pi-whoasked file whose fault keeps re-answering off. */
  readonly reanswerFault?: string;
  /** Files that are left out, because with them there would be too many rules. */
  readonly crowdedOut: readonly string[];
}

const DEFAULTS = { enabled: true, maxRetries: 2, maxSteers: 3, ruleEdits: "confirm" } as const;

/** Nothing in a pi-whoasked file may touch a guard, so a rule of its that has a guard's name gets another. */
function whoaskedName(name: string, others: ReadonlyMap<string, Rule | undefined>): string {
  const other = others.get(name) ?? allPresetRules().find((rule) => rule.name === name);
  return other && other.action !== "retry" ? whoaskedName(`whoasked/${name}`, others) : name;
}

function* unknownDisables({ settings }: Layer, names: ReadonlySet<string>): Generator<Problem> {
  let reported = 0;
  for (const [index, name] of (settings.disable ?? []).entries()) {
    if (names.has(name)) continue;
    if (reported++ === MOST_PROBLEMS) return;
    const meant = [...names].find((known) => known.endsWith(`/${name}`)) ?? closest(name, [...names]);
    const remedy = meant ? `did you mean ${quoted(meant)}?` : "use a name that `/collie rules` shows";
    yield warning(["disable", index], `no rule is called ${quoted(name)}; ${remedy}`);
  }
}

export function merge(layers: readonly Layer[], options: MergeOptions = {}): Merged {
  let settings: Settings = { presets: DEFAULT_PRESETS };
  let reanswers = true;
  let reanswerFault: string | undefined;
  const diagnostics = layers.flatMap((layer) => layer.diagnostics);
  const crowdedOut: string[] = [];
  const disabled = new Set<string>();
  const wrappers = new Set<string>();
  /** Undefined for a rule that is switched off, which still replaces its namesakes. */
  const named = new Map<string, Rule | undefined>();
  const fromWhoasked = new Set<string>();

  for (const layer of layers) {
    if (layer.format === "whoasked" && layer.diagnostics.some(isError)) {
      reanswerFault = layer.file;
      continue;
    }
    const total = new Set([...named.keys(), ...layer.entries.map(({ name }) => name)]).size;
    if (total > LIMITS.rules) {
      const message = `with this file there are more than ${
        LIMITS.rules.toLocaleString("en")
      } rules, which is the limit; remove some`;
      diagnostics.push(aboutFile("error", layer.file, message));
      crowdedOut.push(layer.file);
      continue;
    }
    settings = { ...settings, ...layer.settings };
    reanswers = layer.reanswers ?? reanswers;
    for (const name of layer.settings.disable ?? []) disabled.add(name);
    for (const name of layer.settings.wrappers ?? []) wrappers.add(name);
    if (layer.replacesStyle) {
      settings = { ...settings, presets: settings.presets!.filter((name) => !isStylePreset(name)) };
      for (const name of fromWhoasked) named.delete(name);
      fromWhoasked.clear();
    }
    for (const { rule, raw } of layer.entries) {
      if (!rule) continue;
      const name = layer.format === "whoasked" ? whoaskedName(rule.name, named) : rule.name;
      named.set(name, raw!.enabled === false ? undefined : name === rule.name ? rule : { ...rule, name });
      if (layer.format === "whoasked") fromWhoasked.add(name);
      else fromWhoasked.delete(name);
    }
  }

  const presets = [...new Set(options.presets ?? settings.presets)].filter((name) => !disabled.has(name));
  const shipped = presets.flatMap((name) => presetRules(name, options.namedFiles)).filter(({ name }) =>
    !named.has(name)
  );
  const rules = [...named.values(), ...shipped].filter((rule): rule is Rule =>
    rule !== undefined && !disabled.has(rule.name)
  );
  const listed = [...allPresetRules(), ...layers.flatMap(({ entries }) => entries)].flatMap(({ name }) => name ?? []);
  const names = new Set([...PRESET_NAMES, ...listed, ...named.keys()]);
  const { enabled, maxRetries, maxSteers, ruleEdits } = { ...DEFAULTS, ...settings };
  return {
    config: {
      enabled,
      reanswers: reanswers && !reanswerFault,
      maxRetries,
      maxSteers,
      ruleEdits,
      wrappers: [...wrappers],
      rules,
    },
    presets,
    diagnostics: [...diagnostics, ...layers.flatMap((layer) => layer.place([...unknownDisables(layer, names)]))],
    reanswerFault,
    crowdedOut,
  };
}
