/** Matches the globs of rules against the files that a call touches. */
import { posix } from "node:path";
import { remembered } from "../../base/values.ts";
import { SafeRegex } from "../regex/safe_regex.ts";
import { merged, NAME, namesIn, type Values, withBelow, withPlainBrackets } from "./glob_names.ts";
import { GlobRegex } from "./glob_regex.ts";
import type { Paths } from "./paths.ts";
import { fileInTreeOf } from "./work_trees.ts";
import picomatch from "picomatch";

/** Plain data. It is compiled when it is first matched. */
export interface Glob {
  readonly source: string;
  /** As the rule has it, where `source` has wildcards in place of its `<name>`s. */
  readonly written?: string;
  /** The folder that a relative glob starts from. The default is the working directory. */
  readonly root?: string;
}

export interface GlobSubject {
  readonly path: string;
  /** Where links lead. */
  readonly real: string;
  /** Whatever lies below it is touched too. */
  readonly isTree?: boolean;
  readonly removes?: boolean;
  /** The call names a folder above it, and not the file itself. */
  readonly isSwept?: boolean;
  /** When its folder is unknown: the rest of its path, and any folder that it lies below. */
  readonly floats?: { readonly tail: string; readonly below?: string };
}

interface CompiledGlob {
  readonly ignoresCase: boolean;
  /** The fixed start, or undefined for a glob that matches anywhere. */
  readonly base: string | undefined;
  readonly rest: GlobRegex | undefined;
  readonly matchesBase: boolean;
  /** The glob says something of a file's own name, and not only of its folder. */
  readonly namesFile: boolean;
  /** It is relative, and names a part of the root. `./**` is how a rule names one work tree. */
  readonly namesPart: boolean;
  /** Where `base` led the last time, which is the same for call after call. */
  resolved?: { readonly root: string; readonly home: string; readonly start: string };
}

