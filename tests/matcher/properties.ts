/** What must hold for any input. The test suite runs each briefly from a fixed seed, and the fuzzer at length. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { attempt, Failure } from "../../lib/base/failure.ts";
import { OPENING_REACH } from "../../lib/matcher/regex/opening.ts";
import { SafeRegex } from "../../lib/matcher/regex/safe_regex.ts";
import { finishesWithin } from "../../lib/matcher/shell/time_limit.ts";
import { EmphasisFilter } from "../../lib/matcher/stream/emphasis.ts";
import { MASK, ProseFilter } from "../../lib/matcher/stream/prose.ts";
import { FinishedText } from "../../lib/matcher/stream/text_scanner.ts";
import { Watcher } from "../../lib/matcher/stream/watcher.ts";
import {
  cut,
  holds,
  matches,
  patternOf,
  replyRule,
  rewritten,
  runs,
  shellCall,
  stream,
  toolCall,
} from "./helpers.ts";
import * as any from "./arbitraries.ts";

/** The matches by plain RegExp. A case in which it runs away, or splits a surrogate pair, is discarded. */
function expectedMatches({ source, flags }, text) {
  let found;
  const start = performance.now();
  // On a busy machine, a shorter limit can fire as the search ends, which brings Deno down.
  fc.pre(
    finishesWithin(
      100,
      () => found = [...text.matchAll(new RegExp(source, flags.replace("g", "") + "dg"))],
    ),
  );
  fc.pre(performance.now() - start < 12);
  // V8 departs from the standard here.
  fc.pre(!/u/.test(flags) || found.every(({ index }) => !(text.codePointAt(index - 1) > 0xffff)));
  return found;
}

/** RegExp has shortcuts that the counted search lacks, so a backreference may spend the budget. That is no verdict. */
function withinBudget(search) {
  const result = attempt(search);
  fc.pre(!(result instanceof Failure) || !result.cause.includes("too long"));
  return result;
}

function expectedSpans(regex, text) {
  return expectedMatches(regex, text).filter(([match]) => match)
    .map(({ 0: match, index }) => ({ start: index, end: index + match.length }));
}

/** Until a match is settled, more text may still move it, but only to start no later than it ends. */
function assertAgrees(found, expected) {
  assert.equal(found !== undefined, expected !== undefined);
  if (found?.settled) assert.deepEqual({ start: found.start, end: found.end }, expected);
  else if (found) assert.ok(expected.start < found.end);
}

/** The first sighting and the last. Like the scanner, it never hands over half of a surrogate pair. */
function watch(regex, text, sizes, tuning) {
  const watcher = new Watcher(patternOf(regex), undefined, tuning);
  let first;
  for (const piece of cut([...text], sizes)) {
    const sighting = watcher.append(piece.join("")) ? watcher.scan(false) : undefined;
    first ??= sighting;
    if (sighting?.settled) return [first, sighting];
  }
  const last = watcher.scan(true);
  return [first ?? last, last];
}

const tuning = fc.record({
  trimAbove: fc.constantFrom(0, 0, 3, 96),
  longAbove: fc.constantFrom(0, 4, 512),
  creditPerChar: fc.constantFrom(1, 32),
});
const scope = fc.constantFrom("all", "prose");
const filtered = (filter, pieces) =>
  pieces.map((piece) => filter.push(piece, false)).join("") + filter.push("", true);

const phrase = fc.constantFrom(
  /a b/,
  /\bab\b/,
  /a+ ?1/,
  /b[^]*s/,
  /s(?!.*1)/,
  /on,/,
  /on, a.*/,
  /\bem\b/,
  /1\W/,
  /b$/m,
);
const forcePush = runs("git push", { with: ["-f"] });

