/** What happened before: in the session, in the same reply, and further left on the same line. */
import { LIMITS } from "../../base/limits.ts";
import { error } from "../../base/problems.ts";
import { isAmongPassed } from "../../matcher/shell/command.ts";
import { type Condition, RANKS } from "../condition.ts";
import { CONDITION, count, flag, oneOf, oneOrMore } from "../fields.ts";
import { HOOK_NAMES } from "../hooks.ts";
import { type Compiled, type Key, listed } from "../key.ts";
import type { RawCondition } from "../raw.ts";
import { ENTRY_SPAN, Recall, type Sighting, treeOf } from "../recall.ts";
import { any, testsIn } from "../tree.ts";
import { ON_FILE } from "./paths.ts";

type Since = RawCondition | "prompt";

export const LOOKS_BACK = {
  about: "situation",
  trust: "unasked",
  hooks: HOOK_NAMES,
  inHistory: "never",
  isPositional: true,
} as const;

export interface LookBack {
  readonly since?: readonly Condition[];
  readonly inRequest?: boolean;
  readonly times?: number;
  /** On `tool_result`, the call itself is part of the past. */
  readonly takesThisCall?: boolean;
}

const mayBeOneTree = (a: string | undefined, b: string | undefined): boolean =>
  a === undefined || b === undefined || a === b;

/** A check speaks only for the files of its own work tree. `npm test > log` does not come before its own write. */
function cutsOff(limit: Sighting, hit: Sighting): boolean {
  return limit.moment >= hit.moment && (limit.isOfFile || !hit.isOfFile || mayBeOneTree(limit.tree, hit.tree));
}

export function lookBack(
  of: Condition,
  { since = [], inRequest, times = 1, takesThisCall }: LookBack,
): Omit<Compiled, "text"> {
  const hits = new Recall(of, times);
  const limits = since.map((each) => new Recall(each, 1));
  const isProof = testsIn(of).some(({ name }) => name === "passed");
  return {
    inner: [of, ...since],
    test(at) {
      const end = takesThisCall ? at.past.entries.length : at.index;
      const start = inRequest ? at.past.requestStart * ENTRY_SPAN : 0;
      const here = isProof ? treeOf(at, at) : undefined;
      const found = hits.latest(at, end).filter(({ moment, tree }) => moment >= start && mayBeOneTree(tree, here));
      if (found.length < times) return false;
      const cuts = limits.flatMap((limit) => limit.latest(at, end));
      const left = found.filter((hit) => !cuts.some((limit) => cutsOff(limit, hit)));
      return left.length >= times && { text: left[0].text, rank: RANKS.evidence };
    },
  };
}

export const earlier: Key<
  { earlier: RawCondition | readonly RawCondition[]; since?: Since | readonly Since[]; times?: number }
> = {
  ...LOOKS_BACK,
  name: "earlier",
  fields: {
    earlier: { ...oneOrMore("A condition that an earlier call of this session met.", CONDITION), holds: "conditions" },
    since: {
      ...oneOrMore(
        'Narrows earlier to what came after the last call that met this condition, or with "prompt" to this request.',
        CONDITION,
        oneOf(["prompt"]),
      ),
      holds: "conditions",
    },
    times: { ...count(1, "Narrows earlier: at least this many times."), maximum: LIMITS.listLength },
  },
  compile(raw, scope) {
    const compiled = (key: "earlier" | "since", isNegated: boolean): Condition[] =>
      listed<Since>(raw[key]).flatMap((each, index) => {
        const path = [...scope.path, key, ...Array.isArray(raw[key]) ? [index] : []];
        return each === "prompt"
          ? []
          : scope.compile(each, { ...scope, path, inHistory: true, inExcept: false, isNegated });
      });
    const of = any(compiled("earlier", scope.isNegated));
    const since = compiled("since", !scope.isNegated);
    const inRequest = listed<Since>(raw.since).includes("prompt");
    const limits = [...since.map(({ text }) => `(${text})`), ...inRequest ? ["the prompt"] : []].join(" and ");
    return {
      text: `earlier (${of.text})${raw.times ? ` ${raw.times} times` : ""}${limits && ` since ${limits}`}`,
      ...lookBack(of, { since, inRequest, times: raw.times }),
    };
  },
};

export const sameFile: Key<{ sameFile: boolean }> = {
  ...ON_FILE,
  name: "sameFile",
  fields: { sameFile: flag("Inside earlier or since: the file is the one that the outer object speaks of.") },
  inHistory: "only",
  fits: undefined,
  check: (raw, { inExcept }) =>
    raw.sameFile && !inExcept ? [] : [error(["sameFile"], "`sameFile` can only ask for the same file; remove it")],
  // `Recall` files each sighting under its path.
  compile: () => ({
    text: "the same file",
    test: ({ file }) => file !== undefined && { text: "", rank: RANKS.evidence },
  }),
};

export const passed: Key<{ passed: boolean }> = {
  name: "passed",
  fields: {
    passed: flag(
      "Inside earlier or since. true: the command's own success is certain. false: it is known to have failed.",
    ),
  },
  about: "event",
  trust: "unasked",
  hooks: HOOK_NAMES,
  inHistory: "only",
  isPositional: true,
  compile: ({ passed: wanted }) => ({
    text: wanted ? "passed" : "failed",
    test({ call, command, earlier, trustsHiddenStatus }) {
      const { entry, from } = earlier!;
      if (!entry) {
        return wanted && command !== undefined &&
          (trustsHiddenStatus || isAmongPassed(from!.command?.around.passed, command));
      }
      if (wanted && trustsHiddenStatus) return entry.status === "passed" || entry.status === "pending";
      if (entry.status !== (wanted ? "passed" : "failed")) return false;
      return !command || (wanted ? call!.shell!.passesOnlyWith(command) : call!.shell!.failsOnlyWith(command));
    },
  }),
};
