/** The findings that cost too much to look for each time Pi starts. All are warnings. */
import type { AST } from "@eslint-community/regexpp";
import { isTestable } from "../lifecycle/examples.ts";
import { isGuard } from "../lifecycle/hooks.ts";
import type { Config, Rule } from "../lifecycle/rule.ts";
import { type Condition, describeCondition, patternsOf } from "../matcher/conditions.ts";
import { Guard, TOO_SLOW } from "../matcher/regex/guard.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { type Atom, childrenOf, descendants, isAtom, minLength, type RegexNode } from "../matcher/regex/syntax.ts";
import { isAmong } from "../matcher/tools.ts";
import { type JsonPath, type Problem, type SpannedDiagnostic, under, warning } from "./diagnostics.ts";
import type { Entry, Layer } from "./layer.ts";
import type { JsonObject } from "./raw.ts";

// What one condition says about another

/** A condition as if it were not negated, in a form that is quick to compare. */
interface Claim {
  readonly negate: boolean;
  /** What it looks at. Only claims about one subject can imply each other. */
  readonly subject: string;
  readonly text: string;
  /** For a pattern that is plain text. */
  readonly literal?: { readonly text: string; readonly ignoresCase: boolean };
  /** For `runs`: its words, each followed by a space, and whether it asks for nothing more. */
  readonly command?: { readonly words: string; readonly isBare: boolean };
}

function literalOf({ tree: { alternatives }, flags }: Pattern): Claim["literal"] {
  const { elements } = alternatives[0];
  if (alternatives.length > 1 || flags.includes("y") || !elements.every((each) => each.type === "Character")) return;
  const text = elements.map(({ value }) => String.fromCodePoint(value)).join("");
  return flags.includes("i") ? { text: text.toLowerCase(), ignoresCase: true } : { text, ignoresCase: false };
}

function claimOf(condition: Condition): Claim {
  const { kind, negate } = condition;
  const text = describeCondition({ ...condition, negate: false }) + patternsOf(condition).map(({ flags }) => flags);
  if (kind === "reply" || kind === "pattern") {
    const subject = [kind, condition.field, kind === "reply" ? condition.view : condition.skipCommitMessage].join();
    return { negate, subject, text, literal: literalOf(condition.pattern) };
  }
  if (kind !== "runs") return { negate, subject: kind, text };
  const { words, with: wanted, without, operand } = condition.query;
  const isBare = wanted.length + without.length === 0 && !operand;
  return { negate, subject: kind, text, command: { words: `${words.join(" ")} `, isBare } };
}

/** Whether `wide` is sure to match where `narrow` does, negation aside. */
function isWithin(narrow: Claim, wide: Claim): boolean {
  if (narrow.subject !== wide.subject) return false;
  if (narrow.text === wide.text) return true;
  if (narrow.command && wide.command) return wide.command.isBare && narrow.command.words.startsWith(wide.command.words);
  if (!narrow.literal || !wide.literal) return wide.text === "git_uncommitted" && narrow.text.startsWith("git_");
  const { text, ignoresCase } = narrow.literal;
  if (wide.literal.ignoresCase) return text.toLowerCase().includes(wide.literal.text);
  return !ignoresCase && text.includes(wide.literal.text);
}

function implies(given: Claim, claim: Claim): boolean {
  return given.negate === claim.negate && (given.negate ? isWithin(claim, given) : isWithin(given, claim));
}

// Rules that another rule keeps from acting

interface Profile {
  readonly rule: Rule;
  readonly claims: readonly Claim[];
}

const joinOf = ({ rule, claims }: Profile): "some" | "every" =>
  rule.conditionLogic === "or" && claims.length > 0 ? "some" : "every";

/** Whether `wide` is sure to fire whenever `narrow` would. */
function covers(wide: Profile, narrow: Profile): boolean {
  const { counter, maxFires, once, subagent, requiresTools, requireSuccess, stopReason, tools } = wide.rule;
  if (counter || maxFires || once || requireSuccess || requiresTools.length > 0) return false;
  const holds = (claim: Claim): boolean =>
    narrow.claims[joinOf(narrow) === "some" ? "every" : "some"]((given) => implies(given, claim));
  return wide.claims[joinOf(wide)](holds) && (subagent || !narrow.rule.subagent) &&
    narrow.rule.tools.every((tool) => isAmong(tools, tool)) &&
    narrow.rule.stopReason.every((reason) => stopReason.includes(reason));
}

