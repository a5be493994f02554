/** Finds conditions and patterns that can never hold. */
import type { Condition } from "../../matcher/conditions.ts";
import type { Pattern } from "../../matcher/regex/pattern.ts";
import { minLength, type RegexNode } from "../../matcher/regex/syntax.ts";
import { type Claim, isWithin, type Profile } from "./claims.ts";

export function whyNeverHolds(condition: Condition, own: Claim, { claims }: Profile): string | undefined {
  if (own.negate && own.text === "always") return "`always` is negated";
  const excluded = own.negate && claims.find((other) => !other.negate && isWithin(other, own));
  if (excluded) return "one condition rules out what another asks for";
  if (condition.kind !== "runs" || own.negate) return;
  const both = condition.query.without.find((word) => word.startsWith("-") && condition.query.words.includes(word));
  return both && `\`without\` rules out \`${both}\`, which \`runs\` asks for`;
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
