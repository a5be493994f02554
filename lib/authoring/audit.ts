/** The findings that cost too much to look for each time Pi starts. All are warnings. */
import { type JsonPath, type Problem, under, warning } from "../base/problems.ts";
import { type Profile, profileOf } from "../config/check/claims.ts";
import { contradictions, hasBoundaryBesideHan, strayAnchor } from "../config/check/contradictions.ts";
import { overtaken } from "../config/check/overtaken.ts";
import { SpeedTrial } from "../config/check/speed_trial.ts";
import { firstProblems, type SpannedDiagnostic } from "../config/diagnostics.ts";
import type { Entry, Layer } from "../config/load/layer.ts";
import type { JsonObject } from "../language/raw.ts";
import type { Config, Rule } from "../language/rule.ts";
import { allTestsIn } from "../language/tree.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { isTestable } from "./examples/examples.ts";
import { isScenario } from "./examples/scenario.ts";
import { likelySlips } from "./likely_slips.ts";

/** Where the file has what the path leads to. A translator may have put conditions of its own in front. */
function asWritten(path: JsonPath, { written, raw }: Entry): JsonPath {
  const { conditions, name } = written as JsonObject;
  const [field, index, ...rest] = path;
  if (field === "name" && name === undefined) return ["comment"];
  if (field !== "conditions" || typeof index !== "number") return path;
  if (!Array.isArray(conditions) || conditions.length === 0) return rest;
  return [field, index - (raw!.conditions!.length - conditions.length), ...rest];
}

function* auditPattern(pattern: Pattern, rule: Rule, trial: SpeedTrial): Generator<string> {
  const anchor = strayAnchor(pattern);
  if (anchor) {
    yield `\`${anchor}\` can never match here, as it stands for the ${anchor === "^" ? "start" : "end"} of the text; ` +
      `write \`\\\\${anchor}\` for the sign itself, or add the flag m for lines`;
  }
  if (hasBoundaryBesideHan(pattern)) {
    yield "`\\b` sees no boundary between Chinese characters or punctuation; remove it";
  }
  const slowness = trial.faultOf(pattern, rule);
  if (slowness) yield slowness;
}

/** @param own The rule as its file has it, before any `overrides`. */
function* auditRule(own: Rule, profile: Profile, trial: SpeedTrial): Generator<Problem> {
  const { rule } = profile;
  yield* contradictions(profile);
  yield* likelySlips(own.raw);
  for (const { pattern, path, seeks } of allTestsIn(own.condition)) {
    if (!pattern) continue;
    const at = path.at(-1) === "builtin" ? path.with(-1, "pattern") : path;
    for (const message of auditPattern(pattern, rule, trial)) yield warning(at, message);
    const rescans = rule.hook === "message_update" && seeks && pattern.plan.rescans;
    if (rescans) {
      const remedy = "rephrase it without that, or use the hook `message_end`";
      yield warning(at, `because of ${rescans}, the whole reply is searched again as it grows; ${remedy}`);
    }
  }
  if (![...rule.examples.match, ...rule.examples.noMatch].every(isScenario) && !isTestable(rule)) {
    const remedy = "write them as scenarios with `steps`, or try the rule with `pi-collie replay`";
    yield {
      ...warning(["examples"], `these examples never run, as the rule tests no text or call; ${remedy}`),
      atKey: true,
    };
  }
}

/** @param config What the layers merge to. */
export function audit(layers: readonly Layer[], config: Config): SpannedDiagnostic[] {
  const profiles = config.rules.map(profileOf);
  // Merging may rename or change a rule, and keeps what it was compiled from.
  const indexes = new Map(config.rules.map(({ raw }, index) => [raw, index]));
  const lastHolders = new Map(
    layers.flatMap((layer) => layer.entries.flatMap(({ rule }) => rule ? [[rule.name, layer] as const] : [])),
  );
  const trial = new SpeedTrial();

  const problemsOf = ({ rule }: Entry, layer: Layer): Problem[] => {
    if (!rule || rule.raw.enabled === false) return [];
    const index = indexes.get(rule.raw);
    if (index !== undefined) {
      return [...overtaken(index, profiles), ...firstProblems(auditRule(rule, profiles[index], trial))];
    }
    // The validator reports namesakes within one file.
    const holder = lastHolders.get(rule.name)!;
    const message = `a rule of the same name in ${holder.file} replaces this one; rename one if both should run`;
    return holder.file === layer.file ? [] : [warning(["name"], message)];
  };
  return layers.flatMap((layer) =>
    layer.place(
      layer.entries.flatMap((entry) =>
        under(entry.path, problemsOf(entry, layer).map((each) => ({ ...each, path: asWritten(each.path, entry) })))
      ),
    )
  );
}
