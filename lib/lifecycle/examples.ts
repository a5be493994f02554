/** Runs a rule's examples through the engine, with the rule alone in it. */
import { Call, type Input } from "../matcher/call.ts";
import type { Condition } from "../matcher/conditions.ts";
import { BUILT_IN_TOOLS, globInputOf, isAmong, isShellTool } from "../matcher/tools.ts";
import { Engine } from "./engine.ts";
import type { Event, Facts } from "./events.ts";
import { HOOKS } from "./hooks.ts";
import { type Config, type Example, inIsolation, type Rule } from "./rule.ts";

export interface ExampleResult {
  readonly rule: string;
  readonly expected: "match" | "noMatch";
  /** The example's place in its list. */
  readonly index: number;
  readonly example: Example;
  /** What went wrong. Absent when the example passed. */
  readonly failure?: string;
}

/** A stream rule must give one verdict however the reply is cut. */
const CHUNK_SIZES = [Infinity, 1, 2, 3, 4, 5, 7, 11, 16, 33, 64];

function replyEvents(
  { hook, stopReason: [stopReason] }: Rule,
  main: Condition,
  example: string,
  size: number,
): Event[] {
  const field = main.kind === "reply" ? main.field : "text";
  const events: Event[] = [{ type: "message_start" }];
  for (let at = 0; at < example.length; at += size) {
    events.push({ type: "message_update", delta: example.slice(at, at + size), field });
  }
  events.push({
    type: "message_end",
    text: "",
    [field]: example,
    stopReason: hook === "message_update" ? "stop" : stopReason,
  });
  return [...events, { type: "agent_end" }];
}

/** The first of these tools that the rule covers, or else one that it names. */
function toolAmong({ tools }: Rule, preferred: readonly string[]): string {
  return preferred.find((tool) => isAmong(tools, tool)) ?? tools[0].replaceAll("*", "x");
}

function toolsTaking(input: Input): string[] {
  if ("command" in input) return ["bash", "powershell"];
  if ("content" in input) return ["write"];
  if ("edits" in input || "newText" in input) return ["edit"];
  return "pattern" in input ? ["grep", "find"] : "path" in input ? ["read", "write", "edit", "ls"] : [];
}

function callFor(rule: Rule, main: Condition, example: Example): { tool: string; input: Input; result?: string } {
  const fileTools = main.kind === "writes" ? ["write", "edit"] : main.kind === "reads" ? ["read", "grep"] : [];
  if (typeof example !== "string") {
    const tool = toolAmong(rule, [...Object.keys(example).join() === "path" ? fileTools : [], ...toolsTaking(example)]);
    return { tool, input: example, result: typeof example.result === "string" ? example.result : "" };
  }
  const field = main.kind === "pattern" ? main.field : main.kind === "runs" ? "command" : "path";
  if (field === "result") return { tool: toolAmong(rule, BUILT_IN_TOOLS), input: {}, result: example };
  if (field === "text") {
    const tool = toolAmong(rule, ["write", "edit", "grep"]);
    const inputs: Record<string, Input> = { edit: { edits: [{ newText: example }] }, grep: { pattern: example } };
    return { tool, input: inputs[tool] ?? { [isShellTool(tool) ? "command" : "content"]: example }, result: "" };
  }
  if (field === "glob") {
    const tool = toolAmong(rule, ["grep", "find"]);
    return { tool, input: { [globInputOf(tool)]: example }, result: "" };
  }
  if (field.startsWith("input.")) {
    const input = field.split(".").slice(1).reduceRight<unknown>((value, key) => ({ [key]: value }), example) as Input;
    return { tool: toolAmong(rule, []), input, result: "" };
  }
  const tool = toolAmong(rule, field === "path" ? [...fileTools, ...toolsTaking({ path: example })] : BUILT_IN_TOOLS);
  return { tool, input: { [field === "command" || isShellTool(tool) ? "command" : "path"]: example }, result: "" };
}

/** Ways to play one example. It must give the expected verdict in each. */
function playsOf(rule: Rule, example: Example, expected: ExampleResult["expected"]): Event[][] {
  const main = rule.conditions.find(({ kind }) => kind !== "builtin") ?? rule.conditions[0];
  if (HOOKS[rule.hook].subject !== "call") {
    const sizes = rule.hook === "message_update" ? CHUNK_SIZES : [Infinity];
    return sizes.map((size) => replyEvents(rule, main, String(example), size));
  }
  const calls = [callFor(rule, main, example)];
  // For a file rule, a string with a space in it may be a shell line as well as a path.
  if (
    typeof example === "string" && /\s/.test(example) && /^(?:writes|reads)$/.test(main.kind) &&
    isAmong(rule.tools, "bash")
  ) {
    calls.push({ tool: "bash", input: { command: example }, result: "" });
  }
  const events = calls.map((call) => ({ type: rule.hook, ...call }) as Event);
  return expected === "match" ? [events] : events.map((event) => [event]);
}

/** Whether anything is left to test once git, counters and the session's history are taken as given. */
export function isTestable(rule: Rule): boolean {
  return HOOKS[rule.hook].subject !== "nothing" && inIsolation(rule).conditions.length > 0;
}

export function runExamples(original: Rule, config: Config, facts: Facts): ExampleResult[] {
  if (!isTestable(original)) return [];
  const rule = inIsolation(original);
  const alone = { ...config, enabled: true, reanswers: true, maxRetries: 1, rules: [rule] };
  const failureOf = (events: readonly Event[], expected: ExampleResult["expected"]): string | undefined => {
    const engine = new Engine(alone, (...parts) => new Call(...parts));
    const verdicts = events.map((event) => engine.handle(event, facts));
    const [warning] = verdicts.flatMap(({ warnings }) => warnings);
    const [firing] = verdicts.flatMap(({ firings }) => firings);
    if (warning) return warning;
    if (expected === "noMatch") return firing && `it fired${firing.match && ` on ${JSON.stringify(firing.match)}`}`;
    const [outcome] = verdicts.flatMap(({ outcomes }) => outcomes);
    return firing ? undefined : `it did not fire${outcome ? ` (${outcome.why})` : ""}`;
  };
  return (["match", "noMatch"] as const).flatMap((expected) =>
    rule.examples[expected].map((example, index) => {
      let failure: string | undefined;
      for (const events of playsOf(rule, example, expected)) failure ??= failureOf(events, expected);
      return { rule: rule.name, expected, index, example, failure };
    })
  );
}