/** Web frameworks name folders `(shop)` and `[...slug]`, which are no group and no class. */
const ROUTE_NAME = /(?<![\\?*+@!])\([^()|\\]*\)|\[\[?\.\.\.\w+\]\]?/g;
/** A backslash that escapes nothing is a Windows separator. */
const WINDOWS_SEPARATOR = /\\(?![()[\]{}!])/g;
/** The whole root, or a start that does not lie in it. */
const ROOT_OR_BEYOND = /^\.(?:\/\*\*(?:\/\*+)?)?$|^(?:[/~$]|\.\.(?:\/|$)|[A-Za-z]:\/)/;
/** A run of stars, or a further group of braces: each multiplies the ways to match. */
const BRANCHING = /\*+|(?<=\}).*?\{/g;
/** With this little branching and no group, RegExp is quick on a path of usual length. */
const MOST_SIMPLE_BRANCHINGS = 3;
const USUAL_PATH_LENGTH = 256;

const compiledGlobs = new WeakMap<Glob, CompiledGlob>();

/** A glob as people write it, in the glob library's own spelling. */
function normalized(source: string): string {
  return source
    .replace(WINDOWS_SEPARATOR, "/")
    .replace(/\/$/, "/**")
    .replace(/(?<!\\)\[!/g, "[^")
    .replace(ROUTE_NAME, (name) => name.replace(/[()[\]]/g, "\\$&"));
}

const unescaped = (text: string): string => text.replace(/\\(.)/g, "$1");

/** The longest path on which RegExp is known to be quick. Undefined leaves that to an analysis. */
function knownQuickLength(source: string): number | undefined {
  const branchings = source.match(BRANCHING)?.length ?? 0;
  const isSimple = !/[(+]/.test(source) && branchings <= MOST_SIMPLE_BRANCHINGS;
  return isSimple ? USUAL_PATH_LENGTH : undefined;
}

function compile(glob: Glob, ignoresCase: boolean): CompiledGlob {
  const source = normalized(glob.source);
  const { base, glob: rest } = picomatch.scan(source, { nonegate: true });
  const name = source.slice(source.lastIndexOf("/") + 1);
  // A plain name may be a folder's, and then covers what lies below it.
  const globs = /[*?]/.test(name) ? [rest] : [rest, `${rest}/**`];
  return {
    ignoresCase,
    base: source.startsWith("**") ? undefined : unescaped(base),
    rest: rest ? new GlobRegex(globs, ignoresCase, knownQuickLength(source)) : undefined,
    matchesBase: !rest || rest === "**",
    namesFile: !/^\*+$/.test(name),
    namesPart: !ROOT_OR_BEYOND.test(source),
  };
}

function compiledFor(glob: Glob, { ignoresCase }: Paths): CompiledGlob {
  const known = compiledGlobs.get(glob);
  if (known?.ignoresCase === ignoresCase) return known;
  const compiled = compile(glob, ignoresCase);
  compiledGlobs.set(glob, compiled);
  return compiled;
}

/** The absolute path of a glob's fixed start. */
function resolveBase(glob: CompiledGlob, root: string, paths: Paths): string {
  const { base, resolved } = glob;
  const { home } = paths;
  const stillHolds = resolved?.root === root && resolved.home === home && !base?.startsWith("$");
  if (stillHolds) return resolved.start;
  const start = paths.fromShell(base || ".", root);
  glob.resolved = { root, home, start };
  return start;
}

function matchesFrom(start: string, glob: CompiledGlob, path: string, paths: Paths): boolean {
  const below = paths.within(start, path);
  if (below === undefined) return false;
  if (below === ".") return glob.matchesBase;
  return !glob.rest || glob.rest.matches(below);
}

/** Whether a file such as `$DIR/fixtures/a.json` would match in a folder that it may be in. */
function mayFloatInto(
  start: string,
  glob: CompiledGlob,
  { floats }: GlobSubject,
  paths: Paths,
): boolean {
  if (!floats) return false;
  // Under `gen/**`, any file could be in `gen`. So the known tail must name that folder itself.
  let folder = glob.namesFile && glob.rest ? start : posix.dirname(start);
  while (floats.below === undefined || paths.within(floats.below, folder)) {
    if (matchesFrom(start, glob, posix.join(folder, floats.tail), paths)) return true;
    const parent = posix.dirname(folder);
    if (parent === folder) break;
    folder = parent;
  }
  return false;
}

/**
 * A glob's fixed start is resolved like any path, so it may be relative, absolute or under `~`, and
 * may pass through a link. A part of the project is matched in each of its work trees. With `isCertain`, a file that only may be touched, as after `cd "$DIR"`,
 * does not match.
 */
export function matchesGlob(
  glob: Glob,
  file: GlobSubject,
  paths: Paths,
  isCertain: boolean,
): boolean {
  const compiled = compiledFor(glob, paths);
  const { path, real } = file;
  if (compiled.base === undefined) {
    return compiled.rest!.matches(path) || (real !== path && compiled.rest!.matches(real));
  }

  const root = paths.root(glob.root);
  const start = resolveBase(compiled, root, paths);
  // Removing or copying the whole project, or the home, is other rules' business.
  const mayHoldStart = !isCertain && file.isTree && !paths.within(path, root) &&
    !paths.within(path, paths.home);
  const realStart = paths.real(start);
  for (const from of realStart === start ? [start] : [start, realStart]) {
    if (matchesFrom(from, compiled, path, paths)) return true;
    if (real !== path && matchesFrom(from, compiled, real, paths)) return true;
    if (mayHoldStart && paths.within(path, from) !== undefined) return true;
  }
  if (!isCertain && mayFloatInto(start, compiled, file, paths)) return true;

  // The files that go with a removed work tree are still in the project.
  const mayHaveTwin = compiled.namesPart && !(file.removes && file.isSwept);
  const twin = mayHaveTwin && fileInTreeOf(root, real, paths);
  if (!twin) return false;
  return matchesGlob(glob, { path: twin, real: twin, isTree: file.isTree }, paths, isCertain);
}

/** The folders of a glob before its first wildcard. */
export const fixedStartOf = (source: string): string => source.replace(/[^/]*[*?[{].*/, "") || ".";

/** The path at or below which the glob matches. Undefined for one that matches anywhere. */
export function startOf({ source, root }: Glob, paths: Paths): string | undefined {
  if (source.startsWith("**")) return undefined;
  return paths.fromShell(fixedStartOf(source), paths.root(root));
}

/** Tells whether a shell's wildcard stands for a path, or for a folder above it. */
export function takenBy(wildcard: string): (path: string) => boolean {
  const matches = picomatch([wildcard, `${wildcard}/**`], { dot: true });
  return (path) => matches(path);
}

/** A glob with `<name>`s, as regexes in which the group `n0` is the first name, and so on. */
interface NameReader {
  readonly base: string;
  readonly regexes: readonly SafeRegex[];
}

/** Stands for a `<name>`. It passes through the glob library as a letter, and becomes a group. */
const PLACEHOLDER = "\ue000";
const PLACEHOLDER_IN_REGEX = /\\?\ue000/g;

const nameReaders = new WeakMap<Glob, NameReader>();

function regexWithGroups(glob: string, ignoresCase: boolean): SafeRegex {
  const { source } = picomatch.makeRe(glob, { dot: true, nonegate: true, fastpaths: false });
  const [first, ...others] = source.split(PLACEHOLDER_IN_REGEX);
  const grouped = others.map((after, index) => `(?<n${index}>[^/]+?)${after}`);
  return new SafeRegex(first + grouped.join(""), ignoresCase ? "i" : "");
}

function nameReaderOf({ source }: Glob, ignoresCase: boolean): NameReader {
  const marked = normalized(withPlainBrackets(source)).replace(NAME, PLACEHOLDER);
  // The fixed start ends before the first name's segment, or before an earlier wildcard.
  const folders = marked.slice(0, marked.lastIndexOf("/", marked.indexOf(PLACEHOLDER)) + 1);
  const { base } = picomatch.scan(`${folders}*`, { nonegate: true });
  const rest = marked.slice(base.length).replace(/^(?:\.?\/)+/, "") || PLACEHOLDER;
  const regexes = withBelow(rest).map((glob) => regexWithGroups(glob, ignoresCase));
  return { base: unescaped(base), regexes };
}

/** What the glob's names stand for in this path. Undefined when the glob does not match it. */
export function valuesIn(glob: Glob, path: string, paths: Paths): Values | undefined {
  const reader = remembered(nameReaders, glob, () => nameReaderOf(glob, paths.ignoresCase));
  const root = paths.root(glob.root);
  const start = paths.fromShell(reader.base || ".", root);
  const own = fileInTreeOf(root, path, paths) ?? path;
  let below = paths.within(start, own) ?? paths.within(paths.real(start), own);
  below ??= paths.within(start, path);
  if (glob.source.startsWith("**")) below ??= path;
  if (below === undefined) return undefined;
  const groups = reader.regexes.map((regex) => regex.find(below)).find(Boolean)?.groups;
  if (!groups) return undefined;
  const values = namesIn(glob.source).map((name, index): Values => {
    // In `{src/<name>.ts,lib/<name>.js}`, only one of the two has a value.
    const value = groups[`n${index}`];
    return value ? { [name]: value } : {};
  });
  return merged(...values);
}
