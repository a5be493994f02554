import { LIMITS } from "../matcher/limits.ts";
import { matchesEmptyInput, nestingDepth, parseRegex } from "../matcher/regex/syntax.ts";
import { error, type Problem, warning } from "./diagnostics.ts";

function syntaxErrorOf(source: string, flags: string): string | undefined {
  try {
    new RegExp(source, flags);
  } catch (thrown) {
    return (thrown as Error).message.split(": ").at(-1)!.toLowerCase();
  }
}

function isTooDeep(source: string, flags: string): boolean {
  if (source.split("(").length <= LIMITS.nesting + 1) return false;
  try {
    return nestingDepth(parseRegex(source, flags)) > LIMITS.nesting;
  } catch (thrown) {
    return thrown instanceof RangeError;
  }
}

/** `/tmp/` is a fair pattern for a path, so on a call only a regex that looks like a literal counts. */
function slashesAround(source: string, isReply: boolean): string | undefined {
  const [, inner, flags] = /^\/(.+)\/([gimsuy]{0,4})$/s.exec(source) ?? [];
  if (inner === undefined || syntaxErrorOf("", flags)) return undefined;
  if (!isReply && !flags && !/\\[bsdw]|^\^|\$$| /.test(inner)) return undefined;
  const remedy = `write \`"pattern": ${JSON.stringify(inner)}${flags && `, "flags": "${flags}"`}\``;
  return `the slashes around this pattern are matched as text; ${inner.length < 80 ? remedy : "remove them"}`;
}

/** @param key The field that holds the regex. */
export function checkPattern(key: string, source: string, flags: string, isReply: boolean): Problem[] {
  if (syntaxErrorOf("", flags)) {
    return [
      error(["flags"], `\`${flags.slice(0, 20)}\` are not regex flags; use each of i, m, s, u, g and y at most once`),
    ];
  }
  if (source.includes("\b")) {
    return [error([key], "`\\b` with one backslash is a backspace in JSON; write `\\\\b` for a word boundary")];
  }
  if (isTooDeep(source, flags)) {
    return [error([key], `the regex is nested more than ${LIMITS.nesting} deep, which is the limit; flatten it`)];
  }
  const fault = syntaxErrorOf(source, flags);
  if (fault) {
    const remedy = /^\(\?[imsx]+\)/.test(source)
      ? "move the inline flags to `flags`"
      : source.startsWith("*")
      ? "a pattern is a regex and not a glob, so write `.*` for `*`"
      : !syntaxErrorOf(source, flags.replace(/[uv]/, ""))
      ? "the u flag is strict about escapes and brackets, so mend them or set `flags` without u"
      : "put `\\\\` before a bracket or sign that is meant as text";
    return [error([key], `invalid regex (${fault}); ${remedy}`)];
  }
  if (isReply && matchesEmptyInput(parseRegex(source, flags))) {
    return [
      error([key], "the pattern matches an empty reply; make it need at least one character, as with `+` for `*`"),
    ];
  }
  const slashes = slashesAround(source, isReply);
  return slashes ? [warning([key], slashes)] : [];
}
