/** Finds slow patterns, by trying each on texts built to provoke it. Only a backreference can make one slow. */
import type { AST } from "@eslint-community/regexpp";
import { attempt, TOO_SLOW } from "../../base/failure.ts";
import { isGuard } from "../../language/actions.ts";
import type { Rule } from "../../language/rule.ts";
import type { Pattern } from "../../matcher/regex/pattern.ts";
import { type Atom, childrenOf, descendants, isAtom, type RegexNode } from "../../matcher/regex/syntax.ts";

/** Long enough to stall on nested or stacked repeats, and too short to stall on the likes of `a\s+.*\s+b`. */
const ATTACK_LENGTH = { words: 500, spaces: 64 };
const MOST_REPEATS_TRIED = 24;
const TOTAL_MS = 4000;
const COMMON_CHARS = [..."a0A _-./,\n!\"'中é"];

/** The characters that the atom names itself, for when it matches no common one. */
function charsIn(node: AST.Node): string[] {
  if (node.type === "Character") return [String.fromCodePoint(node.value)];
  if (node.type === "CharacterClassRange") return charsIn(node.min);
  return node.type === "CharacterClass" ? node.elements.flatMap(charsIn) : [];
}

/** A character that the atom matches, or one that it does not. Empty when none is found. */
function sampleChar(atom: Atom, flags: string, isMatch: boolean): string {
  const own = charsIn(atom);
  if (atom.type === "Character") return isMatch ? own[0] : COMMON_CHARS.find((char) => char !== own[0])!;
  const regex = new RegExp(atom.raw, flags.replace(/[gy]/g, ""));
  return [...COMMON_CHARS, ...own].find((char) => regex.test(char) === isMatch) ?? "";
}

/** A short text that the node is likely to match. */
function sampleOf(node: RegexNode, flags: string): string {
  if (isAtom(node)) return sampleChar(node, flags, true);
  if (node.type === "Assertion" || node.type === "Backreference") return "";
  if (node.type === "Alternative") return node.elements.map((each) => sampleOf(each, flags)).join("");
  if (node.type !== "Quantifier") return sampleOf(node.alternatives[0], flags);
  return sampleOf(node.element, flags).repeat(Math.min(node.min, ATTACK_LENGTH.words)).slice(0, ATTACK_LENGTH.words);
}

/** A text that takes a search as far as the node. */
function leadTo(node: AST.Node, flags: string): string {
  const { parent } = node;
  if (!parent) return "";
  const before = parent.type === "Alternative" ? parent.elements.filter(({ start }) => start < node.start) : [];
  return leadTo(parent, flags) + before.map((each) => sampleOf(each, flags)).join("");
}

/** For each repeat: the way to it, much that it matches, and then something that makes the match fail. */
function* attacksOn({ tree, flags }: Pattern): Generator<{ text: string; unit: string }> {
  const repeats = descendants(tree).filter((node): node is AST.Quantifier =>
    node.type === "Quantifier" && node.max > 1
  );
  for (const repeat of repeats.slice(0, MOST_REPEATS_TRIED)) {
    const { element } = repeat;
    const lead = leadTo(repeat, flags);
    const choices = isAtom(element) ? [element] : childrenOf(element).slice(0, MOST_REPEATS_TRIED);
    for (const unit of new Set(choices.map((each) => sampleOf(each, flags)).filter(Boolean))) {
      const body = unit.repeat(Math.ceil(ATTACK_LENGTH[unit.trim() ? "words" : "spaces"] / unit.length));
      yield { text: `${lead}${body}\0\n!`, unit };
      if (isAtom(element)) yield { text: lead + body + sampleChar(element, flags, false), unit };
    }
  }
}

/** Tries patterns as Pi's side searches them, so a warning means that the rule can really be stopped. */
export class SpeedTrial {
  #msLeft = TOTAL_MS;
  #hasGivenUp = false;

  faultOf(pattern: Pattern, { action }: Rule): string | undefined {
    const hasBackreference = descendants(pattern.tree).some(({ type }) => type === "Backreference");
    if (this.#hasGivenUp || !hasBackreference) return;
    for (const { text, unit } of attacksOn(pattern)) {
      if (text.length <= pattern.quickLength) continue;
      if (this.#msLeft <= 0) {
        this.#hasGivenUp = true;
        return "time ran out, so this pattern and later ones were not tried for speed; mend any slow ones and check again";
      }
      const started = performance.now();
      const result = attempt(() => pattern.find(text));
      this.#msLeft -= performance.now() - started;
      if (result !== TOO_SLOW) continue;
      const effect = isGuard(action) ? "stop the call" : "switch the rule off";
      return `this pattern is too slow on a run of ${JSON.stringify(unit.slice(0, 20))}, which would ${effect}; ` +
        "remove its backreference, or leave its repeats only one way to match a text, as with `(a+)` for `(a+)+`";
    }
  }
}
