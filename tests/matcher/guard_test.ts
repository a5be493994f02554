import assert from "node:assert/strict";
import { Failure, Guard } from "../../lib/matcher/regex/guard.ts";
import { cut, patternOf, replyRule, stream } from "./helpers.ts";

const BAIT = "x".repeat(64) + "!";
const RUNAWAY = /(x+)+y/;

const outcomes = (results) => results.map((result) => result instanceof Failure ? result.cause : result);

Deno.test("runaway jobs fail and the jobs between them still run", () => {
  const jobs = [/x!/, RUNAWAY, /y/, RUNAWAY, /!$/];
  const results = new Guard().map(jobs, { run: (regex) => regex.test(BAIT), isQuick: () => false, size: BAIT.length });
  assert.deepEqual(outcomes(results), [true, "its pattern ran too long", false, "its pattern ran too long", true]);
});

Deno.test("a job that throws fails alone, guarded or not", () => {
  for (const isQuick of [() => true, () => false]) {
    const [before, thrown, after] = new Guard().map(["1", "{", "2"], { run: JSON.parse, isQuick, size: 1 });
    assert.deepEqual([before, after], [1, 2]);
    assert.match(thrown.cause, /SyntaxError/);
  }
});

Deno.test("a job that is stopped once gets another try", () => {
  let tries = 0;
  const run = () => ++tries === 1 ? RUNAWAY.test(BAIT) : "done";
  assert.deepEqual(new Guard().map([0], { run, isQuick: () => false, size: 0 }), ["done"]);
});

Deno.test("only patterns that cannot run away skip the guard", () => {
  for (const regex of [RUNAWAY, /(x|xx)*y/, /(?:x?){40}x{40}/, /(?=(x*)*y)/, /(.)\1+!/]) {
    assert.ok(patternOf(regex).quickLength < 32, String(regex));
  }
  for (const regex of [/\bsorry\b/, /so+ (?:very )?sorry/]) {
    assert.ok(patternOf(regex).quickLength >= 512, String(regex));
  }
});

Deno.test("alternatives count as one only if they cannot match the same text", () => {
  const apart = [/(?:[^.]|\.\w){0,60}!/, /(?:ab|ac){0,60}!/, /a +b +c +d +e +f +g +h!/];
  for (const regex of apart) assert.ok(patternOf(regex).quickLength >= 256, String(regex));
  const overlapping = [
    /(?:a|A)*!/i,
    /(?:k|\u212a)*!/iu,
    /(?:[^a]|A)*!/,
    /(?:[^é]|ü)*!/,
    /(?:\s|\u3000)*!/,
    /(?:[a-z]|\w)*!/,
    /(?:a?b|b)*!/,
    /(?:a+b|aab)*!/,
    /(?:(?:a|ab)c|abc)*!/,
    /(?:(?=a)a|a)*!/,
    /(?<=!(?:ab+)*)/,
    /(?:a+b?a)*!/,
  ];
  for (const regex of overlapping) assert.ok(patternOf(regex).quickLength < 32, String(regex));
});

Deno.test("a runaway reply rule is reported as failed and the others still fire", () => {
  const reports = stream([replyRule("runaway", RUNAWAY), replyRule("sound", /!/)], cut(BAIT, [4]));
  assert.deepEqual(reports.map(({ name, failure }) => [name, Boolean(failure)]), [["runaway", true], ["sound", false]]);
});

Deno.test("a pattern that stays just inside the limit on every scan fails in the end", () => {
  const [{ failure }] = stream([replyRule("creeping", RUNAWAY)], [("x".repeat(20) + " ").repeat(5000)]);
  assert.equal(failure.cause, "its pattern ran too long");
});

Deno.test("a sound pattern is not blamed for the regexes derived from it", () => {
  const text = `${"abcdefgh".repeat(15)} oooooooooo!`;
  const [{ match }] = stream([replyRule("sound", /(\w)\1\1\1\1\1\1\1\1\1!/)], cut(text, [4]));
  assert.equal(match, "oooooooooo!");
});
