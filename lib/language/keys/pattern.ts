/** A regex on one field of a call or a reply. */
import { closest, listOf, quoted } from "../../base/phrases.ts";
import { error, type Problem } from "../../base/problems.ts";
import { rewriteField } from "../../matcher/rewrite.ts";
import type { ReplyField } from "../../matcher/stream/reply_scanner.ts";
import type { Sought } from "../../matcher/stream/text_scanner.ts";
import { forScope } from "../../matcher/stream/view.ts";
import { type CallField, mainField, mayCarry } from "../../matcher/tools.ts";
import { HOOK_NAMES, HOOKS, type HookSpec } from "../actions.ts";
import { type Context, RANKS, Unknown } from "../condition.ts";
import { flag, regex } from "../fields.ts";
import {
  type Compiled,
  firstMatch,
  type Key,
  patternOf,
  type Scope,
  type Setting,
  shown,
} from "../key.ts";
import type { RawCondition } from "../raw.ts";
import { mentions } from "./prompt.ts";

const FIELDS = [...new Set(Object.values(HOOKS).flatMap(({ fields }) => fields))];

/** An earlier call has all the fields of a finished one. */
export const subjectOf = ({ hook, inHistory }: Setting): HookSpec =>
  HOOKS[inHistory ? "tool_result" : hook];

export function patternFlags(raw: RawCondition, setting: Setting): string {
  const isOnReply = subjectOf(setting).subject === "reply" && raw.builtin !== "has_read";
  return raw.flags ?? (isOnReply ? "u" : "");
}

/** A term that is used twice numbers its groups, as in `about_2`. */
export function groupNames(
  groups: Readonly<Record<string, unknown>> | undefined,
  name: string,
): string[] {
  return Object.keys(groups ?? {}).filter((each) =>
    each.replace(/_\d+$/, "") === name && groups![each] !== undefined
  );
}

export function* checkField(field: string | undefined, setting: Setting): Generator<Problem> {
  const { subject, fields } = subjectOf(setting);
  if (field === undefined || fields.includes(field)) return;
  if (subject === "call" && /^input\../.test(field)) return;
  const carrier = HOOK_NAMES.find((hook) => HOOKS[hook].fields.includes(field));
  const meant = field === "content" || field === "newText" ? "text" : closest(field, fields);
  const known = listOf(subject === "call" ? [...fields, "input.KEY"] : fields);
  const remedy = meant
    ? `did you mean \`${meant}\`?`
    : `use ${known}${carrier ? `, or the hook \`${carrier}\`` : ""}`;
  const place = setting.inHistory ? "earlier" : setting.hook;
  yield error(["field"], `\`${place}\` never carries the field ${quoted(field)}; ${remedy}`);
}

export function onReply(
  field: string,
  seeks: (context: Context) => Sought,
): Omit<Compiled, "text"> {
  return {
    field,
    seeks,
    test(context) {
      const finished = context.reply[field as ReplyField];
      const [span] = finished.find(seeks(context), 1);
      return span ? { text: finished.text.slice(span.start, span.end), rank: RANKS.call } : false;
    },
  };
}

function inReply(raw: RawCondition, scope: Scope): Compiled {
  const { field = "text", unprompted } = raw;
  const written = patternOf(raw.pattern!, patternFlags(raw, scope), scope);
  const sought = forScope(written, scope.textScope);

  function seeks({ past: { prompts }, lists }: Context): Sought {
    if (!unprompted || !prompts.some(Boolean)) return sought;
    const said = prompts.join("\n");
    const counts = ({ groups }: RegExpExecArray): boolean =>
      !groupNames(groups, "about").some((name) => mentions(said, groups![name], lists));
    // This runs for each reply, and a spread that adds a field is slow.
    return { pattern: sought.pattern, view: sought.view, counts };
  }

  return {
    text: `${field} matches ${shown(sought.pattern)}`,
    pattern: sought.pattern,
    ...onReply(field, seeks),
  };
}

function inCall(raw: RawCondition, scope: Scope): Compiled {
  const pattern = patternOf(raw.pattern!, raw.flags, scope);
  const isOnResult = scope.action === "redact" && !scope.inHistory;
  const given = (raw.field ?? (isOnResult ? "result" : undefined)) as CallField | undefined;
  const { root, skipsCommitMessage } = scope;
  return {
    text: `${given ?? "the command or path"} matches ${shown(pattern)}`,
    field: given ?? "main",
    pattern,
    test({ call, earlier }) {
      if (!call) return false;
      const field = given ?? mainField(call.tool);
      const result = earlier ? earlier.entry?.text : call.result;
      if (field === "result" && result === undefined) return new Unknown();
      const texts = field === "result" ? [result!] : call.texts(field, root, skipsCommitMessage);
      const match = firstMatch(pattern, texts);
      if (!match) return false;
      const rank = field === "path" ? RANKS.path : RANKS.call;
      return { text: match[0], rank: match[0] ? rank : RANKS.evidence };
    },
    rewrite(call, _, replacement) {
      const field = given ?? mainField(call.tool);
      const texts = call.texts(field, root, skipsCommitMessage);
      return rewriteField(call, field, texts, pattern, replacement);
    },
  };
}

export const pattern: Key = {
  name: "pattern",
  fields: {
    pattern: regex(
      "A JavaScript regex, without slashes around it. In JSON each backslash is doubled.",
    ),
    field: {
      type: "string",
      description: `What the pattern tests: ${FIELDS.join(", ")} or input.KEY.`,
      examples: FIELDS,
    },
    unprompted: flag(
      "On a reply: passes over a match when the main words of its group (?<about>…) are in the user's message.",
    ),
  },
  about: "event",
  roles: ["pattern", "rewritable", "streamed text"],
  hooks: HOOK_NAMES.filter((hook) => HOOKS[hook].subject !== "nothing"),
  inHistory: "also",
  fits: ({ field }, tool) =>
    (field !== "command" && field !== "path" && field !== "glob") || mayCarry(tool, field),
  *check(raw, setting) {
    yield* checkField(raw.field, setting);
    if (!raw.unprompted) return;
    if (subjectOf(setting).subject !== "reply") {
      yield error(
        ["unprompted"],
        "`unprompted` is for a pattern on a reply; remove it, or use `not` with `prompt`",
      );
    } else if (!raw.pattern!.includes("(?<about>")) {
      yield error(
        ["unprompted"],
        "`unprompted` needs a group named `about` in the pattern; put `(?<about>…)` around what is denied",
      );
    }
  },
  compile: (raw, scope) =>
    subjectOf(scope).subject === "reply" ? inReply(raw, scope) : inCall(raw, scope),
};
