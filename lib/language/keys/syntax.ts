/** An ast-grep pattern on the code that a call adds. The host parses, since the parser is loaded on demand. */
import { clip, quoted } from "../../base/phrases.ts";
import { error, warning } from "../../base/problems.ts";
import type { Change } from "../../matcher/files/change.ts";
import { expandBraces } from "../../matcher/files/wildcards.ts";
import { type Need, RANKS, Unknown } from "../condition.ts";
import { answerTo } from "../evaluate.ts";
import { WORDS } from "../fields.ts";
import { CALL_HOOKS } from "../hooks.ts";
import { type Key, listed } from "../key.ts";
import type { JsonObject } from "../raw.ts";
import { ON_FILE, shownPath } from "./paths.ts";

/** The file extensions of each language, by ast-grep's name for it. */
export const LANGUAGES: Readonly<Record<string, readonly string[]>> = {
  TypeScript: ["ts", "mts", "cts"],
  Tsx: ["tsx"],
  JavaScript: ["js", "jsx", "mjs", "cjs"],
  python: ["py", "pyi"],
  go: ["go"],
  rust: ["rs"],
  Css: ["css"],
  Html: ["html", "htm"],
};

function languageOf(path: string): string | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1].toLowerCase() ?? "";
  return Object.keys(LANGUAGES).find((name) => LANGUAGES[name].includes(extension));
}

/** The languages that the globs beside `syntax` ask for by their extensions. */
export function namedLanguages({ writes, creates }: JsonObject): string[] {
  const globs = listed((writes ?? creates) as string | string[] | undefined).flatMap(expandBraces);
  return [...new Set(globs.flatMap((glob) => languageOf(glob) ?? []))];
}

export interface CodeSearch {
  readonly language: string;
  /** The rule is meant for this language, so its pattern must compile in it. */
  readonly isNamed: boolean;
  readonly pattern: string | JsonObject;
  /** The same object for each rule that asks about one change, so that its trees can be shared. */
  readonly versions: NonNullable<Change["versions"]>;
}

/** The first match that the change adds, if it adds one. */
export type NewCode = { readonly text: string; readonly line: number } | false;

const IDS = new WeakMap<object, number>();
let nextId = 0;
const idOf = (change: object): number => IDS.get(change) ?? IDS.set(change, nextId++).get(change)!;

export const syntax: Key<{ syntax: string | JsonObject }> = {
  ...ON_FILE,
  name: "syntax",
  fields: {
    syntax: {
      anyOf: [WORDS, { type: "object" }],
      description:
        "An ast-grep pattern such as console.log($$$A), or a bare ast-grep rule, that the call adds a match of.",
    },
  },
  hooks: CALL_HOOKS,
  inHistory: "never",
  needsContent: true,
  check: ({ syntax: given }) =>
    typeof given !== "string" && "rule" in given
      ? [error(["syntax", "rule"], "`syntax` takes the bare rule; put what is inside `rule` in its place")]
      : [],
  *slips({ writes, creates }) {
    const globs = listed((writes ?? creates) as string | string[] | undefined).flatMap(expandBraces);
    const unknown = globs.find((glob) => /\.\w+$/.test(glob) && !languageOf(glob));
    if (!unknown) return;
    const known = Object.values(LANGUAGES).map(([extension]) => `.${extension}`).join(", ");
    yield warning(
      ["syntax"],
      `\`syntax\` never fires for ${quoted(unknown)}, as it knows only ${known}; use \`added\``,
    );
  },
  compile(raw, { root }) {
    const pattern = raw.syntax;
    const named = namedLanguages(raw);
    const written = typeof pattern === "string" ? pattern : JSON.stringify(pattern);
    return {
      text: `syntax ${written}`,
      field: "added",
      test(at) {
        const { call, file } = at;
        const language = file?.writes ? languageOf(file.path) : undefined;
        const change = language && call!.changeOf(file!);
        if (!change || !change.versions) return false;
        const need: Need<CodeSearch> = {
          kind: "syntax",
          id: `syntax ${idOf(change)} ${written}`,
          cost: 20,
          input: { language, isNamed: named.includes(language), pattern, versions: change.versions },
          // A parser that will not load would otherwise stop every edit.
          isOptional: true,
        };
        const found = answerTo<NewCode>(need, at);
        if (!found || found instanceof Unknown) return found;
        const place = shownPath(call!, file!.path, root) + (change.versions.arePieces ? "" : `:${found.line}`);
        return { text: found.text, rank: RANKS.text, detail: `The code is at ${place}: ${clip(found.text, 200)}` };
      },
    };
  },
};
