/** The findings that cost too much to look for each time Pi starts. All are warnings. */
import { isTestable } from "../../lifecycle/examples.ts";
import type { Config, Rule } from "../../lifecycle/rule.ts";
import { patternsOf } from "../../matcher/conditions.ts";
import type { Pattern } from "../../matcher/regex/pattern.ts";
import { type JsonPath, type Problem, type SpannedDiagnostic, under, warning } from "../diagnostics.ts";
import type { Entry, Layer } from "../layer.ts";
import type { JsonObject } from "../raw.ts";
import { claimOf, joinOf, type Profile } from "./claims.ts";
import { hasBoundaryBesideHan, strayAnchor, whyNeverHolds } from "./contradictions.ts";
import { overtaken } from "./overtaken.ts";
import { SpeedTrial } from "./speed_trial.ts";

/** Where the file has the condition. A translator may have put one of its own in front. */
function pathToCondition({ written, rule }: Entry, index: number): JsonPath {
  const { conditions } = written as JsonObject;
  if (!Array.isArray(conditions) || conditions.length === 0) return [];
  return ["conditions", index - (rule!.conditions.length - conditions.length)];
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

function* auditRule(entry: Entry, profile: Profile, trial: SpeedTrial): Generator<Problem> {
  const { rule, claims } = profile;
  for (const [index, condition] of rule.conditions.entries()) {
    const path = pathToCondition(entry, index);
    const why = joinOf(profile) === "every" && whyNeverHolds(condition, claims[index], profile);
    if (why) yield warning(path, `this can never fire: ${why}; change or remove it`);
    const at = [...path, "query" in condition && condition.query ? "operand" : "pattern"];
    for (const pattern of patternsOf(condition)) {
      for (const message of auditPattern(pattern, rule, trial)) yield warning(at, message);
    }
    const rescans = rule.hook === "message_update" && condition.kind === "reply" && condition.pattern.plan.rescans;
    if (rescans) {
      const remedy = "rephrase it without that, or use the hook `message_end`";
      yield warning(at, `because of ${rescans}, the whole reply is searched again as it grows; ${remedy}`);
    }
  }
  if (rule.examples.match.length + rule.examples.noMatch.length > 0 && !isTestable(rule)) {
    const remedy = "remove them, and try the rule with `pi-collie replay`";
    yield {
      ...warning(["examples"], `these examples never run, as the rule tests no text or call; ${remedy}`),
      atKey: true,
    };
  }
}

/** @param config What the layers merge to. */
export function audit(layers: readonly Layer[], config: Config): SpannedDiagnostic[] {
  const profiles = config.rules.map((rule) => ({ rule, claims: rule.conditions.map(claimOf) }));
  // Merging may rename a rule, and leaves its conditions as they are.
  const indexes = new Map(config.rules.map(({ conditions }, index) => [conditions, index]));
  const lastHolders = new Map(
    layers.flatMap((layer) => layer.entries.flatMap(({ rule }) => rule ? [[rule.name, layer] as const] : [])),
  );
  const trial = new SpeedTrial();

  const problemsOf = (entry: Entry, layer: Layer): Problem[] => {
    if (!entry.rule || entry.raw!.enabled === false) return [];
    const index = indexes.get(entry.rule.conditions);
    if (index !== undefined) return [...overtaken(index, profiles), ...auditRule(entry, profiles[index], trial)];
    // The validator reports namesakes within one file.
    const holder = lastHolders.get(entry.rule.name)!;
    const message = `a rule of the same name in ${holder.file} replaces this one; rename one if both should run`;
    return holder === layer ? [] : [warning(["name"], message)];
  };
  const atName = (problem: Problem, { written }: Entry): Problem =>
    problem.path[0] === "name" && !("name" in (written as JsonObject)) ? { ...problem, path: ["comment"] } : problem;
  return layers.flatMap((layer) =>
    layer.place(
      layer.entries.flatMap((entry) => under(entry.path, problemsOf(entry, layer).map((each) => atName(each, entry)))),
    )
  );
}