/** The rewrite leaves no command for a later rule on the same program. */
function replacesProgram({ conditions: [only, ...more], replacement }: Rule): boolean {
  return only.kind === "runs" && more.length === 0 && !replacement!.split(/[\s/]+/).includes(only.query.words[0]);
}

function whyOvertaken(own: Profile, other: Profile, isEarlier: boolean): string | undefined {
  const { action, hook } = own.rule;
  const { action: others, name } = other.rule;
  const isBlocked = others === "block" && (action === "ask" || action === "rewrite");
  if (other.rule.hook !== hook || !(isBlocked || (isEarlier && others === action)) || !covers(other, own)) return;
  if (isBlocked) return `this never gets to ${action}: "${name}" blocks every call that it matches; narrow that rule`;
  if (action === "retry" || (action === "rewrite" && replacesProgram(other.rule))) {
    return `this is never reached: the earlier rule "${name}" takes all that it matches; put this one first`;
  }
  if (isGuard(action) && covers(own, other)) return `this repeats the earlier rule "${name}"; remove one of them`;
}

function overtaken(index: number, profiles: readonly Profile[]): Problem[] {
  for (let other = 0; other < profiles.length; other++) {
    const why = other !== index && whyOvertaken(profiles[index], profiles[other], other < index);
    if (why) return [warning(["name"], why)];
  }
  return [];
}

// Rules that contradict themselves

function whyNeverHolds(condition: Condition, own: Claim, { claims }: Profile): string | undefined {
  if (own.negate && own.text === "always") return "`always` is negated";
  const excluded = own.negate && claims.find((other) => !other.negate && isWithin(other, own));
  if (excluded) return "one condition rules out what another asks for";
  if (condition.kind !== "runs" || own.negate) return;
  const both = condition.query.without.find((word) => word.startsWith("-") && condition.query.words.includes(word));
  return both && `\`without\` rules out \`${both}\`, which \`runs\` asks for`;
}

/** An anchor with text on its far side, as in `costs $5`. */
function strayAnchor({ tree, flags }: Pattern): string | undefined {
  if (flags.includes("m")) return;
  const needsText = (nodes: readonly RegexNode[]): boolean => nodes.some((node) => minLength(node) > 0);
  for (const { elements } of tree.alternatives) {
    const kinds = elements.map((node) => node.type === "Assertion" ? node.kind : "");
    if (kinds.includes("start") && needsText(elements.slice(0, kinds.lastIndexOf("start")))) return "^";
    if (kinds.includes("end") && needsText(elements.slice(kinds.indexOf("end")))) return "$";
  }
}

/** `\b` knows only ASCII words, so beside Chinese it asks for a Latin letter or a digit on its other side. */
function hasBoundaryBesideHan({ tree }: Pattern): boolean {
  const isHan = (node?: RegexNode): boolean => node?.type === "Character" && /\p{sc=Han}/u.test(node.raw);
  return tree.alternatives.some(({ elements }) =>
    (elements[0]?.raw === "\\b" && isHan(elements[1])) || (elements.at(-1)?.raw === "\\b" && isHan(elements.at(-2)))
  );
}

// Patterns that are slow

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

/** Tries patterns under the guard that Pi's side uses, so a warning means that the rule can really be stopped. */
class SpeedTrial {
  readonly #guard = new Guard();
  #msLeft = TOTAL_MS;
  #hasGivenUp = false;

  faultOf(pattern: Pattern, { action }: Rule): string | undefined {
    if (this.#hasGivenUp) return;
    for (const { text, unit } of attacksOn(pattern)) {
      if (text.length <= pattern.quickLength) continue;
      if (this.#msLeft <= 0) {
        this.#hasGivenUp = true;
        return "time ran out, so this pattern and later ones were not tried for speed; mend any slow ones and check again";
      }
      const started = performance.now();
      const [result] = this.#guard.map([text], { isQuick: () => false, run: (each) => pattern.find(each), size: 0 });
      this.#msLeft -= performance.now() - started;
      if (result !== TOO_SLOW) continue;
      const effect = isGuard(action) ? "stop the call" : "switch the rule off";
      return `this pattern is too slow on a run of ${JSON.stringify(unit.slice(0, 20))}, which would ${effect}; ` +
        "leave its repeats only one way to match a text, as with `a+` for `(a+)+`";
    }
  }
}

// Putting it together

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