export const PROPERTIES = {
  "the counted search agrees with RegExp, group for group": fc.property(
    any.regex,
    any.plainText(24),
    (regex, text) => {
      const expected = expectedMatches(regex, text);
      // In V8 a modifier can leak out of its group.
      fc.pre(!regex.source.includes("(?i:"));
      const places = (matches) => matches.map(({ indices }) => [...indices]);
      assert.deepEqual(
        places(withinBudget(() => new SafeRegex(regex.source, regex.flags, -1).findAll(text))),
        places(expected),
      );
    },
  ),

  "a watcher agrees with RegExp": fc.property(
    any.regex,
    any.plainText(24),
    any.chunkSizes,
    tuning,
    (...args) => {
      const [expected] = expectedSpans(...args);
      for (const sighting of withinBudget(() => watch(...args))) assertAgrees(sighting, expected);
    },
  ),

  "a scanner agrees with RegExp": fc.property(
    any.regex,
    any.plainText(160),
    any.chunkSizes,
    (regex, text, sizes) => {
      const [expected] = expectedSpans(regex, text);
      const [report] = stream([replyRule("only", regex)], cut(text, sizes));
      fc.pre(!report?.failure?.cause.includes("too long"));
      assertAgrees(
        report && { ...report, start: report.index, end: report.index + report.match.length },
        expected,
      );
      if (report) assert.ok(text.startsWith(report.match, report.index));
    },
  ),

  "an opening appears where each match starts": fc.property(
    any.regex,
    any.plainText(60),
    (regex, text) => {
      const { opening } = patternOf(regex);
      for (const { start } of opening ? expectedSpans(regex, text) : []) {
        opening.lastIndex = start;
        // One character more, for an assertion at the opening's end.
        assert.equal(opening.exec(text.slice(0, start + OPENING_REACH + 2))?.index, start);
      }
    },
  ),

  "a finished text agrees with RegExp": fc.property(any.regex, any.plainText(40), (regex, text) => {
    const expected = expectedSpans(regex, text);
    const found = withinBudget(() =>
      new FinishedText(text).find({ pattern: patternOf(regex), view: "all" }, Infinity)
    );
    assert.deepEqual(found, expected);
  }),

  "streamed prose agrees with finished prose": fc.property(
    phrase,
    any.markdown,
    any.chunkSizes,
    (regex, text, sizes) => {
      const rule = replyRule("only", regex, { scope: "prose" });
      const [{ sought }] = rule.parts;
      const [report] = stream([rule], cut(text, sizes));
      assertAgrees(
        report && { ...report, start: report.index, end: report.index + report.match.length },
        new FinishedText(text).find(sought, 1)[0],
      );
    },
  ),

  "the order of reports does not depend on chunking": fc.property(
    fc.array(fc.tuple(phrase, scope), { minLength: 2, maxLength: 4 }),
    any.markdown,
    any.chunkSizes,
    (patterns, text, sizes) => {
      const rules = patterns.map(([regex, scope], index) => replyRule(index, regex, { scope }));
      const reported = (deltas) =>
        stream(rules, deltas).map(({ name, index, match }) => [name, index, match]);
      assert.deepEqual(reported(cut(text, sizes)), reported([text]));
    },
  ),

  "the prose filter only masks, the same for any chunking": fc.property(
    any.markdown,
    any.chunkSizes,
    (text, sizes) => {
      const whole = new ProseFilter().push(text, true);
      assert.equal(filtered(new ProseFilter(), cut(text, sizes)), whole);
      assert.equal(whole.replaceAll(MASK, (_, index) => text[index]), text);
    },
  ),

  "the emphasis filter maps back, the same for any chunking": fc.property(
    any.markdown,
    any.chunkSizes,
    (text, sizes) => {
      const filter = new EmphasisFilter();
      const shown = filtered(filter, cut(text, sizes));
      assert.equal(shown, new EmphasisFilter().push(text, true));
      assert.equal(shown.replace(/[^]/g, (_, index) => text[filter.inputOffset(index)]), shown);
      assert.equal(shown.replace(/[*_]/g, ""), text.replace(/[*_]/g, ""));
    },
  ),

  "a command is found under any layers": fc.property(
    any.prefixed,
    any.anyLayers,
    (prefixed, wrap) => {
      const call = shellCall(wrap(prefixed("git push -f")));
      assert.equal(call.shell.fault, undefined, call.shell.text);
      assert.ok(holds(call, forcePush), call.shell.text);
    },
  ),

  "a command held as data is not found": fc.property(
    any.anyLayers,
    any.dataLayer,
    any.anyLayers,
    (inner, hold, outer) => {
      const call = shellCall(outer(hold(inner("git push -f"))));
      assert.ok(!holds(call, forcePush), call.shell.text);
    },
  ),

  "rewriting a command changes only its word, or nothing": fc.property(
    any.prefixed,
    fc.oneof(
      any.openLayers.map((wrap) => [wrap, true]),
      any.anyLayers.map((wrap) => [wrap, false]),
    ),
    (prefixed, [wrap, mustSucceed]) => {
      const line = wrap(`echo 😀 npm; ${prefixed("npm  ci")} npm`);
      const result = rewritten(shellCall(line), runs("npm"), "pnpm");
      if (result || mustSucceed) {
        assert.equal(result?.command, line.replace("npm  ci", "pnpm  ci"), line);
      }
    },
  ),

  "rewriting by pattern agrees with String.replace": fc.property(
    any.regex,
    any.plainText(16),
    any.textOf(["x", "$1", "$2", "$&", "$$", "$", "0", "1", "$<n>"], 3),
    (regex, command, replacement) => {
      // A group can then put a word before the match, which a rewrite never adds twice.
      fc.pre(!/\S /.test(command) || !replacement.includes("$"));
      expectedSpans(regex, command);
      const expected = command.replace(
        new RegExp(regex.source, regex.flags.replace("g", "") + "g"),
        replacement,
      );
      withinBudget(() => patternOf(regex).findAll(command));
      assert.equal(
        rewritten(shellCall(command), matches("command", regex), replacement).command,
        expected,
      );
    },
  ),

  "rewriting a path keeps its spelling": fc.property(any.textOf([..."a/\\.@~ "], 6), (start) => {
    const call = toolCall("write", { path: `${start}old.txt`, content: "old" });
    assert.deepEqual(rewritten(call, matches("path", /old/), "new"), {
      path: `${start}new.txt`,
      content: "old",
    });
  }),
};
