/** A call before it runs: its rules are judged, and it enters the history. */
import { attempt, Failure } from "../../base/failure.ts";
import { remembered } from "../../base/values.ts";
import type { Context } from "../../language/condition.ts";
import { matchesOf, truthOf } from "../../language/evaluate.ts";
import type { Verdict } from "../../language/events.ts";
import { plays } from "../../language/key.ts";
import type { CheckResult } from "../../language/fact_requests.ts";
import type { Rule } from "../../language/rule.ts";
import { hasRole } from "../../language/tree.ts";
import type { Call } from "../../matcher/call.ts";
import type { Command } from "../../matcher/shell/command.ts";
import { asPiRuns, type Input, WRITING_TOOLS } from "../../matcher/tools.ts";
import { type CallCase, type CallContext, judgeCall, judgeUnstreamed } from "../call_rules.ts";
import type { Hearing } from "../changes/hearing.ts";
import type { Answers, Asking } from "../driver.ts";
import type { HistoryEntry } from "../history.ts";
import { factsOf, VerdictBuilder } from "../rule_state.ts";
import type { EngineCore } from "./core.ts";
import type { EventOf, GateRecord, HostFacts } from "./inputs.ts";

/** Their answers are small, and hold no text of a file. */
const STORED_FACTS = ['["branch"', '["git"'];

export interface GateCase {
  readonly event: EventOf<"tool_call">;
  readonly facts: HostFacts;
  readonly verdict: VerdictBuilder;
  readonly rules: readonly Rule[];
  /** The rules on a call's lines that were not decided while it streamed. */
  readonly unstreamed: readonly Rule[];
  readonly answers: Answers;
}

function callCaseOf(core: EngineCore, { event, facts, verdict, answers }: GateCase): CallCase {
  const { id, tool, directory } = event;
  const { pending } = core.past;
  const hearings = new Map<Context, Hearing>();

  function waiting(): Call[] {
    return pending.filter(({ status }) => status === "pending").map((each) => each.versions()[0]);
  }

  return {
    state: core.state,
    facts: factsOf(facts, { tool }),
    verdict,
    contextFor(input: Input): CallContext {
      const call = core.callOf({ tool, input, directory }, facts, { hasRun: false, waiting });
      return core.contextOf(call, answers) as CallContext;
    },
    hearingFor: (context) =>
      remembered(hearings, context, () => core.hearingOf(context, facts, verdict, id)),
  };
}

export function* judgeAtGate(core: EngineCore, gateCase: GateCase): Asking<void> {
  const { event, facts, verdict, rules, unstreamed, answers } = gateCase;
  const { id, tool, directory } = event;
  const callCase = callCaseOf(core, gateCase);
  // A copy, since the host applies a rewrite to the very object that it passed.
  const written = callCase.contextFor({ ...asPiRuns(tool, event.input) });
  const hasUnstreamed = unstreamed.length > 0 && WRITING_TOOLS.includes(tool);
  if (hasUnstreamed) yield* judgeUnstreamed(unstreamed, written, callCase);
  const applicable = core.state.applicable(rules, callCase.facts, verdict);
  const final = yield* judgeCall(applicable, written, callCase);
  const isRewritten = final !== written.call;
  verdict.input = isRewritten ? final.input : event.input;
  if (verdict.stop) core.isOver = true;

  const original = isRewritten ? written.call.input : undefined;
  const call = core.pastCallOf({ id, tool, input: final.input, original, directory }, facts);
  const entry = core.past.begin(call, verdict.action === "block");
  if (verdict.action === "block") return;
  entry.parsed = isRewritten ? [final, written.call] : [final];
  entry.answers = answers;
  entry.fired = verdict.firings.map(({ rule }) => rule);
  entry.wasAsked = verdict.action === "ask";
  if (core.rules.readsContent && facts.disk?.read) attempt(() => final.readFiles());
}

/** Judges the guards again, on the facts that are known. It cannot wait for others. */
export function recheck(
  core: EngineCore,
  { event, facts, unstreamed }: Pick<GateCase, "event" | "facts" | "unstreamed">,
): Verdict {
  const verdict = new VerdictBuilder();
  const entry = core.past.pendingCall(event.id);
  if (entry) core.past.withdraw(entry);
  const answers = new Map(entry?.answers);
  for (const [key, answer] of answers) {
    if ((answer as CheckResult)?.isAboutEvent) answers.delete(key);
  }
  const rules = core.rules.guards;
  const work = judgeAtGate(core, { event, facts, verdict, rules, unstreamed, answers });
  const tooLate = new Failure("another extension changed the call too late for that");
  let step = work.next();
  while (!step.done) step = work.next(tooLate);
  return verdict;
}

export function gateOf({ wasAsked, fired, answers = new Map() }: HistoryEntry): GateRecord {
  const stored = [...answers]
    .filter(([key]) => STORED_FACTS.some((start) => key.startsWith(start)))
    .filter(([, answer]) => answer !== undefined && !(answer instanceof Failure));
  return { wasAsked, fired, answers: stored };
}

/** The commands whose exit status a rule will ask for, and which the line's own would not tell. */
export function hiddenChecksIn(core: EngineCore, entry: HistoryEntry): Command[] {
  const call = entry.parsed?.[0];
  const line = call?.shell;
  if (!line) return [];
  const assume: Context["assume"] = ({ traits }) => plays(traits, "status") || undefined;
  const context = { ...core.contextOf(call), earlier: { entry }, collects: true, assume };
  const commands = core.rules.pastConditions
    .filter(({ condition }) => hasRole(condition, "status"))
    .flatMap(({ condition }) => matchesOf(truthOf(condition, context)))
    .flatMap(({ command }) => command ?? []);
  return [...new Set(commands)].filter((command) => !line.failsOnlyWith(command));
}
