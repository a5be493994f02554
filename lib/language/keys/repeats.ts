/** A model that goes round in circles: in its text, or in its calls. */
import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "../../matcher/limits.ts";
import { type Context, type PastEntry, RANKS } from "../condition.ts";
import { count } from "../fields.ts";
import type { Key } from "../key.ts";
import { counted } from "../phrases.ts";
import { error } from "../problems.ts";
import { checkField, onReply, pattern, subjectOf } from "./pattern.ts";

const LONGEST_CYCLE = 6;

type Made = Pick<PastEntry, "tool" | "input">;

const isSameCall = (a: Made, b: Made): boolean => a.tool === b.tool && isDeepStrictEqual(a.input, b.input);
const hasRun = ({ status }: PastEntry): boolean => status === "passed" || status === "failed";
/** Output that Pi has cut short ends with the name of a new temporary file. */
const resultOf = ({ text }: PastEntry): string | undefined => text?.replace(/pi-\w+-[\da-f]+\.log/g, "");

function goesRound({ call, past: { entries }, index }: Context, length: number, times: number): boolean {
  if (index < length * times || !isSameCall(call!, entries[index - length])) return false;
  const cycle = entries.slice(index - length * times, index);
  // The calls before this one in its reply have no result yet.
  const counts = (entry: PastEntry, at: number): boolean =>
    hasRun(entry) || entry.status === "blocked" || (entry.status === "pending" && at > cycle.length - length);
  if (!cycle.every((entry, at) => counts(entry, at) && isSameCall(entry, cycle[at % length]))) return false;
  return cycle.slice(0, length).every((_, place) =>
    new Set(cycle.filter((entry, at) => at % length === place && hasRun(entry)).map(resultOf)).size <= 1
  );
}

export const repeats: Key<{ repeats: number }> = {
  name: "repeats",
  fields: {
    repeats: {
      ...count(
        1,
        "On a reply: it ends in one passage repeated this many times. On a call: it goes on with a cycle of calls that has run this many times with the same results.",
      ),
      maximum: LIMITS.repeats,
    },
    field: pattern.fields.field,
  },
  about: "situation",
  trust: "unasked",
  hooks: pattern.hooks,
  inHistory: "never",
  *check(raw, setting) {
    if (subjectOf(setting).subject !== "reply") return;
    if (raw.pattern === undefined) yield* checkField(raw.field, setting);
    if (raw.repeats < 2) yield error(["repeats"], "any long reply holds a passage once; use 2 or more");
  },
  compile({ repeats: times, field = "text" }, scope) {
    if (subjectOf(scope).subject === "reply") {
      return { text: `${field} repeats ${times} times`, ...onReply(field, () => ({ repeats: times })) };
    }
    return {
      text: `repeats ${counted(times, "time")}`,
      test(at) {
        for (let length = 1; length <= LONGEST_CYCLE; length++) {
          if (!goesRound(at, length, times)) continue;
          const cycle = length === 1 ? "This call has" : `A cycle of ${length} calls, with this one, has`;
          return {
            text: "",
            rank: RANKS.evidence,
            detail: `${cycle} come ${counted(times, "time")} with the same result.`,
          };
        }
        return false;
      },
    };
  },
};
