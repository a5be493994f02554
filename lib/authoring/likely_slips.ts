/** Warnings about conditions that hold on most inputs as their author thinks, and not on all. */
import { type Problem, under, warning } from "../base/problems.ts";
import { branchesOf, hasKey, isOnItem, JOINERS, type Part, partsIn, wantedIn } from "../config/check/parts.ts";
import { rootOf } from "../config/check/rule.ts";
import { toolsOf } from "../language/compile.ts";
import { HOOKS } from "../language/hooks.ts";
import { listed } from "../language/key.ts";
import { subjectOf } from "../language/keys/pattern.ts";
import { splitTools } from "../language/keys/tool.ts";
import type { RawRule } from "../language/raw.ts";
import { parseRegex, type RegexNode } from "../matcher/regex/syntax.ts";
import { isAmong, isShellTool } from "../matcher/tools.ts";

const programsOf = ({ raw }: Part): string[] => listed(raw.runs as string).map((name) => name.trim().split(/\s/)[0]);
const speaksOf = ({ keys }: Part, subject: string): boolean => keys.some(({ about }) => about === subject);

/** What `negated` takes out of `wanted`, if it reads as an exception to it. */
function exceptedKind(negated: Part, wanted: Part): "command" | "file" | undefined {
  if (!wanted.keys.some(isOnItem)) return undefined;
  // A rule may well ask that one program runs and another does not, or that one file is read and another written.
  if (hasKey(negated, "runs") && hasKey(wanted, "runs")) {
    const programs = programsOf(wanted);
    const isSame = (program: string): boolean => programs.some((each) => isAmong([each], program));
    return programsOf(negated).some(isSame) ? "command" : undefined;
  }
  if (speaksOf(negated, "command")) return "command";
  return speaksOf(wanted, "file") && hasKey(negated, "reads") !== hasKey(wanted, "reads") ? undefined : "file";
}

/** The object, and the nested ones that must hold with it. */
function joinedWith(part: Part): Part[] {
  return [part, ...part.raw.negate ? [] : branchesOf(part).every.flatMap(joinedWith)];
}

function* meantAsExcept(root: Part): Generator<Problem> {
  const told = new Set<Part>();
  for (const part of wantedIn(root)) {
    const joined = joinedWith(part);
    const wanted = [...wantedIn(part), ...joined].filter(({ raw, keys }) => !raw.negate && keys.some(isOnItem));
    const negated = joined.flatMap((each) =>
      each.raw.negate ? [each] : each.children.filter(({ via, raw }) => via === "not" && !raw.negate)
    );
    for (const each of negated) {
      const isPlain = each.keys.length > 0 && each.keys.every(isOnItem) && !JOINERS.some((field) => each.raw[field]);
      const kind = isPlain && !told.has(each) &&
        wanted.slice(0, 20).map((one) => exceptedKind(each, one)).find(Boolean);
      if (!kind) continue;
      told.add(each);
      const word = each.raw.negate ? "negate" : "not";
      yield warning(
        word === "negate" ? [...each.path, word] : each.path,
        `\`${word}\` speaks of the whole call, so one such ${kind} on a shell line excuses all the others; ` +
          `to take out only that ${kind}, use \`except\``,
      );
    }
  }
}

/** The keys that pick the command or the file of which an object's other keys speak. */
const PICKERS: Readonly<Record<string, readonly string[]>> = { command: ["runs"], file: ["writes", "reads"] };

function* meantToInherit(root: Part): Generator<Problem> {
  for (const part of wantedIn(root)) {
    for (const [kind, pickers] of Object.entries(PICKERS)) {
      const pickerOf = (each: Part): string | undefined => pickers.find((name) => hasKey(each, name));
      const picker = pickerOf(part);
      const loose = picker &&
        part.children.find((each) => ["all", "any"].includes(each.via!) && speaksOf(each, kind) && !pickerOf(each));
      if (!loose) continue;
      yield warning(
        loose.path,
        `a nested object inherits nothing, so any other ${kind} on a shell line can meet this one; ` +
          `repeat \`${picker}\` in it`,
      );
    }
  }
}

/** The anchor that every match of one of the alternatives needs at its edge. */
function edgeAnchor(alternatives: readonly { elements: readonly RegexNode[] }[]): string | undefined {
  for (const { elements } of alternatives) {
    // `^(?!…)` speaks of the whole text on purpose.
    if (elements[0]?.raw === "^" && !elements[1]?.raw.startsWith("(?!")) return "^";
    if (elements.at(-1)?.raw === "$") return "$";
  }
}

function* lineAnchors(rule: RawRule, root: Part): Generator<Problem> {
  const isOnShell = toolsOf(rule).every(isShellTool);
  for (const part of partsIn(root)) {
    const { raw: { pattern, field, flags = "", tool }, setting, path } = part;
    if (!hasKey(part, "pattern") || subjectOf(setting).subject !== "call" || /[ms]/.test(flags)) continue;
    const isBare = field === undefined && (setting.action !== "redact" || setting.inHistory);
    const isOnCommand = isBare && (tool ? splitTools([tool]).every(isShellTool) : isOnShell && !setting.inHistory);
    // With `m`, a negated pattern would let one line excuse the others.
    if ((field !== "text" && field !== "command" && !isOnCommand) || setting.isNegated) continue;
    const anchor = /\\n|\[\\s\\S\]|\[\^\]/.test(pattern!)
      ? undefined
      : edgeAnchor(parseRegex(pattern!, flags).alternatives);
    if (!anchor) continue;
    const [edge, whole] = anchor === "^" ? ["start", "(?<![^])"] : ["end", "(?![^])"];
    yield warning(
      [...path, "pattern"],
      `\`${anchor}\` is the ${edge} of the whole ${field ?? "command"}, which may have several lines; ` +
        `add the flag m, as in \`"flags": "${flags}m"\`, or write \`${whole}\` if you mean that`,
    );
  }
}

/** @param raw A valid rule. */
export function* likelySlips(raw: RawRule): Generator<Problem> {
  const root = rootOf(raw);
  // Only a shell line has several commands or files.
  const isOnShell = toolsOf(raw).some((tool) => isShellTool(tool) || isAmong([tool], "bash"));
  if (isOnShell && HOOKS[root.setting.hook].subject === "call") {
    yield* meantAsExcept(root);
    yield* meantToInherit(root);
  }
  yield* lineAnchors(raw, root);
  for (const part of partsIn(root)) {
    yield* under(part.path, part.keys.flatMap((key) => [...key.slips?.(part.raw) ?? []]));
    const steps = part.setting.inHistory ? branchesOf(part).every : [];
    if (steps.filter((step) => speaksOf(step, "command")).length < 2) continue;
    yield warning(part.path, "this holds only when one call runs all of these commands; write a condition for each");
  }
}
