/** Runs a rule's examples through the engine, with the rule alone in it. */
import type { Need } from "../../language/condition.ts";
import type { Facts, Verdict } from "../../language/events.ts";
import { HOOKS } from "../../language/hooks.ts";
import type { Example } from "../../language/raw.ts";
import { type Config, inIsolation, type Rule } from "../../language/rule.ts";
import { testsIn } from "../../language/tree.ts";
import { awaited } from "../../lifecycle/driver.ts";
import { Engine } from "../../lifecycle/engine.ts";
import { Call } from "../../matcher/call.ts";
import { MemoryDisk } from "../../matcher/files/memory_disk.ts";
import { playsOf } from "./plain_examples.ts";
import { type Decide, isScenario, playScenario } from "./scenario.ts";

export interface ExampleResult {
  readonly rule: string;
  readonly expected: "match" | "noMatch";
  /** The example's place in its list. */
  readonly index: number;
  readonly example: Example;
  /** What went wrong. Absent when the example passed. */
  readonly failure?: string;
}

/** Whether a plain example has anything to test, once git, counters and the session's history are taken as given. */
export function isTestable(rule: Rule): boolean {
  return HOOKS[rule.hook].subject !== "nothing" && testsIn(inIsolation(rule).condition).length > 0;
}

function failureOf(verdicts: readonly Verdict[], isMatch: boolean, explains: boolean): string | undefined {
  const [warning] = verdicts.flatMap(({ warnings }) => warnings);
  const [firing] = verdicts.flatMap(({ firings }) => firings);
  const outcomes = verdicts.flatMap(({ outcomes }) => outcomes);
  if (warning) return warning;
  if (isMatch) return firing ? undefined : `it did not fire${outcomes[0] ? ` (${outcomes[0].why})` : ""}`;
  const why = explains ? ` (${outcomes.find(({ result }) => result === "fired")?.why})` : "";
  return firing && `it fired${firing.match && ` on ${JSON.stringify(firing.match)}`}${why}`;
}

/** @param answer For what no example can state, which is a file's syntax tree. */
export async function runExamples(
  original: Rule,
  config: Config,
  place: Facts,
  answer: (need: Need) => unknown = () => undefined,
): Promise<ExampleResult[]> {
  const start = (rule: Rule): [Engine, Decide] => {
    const alone = {
      ...config,
      enabled: true,
      reanswers: true,
      maxRetries: Infinity,
      maxSteers: Infinity,
      rules: [rule],
    };
    const engine = new Engine(alone, (...parts) => new Call(...parts));
    return [
      engine,
      (event, facts) =>
        awaited(engine.decide(event, facts), (need) => need.fromFacts ? need.fromFacts(facts) : answer(need)),
    ];
  };
  const needsFiles = testsIn(original.condition).some(({ traits }) => traits.needsContent);
  const run = async (example: Example, isMatch: boolean): Promise<string | undefined> => {
    if (isScenario(example)) {
      const [engine, decide] = start(original);
      return failureOf(await playScenario(example, original, engine, place, decide), isMatch, true);
    }
    const { rule, plays } = playsOf(original, example, isMatch);
    for (const events of plays) {
      const [, decide] = start(rule);
      const verdicts: Verdict[] = [];
      for (const event of events) {
        verdicts.push(await decide(event, needsFiles ? { ...place, disk: new MemoryDisk() } : place));
      }
      const failure = failureOf(verdicts, isMatch, false);
      if (failure) return failure;
    }
  };
  const results: ExampleResult[] = [];
  for (const expected of ["match", "noMatch"] as const) {
    for (const [index, example] of original.examples[expected].entries()) {
      if (!isScenario(example) && !isTestable(original)) continue;
      results.push({
        rule: original.name,
        expected,
        index,
        example,
        failure: await run(example, expected === "match"),
      });
    }
  }
  return results;
}
