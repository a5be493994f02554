import { aboutFile } from "./diagnostics.ts";
import type { Layer } from "./layer.ts";
import { allPresetRules } from "./presets.ts";

/**
 * Pi asks for trust only if `.pi/extensions` exists when it starts, so a file that appears there later has had
 * nobody's yes. It may add rules, but cannot rewrite calls, replace other rules or change settings.
 */
export function restrict(layer: Layer, trusted: readonly Layer[]): Layer {
  const taken = new Set(
    [...trusted.flatMap(({ entries }) => entries), ...allPresetRules()].map(({ name }) => name),
  );
  const entries = layer.entries.map((entry) =>
    entry.rule?.action === "rewrite" || taken.has(entry.name) ? { ...entry, rule: undefined } : entry
  );
  const losesNothing = entries.every((entry, index) => entry === layer.entries[index]) &&
    Object.keys(layer.settings).length === 0;
  if (losesNothing) return layer;
  const message = "this file appeared after Pi started, so its settings, rewrites and overrides are ignored; " +
    "read it, then restart Pi and trust the project";
  return {
    ...layer,
    settings: {},
    entries,
    diagnostics: [...layer.diagnostics, aboutFile("warning", layer.file, message)],
  };
}
