import { posix } from "node:path";
import picomatch from "picomatch";
import { SafeRegex } from "../regex/safe_regex.ts";
import type { Paths } from "./paths.ts";

/** Plain data, so that the glob library loads only once a tool is called. */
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
  /** When its folder is unknown: the rest of its path, and a folder that it lies below, if any. */
  readonly floats?: { readonly tail: string; readonly below?: string };
}

interface CompiledGlob {
  readonly ignoresCase: boolean;
  /** The fixed start, or undefined for a glob that matches anywhere. */
  readonly base: string | undefined;
  readonly rest: SafeRegex | undefined;
  readonly matchesBase: boolean;
  /** It says something of a file's own name, and not only of its folder. */
  readonly namesFile: boolean;
  /** Where `base` led the last time, which is the same for call after call. */
  from?: { readonly root: string; readonly home: string; readonly start: string };
}

/** Web frameworks name folders `(shop)` and `[...slug]`, which a glob would read as a group and a class. */
const ROUTE_NAME = /(?<![\\?*+@!])\([^()|\\]*\)|\[\[?\.\.\.\w+\]\]?/g;
/** With few runs of stars and no group, RegExp is quick on a path of usual length. */
const SIMPLE = { stars: 3, pathLength: 256 };

const compiled = new WeakMap<Glob, CompiledGlob>();

/** A glob as people write it, in the glob library's own spelling. */
export function normalized(source: string): string {
  return source.replace(/\\(?![()[\]{}!])/g, "/").replace(/\/$/, "/**").replace(/(?<!\\)\[!/g, "[^")
    .replace(ROUTE_NAME, (name) => name.replace(/[()[\]]/g, "\\$&"));
}

function compile(glob: Glob, ignoresCase: boolean): CompiledGlob {
  const source = normalized(glob.source);
  const { base, glob: rest } = picomatch.scan(source, { nonegate: true });
  const name = source.slice(source.lastIndexOf("/") + 1);
  // A plain name may be a folder's, and then covers what lies below it.
  const pattern = /[*?]/.test(name) || !rest ? rest : `${rest}/**`;
  const regexes = [...new Set([rest, pattern])].filter(Boolean)
    .map((each) => picomatch.makeRe(each, { dot: true, nonegate: true }).source);
  const isSimple = !/[(+]/.test(source) && (source.match(/\*+|(?<=\}).*?\{/g)?.length ?? 0) <= SIMPLE.stars;
  return {
    ignoresCase,
    base: source.startsWith("**") ? undefined : base.replace(/\\(.)/g, "$1"),
    rest: rest
      ? new SafeRegex(regexes.join("|"), ignoresCase ? "i" : "", isSimple ? SIMPLE.pathLength : undefined)
      : undefined,
    matchesBase: !rest || rest === "**",
    namesFile: !/^\*+$/.test(name),
  };
}

/**
 * Readies a glob for one call. Its fixed start is resolved like any path, so it may be relative, absolute or under
 * `~`, and may pass through a link. With `isCertain`, a file that only may be touched does not match.
 */
export function globMatcher(glob: Glob, paths: Paths): (file: GlobSubject, isCertain: boolean) => boolean {
  let known = compiled.get(glob);
  if (known?.ignoresCase !== paths.ignoresCase) compiled.set(glob, known = compile(glob, paths.ignoresCase));
  const { base, rest, matchesBase, namesFile } = known;
  if (base === undefined) {
    return ({ path, real }) => rest!.find(path) !== null || (real !== path && rest!.find(real) !== null);
  }

  const root = paths.root(glob.root);
  if (known.from?.root !== root || known.from.home !== paths.home || base.startsWith("$")) {
    known.from = { root, home: paths.home, start: paths.fromShell(base || ".", root) };
  }
  const { start } = known.from;
  const realStart = paths.real(start);
  const starts = realStart === start ? [start] : [start, realStart];
  const matches = (path: string, from: string): boolean => {
    const below = paths.within(from, path);
    return below !== undefined && (below === "." ? matchesBase : !rest || rest.find(below) !== null);
  };
  // Removing or copying the whole project, or the home, is other rules' business.
  const holdsStart = ({ path }: GlobSubject, from: string): boolean =>
    paths.within(path, from) !== undefined && [root, paths.home].every((each) => !paths.within(path, each));
  const mayBeInside = ({ tail, below }: NonNullable<GlobSubject["floats"]>): boolean => {
    let folder = !namesFile || !rest ? posix.dirname(start) : start;
    for (; below === undefined || paths.within(below, folder); folder = posix.dirname(folder)) {
      if (matches(posix.join(folder, tail), start)) return true;
      if (folder === posix.dirname(folder)) break;
    }
    return false;
  };
  return (file, isCertain) =>
    starts.some((from) => matches(file.path, from) || (file.real !== file.path && matches(file.real, from))) ||
    (!isCertain && ((file.isTree === true && starts.some((from) => holdsStart(file, from))) ||
      (file.floats !== undefined && mayBeInside(file.floats))));
}
