/** How each language marks its comments and strings. The parts are regex sources, which compile when first needed. */

/** One kind of comment or string. */
export interface Mark {
  readonly region: "comments" | "string";
  /** With no `closes`, this matches the whole of it. */
  readonly opens: string;
  /** `$1` is the text of the first group of `opens`, as the `#`s of a raw string. */
  readonly closes?: string;
  /** What is passed over inside, such as an escaped quote. */
  readonly skips?: string;
  /** It starts code inside the string, which runs to the matching bracket. */
  readonly interpolates?: string;
  readonly nests?: boolean;
}

const { raw } = String;
const ESCAPE = raw`\\[^]`;

const comment = (opens: string, closes?: string, nests?: boolean): Mark => ({
  region: "comments",
  opens,
  closes,
  nests,
});
const string = (opens: string, closes?: string, skips?: string, interpolates?: string): Mark => (
  { region: "string", opens, closes, skips, interpolates }
);
/** A quote with no second one on its line is an apostrophe, as in JSX text. */
const oneLine = (quote: string, interpolates?: string): Mark =>
  string(raw`${quote}(?=(?:\\[^]|[^\\\n${quote}])*${quote})`, raw`${quote}|\n`, ESCAPE, interpolates);
const manyLines = (quotes: string, interpolates?: string): Mark => string(quotes, quotes, ESCAPE, interpolates);
const heredoc = (start: string, interpolates?: string): Mark =>
  string(raw`${start}["']?([A-Z_]\w*)["']?(?=.*\n)`, raw`\n[ \t]*$1\b`, undefined, interpolates);

const SLASHES = comment("//.*");
const STARS = comment(raw`/\*`, raw`\*/`);
const NESTED_STARS = comment(raw`/\*`, raw`\*/`, true);
const HASH = comment("#.*");
const SPACED_HASH = comment(raw`(?<!\S)#.*`);
const MARKUP = comment("<!--", "-->");
const DOLLAR_BRACE = raw`\$\{`;
const LONE_BRACE = raw`\{(?!\{)`;
/** Rust's `'a` and C++'s `1'000` start none. */
const CHARACTER = string(raw`(?<!\d)'(?:\\.[^'\n]{0,8}|[^\\'\n]|[\ud800-\udbff][\udc00-\udfff])'`);
/** A slash starts a regex where no value can have ended before it. */
const SLASHED_REGEX = string(
  raw`/(?<=(?:[(,=:[!&|?{;~]|=>|\b(?:return|case|when))[ \t]{0,8}/|^[ \t]{0,40}/)(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}/`,
);
/** In `<p>Don't</p>`, a quote follows a letter. */
const AFTER_NO_WORD = raw`(?<!\w(?<!\b(?:from|import|case|return|in|of)))`;

const C = [SLASHES, STARS, oneLine('"'), CHARACTER];
const JAVASCRIPT = [
  comment(raw`(?<!\bhttps?:)//.*`),
  STARS,
  manyLines("`", DOLLAR_BRACE),
  oneLine('"'),
  { ...oneLine("'"), opens: AFTER_NO_WORD + oneLine("'").opens },
  SLASHED_REGEX,
];
const PYTHON_QUOTES = `("""|'''|"|')`;

const LANGUAGES: Readonly<Record<string, readonly Mark[]>> = {
  "ts tsx mts cts js jsx mjs cjs": JAVASCRIPT,
  "vue svelte astro": [MARKUP, ...JAVASCRIPT.filter(({ opens }) => !opens.startsWith('"'))],
  "py pyi": [
    HASH,
    string(raw`\b(?:[fFtT][rR]?|[rR][fFtT])${PYTHON_QUOTES}`, "$1", raw`\\[^{]|\{\{`, LONE_BRACE),
    manyLines('"""'),
    manyLines("'''"),
    oneLine('"'),
    oneLine("'"),
  ],
  go: [...C, string("`", "`")],
  rs: [SLASHES, NESTED_STARS, string(raw`\b[bc]?r(#*)"`, '"$1'), manyLines('"'), CHARACTER],
  java: [manyLines('"""'), ...C],
  "kt kts scala": [
    SLASHES,
    NESTED_STARS,
    string('"""', '"{3,}', undefined, raw`\$\{|\$(?=[A-Za-z_])`),
    oneLine('"', raw`\$\{|\$(?=[A-Za-z_])`),
    CHARACTER,
  ],
  "dart groovy gradle": [SLASHES, STARS, ...['"""', "'''"].map((each) => manyLines(each, DOLLAR_BRACE))]
    .concat(oneLine('"', DOLLAR_BRACE), oneLine("'", DOLLAR_BRACE)),
  swift: [
    SLASHES,
    NESTED_STARS,
    string('(#+)"', '"$1', undefined, raw`\\$1\(`),
    manyLines('"""', raw`\\\(`),
    oneLine('"', raw`\\\(`),
  ],
  "c h cc cpp cxx hh hpp hxx ipp cu m mm": [
    // The file in `#include "a.h"` is what a rule on includes looks for.
    { ...oneLine('"'), opens: raw`(?<!#[ \t]{0,8}(?:include|import)[ \t]{0,8})` + oneLine('"').opens },
    string(raw`\b(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`, raw`\)$1"`),
    SLASHES,
    STARS,
    CHARACTER,
  ],
  cs: [
    string('("{3,})', "$1"),
    string(raw`(?:\$@?|@\$)"`, '"', raw`""|\\[^{]|\{\{`, LONE_BRACE),
    string('@"', '"', '""'),
  ]
    .concat(C),
  "rb rake gemspec Gemfile Rakefile": [
    comment(raw`^=begin\b`, raw`^=end\b.*`),
    HASH,
    heredoc("<<[~-]", raw`#\{`),
    string(raw`%[qQwWiIr](?:\([^)]*\)|\[[^\]]*\]|\{[^}]*\})`),
    string('(?<![$?])"', '"', ESCAPE, raw`#\{`),
    string("(?<![$])'", "'", ESCAPE),
    SLASHED_REGEX,
  ],
  php: [SLASHES, STARS, comment(raw`#(?!\[).*`), heredoc("<<<"), manyLines('"', raw`\{(?=\$)`), oneLine("'")],
  "sh bash zsh": [SPACED_HASH, heredoc("(?<!<)<<-? ?"), string(raw`(?<!\\)"`, '"', ESCAPE, raw`\$[({]`)]
    .concat(string(raw`(?<!\\)'`, "'")),
  "yml yaml toml": [SPACED_HASH, manyLines('"""'), oneLine('"'), JAVASCRIPT[4]],
  sql: [comment("--.*"), STARS, string("'", "'")],
  lua: [comment(raw`--\[(=*)\[`, raw`\]$1\]`), comment("--.*"), string(raw`\[(=*)\[`, raw`\]$1\]`)]
    .concat(oneLine('"'), oneLine("'")),
  css: [STARS, oneLine('"'), oneLine("'")],
  "scss less": [JAVASCRIPT[0], STARS, oneLine('"'), oneLine("'")],
  "html xml": [MARKUP],
};

/** Undefined for a language that is not known. It also takes a glob, such as `src/*.ts`. */
export function marksFor(path: string): readonly Mark[] | undefined {
  const ending = /\w*$/.exec(path)![0];
  return Object.entries(LANGUAGES).find(([endings]) => endings.split(" ").includes(ending))?.[1];
}
