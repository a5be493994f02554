/** Finds conditions and patterns that can never hold. */
import { type Problem, warning } from "../../base/problems.ts";
import { listed } from "../../language/key.ts";
import type { Pattern } from "../../matcher/regex/pattern.ts";
import { minLength, type RegexNode } from "../../matcher/regex/syntax.ts";
import { type Claim, conjunctsOf, implies, type Profile } from "./claims.ts";
import { hasKey, needs, type Part, wantedIn } from "./parts.ts";
import { rootOf } from "./rule.ts";

const neverFires = (path: Problem["path"], why: string): Problem =>
  warning(path, `this can never fire: ${why}; change or remove it`);

function whyNeverHolds({ raw }: Part): [field: string[], why: string] | undefined {
  const commands = listed(raw.runs as string).map((name) => name.trim().split(/\s+/));
  const isAsked = (word: string): boolean => word.startsWith("-") && commands.every((words) => words.includes(word));
  const both = listed(raw.without as string).find(isAsked);
  if (both) return [[], `\`without\` rules out \`${both}\`, which \`runs\` asks for`];
  const excepted = listed(raw.except).flatMap((entry) => typeof entry === "string" ? `${entry.trim()} ` : []);
  const isExcepted = (words: string[]): boolean => excepted.some((start) => `${words.join(" ")} `.startsWith(start));
  if (commands.every(isExcepted)) return [["except"], "`except` takes out all that `runs` asks for"];
}

export function* contradictions({ rule, claim }: Profile): Generator<Problem> {
  const conjuncts = conjunctsOf(claim);
  const wanted: Claim = { op: "all", of: conjuncts.filter(({ op }) => op !== "not") };
  for (const each of conjuncts) {
    if (each.op !== "not" || !implies(wanted, each.of)) continue;
    const why = each.part.raw.builtin === "always"
      ? "`always` is negated"
      : "one condition rules out what another asks for";
    yield neverFires(each.part.path, why);
  }
  const root = rootOf(rule.raw);
  for (const part of wantedIn(root)) {
    const fault = hasKey(part, "runs") && whyNeverHolds(part);
    if (fault && needs(root, (each) => each === part)) yield neverFires([...part.path, ...fault[0]], fault[1]);
  }
}

/** An anchor with text on its far side, as in `costs $5`. */
export function strayAnchor({ tree, flags }: Pattern): string | undefined {
  if (flags.includes("m")) return;
  const needsText = (nodes: readonly RegexNode[]): boolean => nodes.some((node) => minLength(node) > 0);
  for (const { elements } of tree.alternatives) {
    const kinds = elements.map((node) => node.type === "Assertion" ? node.kind : "");
    if (kinds.includes("start") && needsText(elements.slice(0, kinds.lastIndexOf("start")))) return "^";
    if (kinds.includes("end") && needsText(elements.slice(kinds.indexOf("end")))) return "$";
  }
}

/** `\b` knows only ASCII words, so beside Chinese it asks for a Latin letter or a digit on its other side. */
export function hasBoundaryBesideHan({ tree }: Pattern): boolean {
  const isHan = (node?: RegexNode): boolean => node?.type === "Character" && /\p{sc=Han}/u.test(node.raw);
  return tree.alternatives.some(({ elements }) =>
    (elements[0]?.raw === "\\b" && isHan(elements[1])) || (elements.at(-1)?.raw === "\\b" && isHan(elements.at(-2)))
  );
}
