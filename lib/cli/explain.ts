import { isObject } from "../config/raw.ts";
import { Engine } from "../lifecycle/engine.ts";
import type { Firing, Outcome, Verdict } from "../lifecycle/events.ts";
import { isGuard } from "../lifecycle/hooks.ts";
import type { Rule } from "../lifecycle/rule.ts";
import { Call, type CallData } from "../matcher/call.ts";
import { localDisk } from "../matcher/disk.ts";
import { isShellTool } from "../matcher/tools.ts";
import { BadInput, type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { type Printer, styled } from "./output/printer.ts";
import { printTable } from "./output/table.ts";
import { oneLine } from "./output/text.ts";
import { loadConfigToApply } from "./rules.ts";

type Explained =
  & Pick<Rule, "name" | "action" | "source">
  & Pick<Outcome, "result" | "why">
  & Partial<Pick<Firing, "match" | "reason" | "heldBack">>;

const CONSEQUENCES: Readonly<Record<string, string>> = {
  block: "the call is stopped, and the model is told why",
  ask: "the call waits for your yes, and is stopped where Pi has no UI",
  rewrite: "the call runs in a changed form",
  steer: "the call runs, and the model has to respond",
  notify: "the call runs, with a notice",
  allow: "the call runs as written",
};

function callFrom({ operands, flags: { tool, input } }: Invocation): CallData {
  if (operands.length > 1) throw new BadInput("put the whole command in quotes, as in `pi-collie explain 'git push'`");
  if (input === undefined) {
    if (tool !== undefined && !isShellTool(tool)) {
      throw new BadInput(`\`--tool ${tool}\` needs the call's input, as in --input '{"path": "a.txt"}'`);
    }
    if (!operands[0]?.trim()) throw new BadInput("give a shell command, or --tool and --input");
    return { tool: tool ?? "bash", input: { command: operands[0] } };
  }
  if (operands.length > 0) throw new BadInput("give a shell command or --input, but not both");
  let value: unknown;
  try {
    value = JSON.parse(input);
  } catch {
    // Refused below, like any other value that is no object.
  }
  if (!isObject(value)) throw new BadInput(`\`--input\` must be a JSON object, as in '{"path": "a.txt"}'`);
  if (tool === undefined && !("command" in value)) throw new BadInput("say whose input this is, as in `--tool write`");
  return { tool: tool ?? "bash", input: value };
}

function explainRules(rules: readonly Rule[], { outcomes, firings }: Verdict): Explained[] {
  const outcomeOf = new Map(outcomes.map((outcome) => [outcome.rule, outcome]));
  return rules.map(({ name, action, source }) => {
    const { result, why } = outcomeOf.get(name)!;
    const { match, reason, heldBack } = firings.find(({ rule }) => rule === name) ?? {};
    return { name, action, source, result, why, match, reason, heldBack };
  });
}

function printSection(out: Printer, heading: string, rows: readonly (readonly string[])[]): void {
  if (rows.length === 0) return;
  out.line(styled("bold", heading));
  printTable(out, rows);
  out.line();
}

function printCall(call: Call, { out, io }: Invocation): void {
  const { commands = [], fault } = call.shell ?? {};
  const place = (directory: string): string => directory && `  (in ${oneLine(directory)})`;
  printSection(out, "Commands found:", commands.map(({ text, directory }) => [oneLine(text, 200) + place(directory)]));
  if (fault) out.line(styled("yellow", `The line cannot be parsed (${fault}), so it is judged by its words too.\n`));
  const withTarget = (path: string): string =>
    [...new Set([path, localDisk.realPath(path)])].map((each) => oneLine(shownPath(each, io), 200)).join(" -> ");
  const files = (["reads", "writes"] as const).flatMap((access) =>
    call.files(access).map(({ path, isRemoved }) => [isRemoved ? "removes" : access, withTarget(path)])
  );
  printSection(out, "Files:", files);
}

/** The verdict comes last, where a terminal leaves it in view. */
function printRules(rules: readonly Explained[], { out, io }: Invocation): void {
  const those = (wanted: Outcome["result"]): Explained[] => rules.filter(({ result }) => result === wanted);
  const row = ({ name, why }: Explained): string[] => [oneLine(name, 48), oneLine(why, 160)];
  printSection(out, "Did not fire:", those("quiet").map(row));
  printSection(out, "Undetermined, as only a live session can tell:", those("undetermined").map(row));
  for (const { name, action, source, why, match, reason, heldBack } of those("fired")) {
    out.line(styled("bold", `Fired: ${oneLine(name)}`), ` (${action}, from ${shownPath(source, io)})`);
    const details = Object.entries({ matched: match, why, reason, "held back": heldBack });
    printTable(out, details.flatMap(([label, text]) => text ? [[styled("dim", label), oneLine(text, 400)]] : []));
    out.line();
  }
}

export async function explain(invocation: Invocation): Promise<ExitCode> {
  const { flags, io, out, err } = invocation;
  const data = callFrom(invocation);
  const config = await loadConfigToApply(invocation);
  const place = { cwd: io.cwd, home: io.home, disk: localDisk };
  const engine = new Engine(config, (...parts) => new Call(...parts));
  const verdict = engine.handle({ type: "tool_call", ...data }, place);
  const { action, input = data.input } = verdict;
  const rules = explainRules(engine.rulesOn("tool_call"), verdict);
  const call = new Call(data, place, config.wrappers);
  for (const warning of verdict.warnings) err.line(styled("yellow", warning));

  if (flags.json) {
    out.json({ action, tool: data.tool, input, commands: call.shell?.commands.map(({ text }) => text) ?? [], rules });
  } else {
    printCall(call, invocation);
    printRules(rules, invocation);
    if (JSON.stringify(input) !== JSON.stringify(data.input)) {
      printSection(out, "Rewritten to:", [[call.shell ? String(input.command) : JSON.stringify(input)]]);
    }
    const color = isGuard(action) ? "red" : action === "allow" ? "green" : "yellow";
    out.line(styled(color, action), `: ${CONSEQUENCES[action]}.`);
  }
  return isGuard(action) ? 1 : 0;
}
