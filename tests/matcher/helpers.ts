import { Call } from "../../lib/matcher/call.ts";
import { Pattern } from "../../lib/matcher/regex/pattern.ts";
import { ReplyScanner } from "../../lib/matcher/stream/reply_scanner.ts";
import { forScope } from "../../lib/matcher/stream/view.ts";

export const PLACE = { cwd: "/srv/app", home: "/home/kim" };

export const patternOf = (regex) => new Pattern(regex.source, regex.flags);

export function replyCondition(regex, { scope = "all", field = "text", negate = false } = {}) {
  return { kind: "reply", field, negate, ...forScope(patternOf(regex), scope) };
}

export function replyRule(name, regex, options) {
  return { name, conditionLogic: "and", conditions: [replyCondition(regex, options)] };
}

/** Cuts the text into pieces of the given sizes, taken in rotation. */
export function cut(text, sizes) {
  const pieces = [];
  for (let at = 0; at < text.length; at += pieces.at(-1).length) {
    pieces.push(text.slice(at, at + sizes[pieces.length % sizes.length]));
  }
  return pieces;
}

/** Streams deltas, each a string or `{ thinking }`. A report's `sent` is the length so far, or Infinity at the end. */
export function stream(rules, deltas) {
  const scanner = new ReplyScanner(rules);
  const reports = [];
  const note = (news, sent) =>
    reports.push(...news.map(({ rule, hit, failure }) => ({ name: rule.name, ...hit, failure, sent })));
  let sent = 0;
  for (const delta of deltas) {
    const text = delta.thinking ?? delta;
    note(scanner.push(text, text === delta ? "text" : "thinking"), sent += text.length);
  }
  note(scanner.end(), Infinity);
  return reports;
}

export function shellCall(command, { place = PLACE, wrappers = [] } = {}) {
  return new Call({ tool: "bash", input: { command } }, place, wrappers);
}

export function runs(words, { operand, ...flags } = {}) {
  const query = { words: words.split(" "), with: [], without: [], operand: operand && patternOf(operand), ...flags };
  return { kind: "runs", negate: false, query };
}

export function matches(field, regex, skipCommitMessage = false) {
  return { kind: "pattern", negate: false, field, pattern: patternOf(regex), skipCommitMessage };
}

export const touches = (kind, source) => ({ kind, negate: false, globs: [{ source }] });

export const holds = (call, condition) => typeof call.probe(condition).search() === "string";
