/** Picks the values to learn out of a secret file or the environment. A word, a number, a path or a host is never one. */
import { attempt, Failure } from "../../base/failure.ts";
import { isDummy, isSetting, looksRandom, suspicionOf, wordsOf } from "../../language/keys/secrets/values.ts";
import type { Lists } from "../../language/lists.ts";
import { WINDOW } from "./search.ts";

/** The values that the `redact` rules would hide in a text. */
export type Shapes = (text: string) => string[];

/** A line of a `.env`, an ini, YAML or JSON file, or `.npmrc`. */
const SETTING =
  /([\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\\n]){0,8000})"|'([^'\n]{0,8000})'|([^\n]{0,8000}))/g;
const NETRC_PASSWORD = /\bpassword\s+(\S+)/g;
const PGPASS_PASSWORD = /^[^:\s#=]+:(?:\d+|\*):[^:\n]+:[^:\n]+:(.+)$/gm;
const PUBLIC_BLOCK = /-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)-----[^-]*/g;

function isWorthLearning(value: string, lists: Lists): boolean {
  if (value.length < WINDOW || isSetting(value) || isDummy(value, lists)) return false;
  const isWord = /^\p{L}+$/u.test(value) && wordsOf(value).length < 3;
  return looksRandom(value) || (!isWord && (value.length >= 8 || /\d/.test(value)));
}

/** A password in a URL is learned as the program gets it too. */
function withDecoded(value: string): string[] {
  const decoded = attempt(() => decodeURIComponent(value));
  return decoded instanceof Failure ? [value] : [value, decoded];
}

function* namedIn(text: string, lists: Lists): Generator<string> {
  const settings = new RegExp(SETTING);
  for (let match; (match = settings.exec(text));) {
    const [whole, name, escaped, literal, bare] = match;
    // In `{"a":{"token":"…"}}`, the rest of the line holds further settings.
    if (bare !== undefined) settings.lastIndex = match.index + whole.length - bare.length;
    if (!suspicionOf(name, lists) || /^[{[|>]/.test(bare ?? "")) continue;
    const unescaped = escaped === undefined ? undefined : attempt(() => JSON.parse(`"${escaped}"`) as string);
    if (typeof unescaped === "string") yield unescaped;
    yield escaped ?? literal ?? bare.replace(/\s+#.*/, "").trim();
  }
}

export function valuesInFile(content: string, shapes: Shapes, lists: Lists): string[] {
  const text = content.replaceAll("\r\n", "\n").replace(PUBLIC_BLOCK, "");
  // Of a URL, only the password and the random parts of its path count.
  const withoutHosts = text.replace(/:\/\/\S*?(?=[/?\s"']|$)(\S*)/g, (_, rest) => ` ${rest.replace(/[/?&=]/g, " ")}`);
  const tokens = withoutHosts.replace(/^[^\S\n]*(?:#\s*)?(?:export )?[\w.-]+[ \t]*=(?!=*$)/gm, " ").split(
    /[\s"'`]+|\\n/,
  );
  const values = [
    ...namedIn(text, lists),
    ...[NETRC_PASSWORD, PGPASS_PASSWORD].flatMap((regex) => [...text.matchAll(regex)].map(([, value]) => value))
      .filter((value) => /[^a-z]/i.test(value.replace(/^[=:]|[.,:]$/, ""))),
    ...shapes(text).flatMap(withDecoded),
    ...tokens.map((token) => token.replace(/[,;]$/, "")).filter(looksRandom),
  ];
  return values.filter((value) => isWorthLearning(value, lists));
}

/** Here commit hashes and host ids look random too, so only a name or a known shape counts. */
export function valuesInEnvironment(
  variables: Readonly<Record<string, string | undefined>>,
  shapes: Shapes,
  lists: Lists,
): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const suspicion = suspicionOf(name, lists);
    const isNamed = suspicion === "any" || (suspicion === "random" && looksRandom(value));
    return [...isNamed ? [value] : [], ...value.length > 12 ? shapes(value).flatMap(withDecoded) : []];
  }).filter((value) => isWorthLearning(value, lists));
}
