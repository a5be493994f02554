/** Lays rule files over the defaults. Later layers win. */
import type { Config, Rule } from "../lifecycle/rule.ts";
import { LIMITS } from "../matcher/limits.ts";
import { aboutFile, isError, type SpannedDiagnostic, warning } from "./diagnostics.ts";
import type { Layer } from "./layer.ts";
import { DEFAULT_PRESETS, isStylePreset, PRESET_NAMES, presetRules, rawPresetRules } from "./presets.ts";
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
function whoaskedName(rule: Rule, others: ReadonlyMap<string, Rule | undefined>): string {
  const presetRule = PRESET_NAMES.flatMap(rawPresetRules).find(({ name }) => name === rule.name);
  const other = others.get(rule.name) ?? presetRule;
  return other && other.action !== "retry" ? `whoasked/${rule.name}` : rule.name;
}

function unknownDisables(layers: readonly Layer[]): SpannedDiagnostic[] {
  const names = new Set([
    ...PRESET_NAMES,
    ...PRESET_NAMES.flatMap(rawPresetRules).map(({ name }) => name),
    ...layers.flatMap(({ entries }) => entries.map(({ name }) => name)),
  ]);
  return layers.flatMap((layer) =>
    layer.place(
      (layer.settings.disable ?? []).flatMap((name, index) =>
        names.has(name) ? [] : [
          warning(
            ["disable", index],
            `no rule is called \`${name}\`; use a full name, as \`/collie rules\` shows it`,
          ),
        ]
      ),
    )
  );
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
      const name = layer.format === "whoasked" ? whoaskedName(rule, named) : rule.name;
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
    diagnostics: [...diagnostics, ...unknownDisables(layers)],
    reanswerFault,
    crowdedOut,
  };
}
