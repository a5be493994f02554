import picomatch from "picomatch";
import type { Glob } from "./conditions.ts";
import { SafeRegex } from "./regex/safe_regex.ts";
import { isWindowsPath, type Paths } from "./paths.ts";

export interface TouchedFile {
  readonly path: string;
  readonly spellings: readonly string[];
  /** Everything below it goes too. */
  readonly isRemoved: boolean;
}

/** Web frameworks name folders `(shop)` and `[...slug]`, which a glob would read as a group and a class. */
const ROUTE_NAME = /(?<![\\?*+@!])\([^()|\\]*\)|\[\[?\.\.\.\w+\]\]?/g;

/** Each run of stars and each comma multiplies the backtracking. A group or a `+` can make it exponential. */
const MOST_CHOICES = 3;

/** Splits a rule's glob once into its fixed start and the rest. */
function compile(glob: Glob, nocase: boolean): NonNullable<Glob["compiled"]> {
  const source = glob.source.replace(/\\(?![()[\]{}*?!])/g, "/").replace(/\/$/, "/**")
    .replace(ROUTE_NAME, (name) => name.replace(/[()[\]]/g, "\\$&"));
  const { base, glob: rest } = picomatch.scan(source, { nonegate: true });
  const regex = rest ? picomatch.makeRe(rest, { dot: true, nocase, nonegate: true }) : undefined;
  return {
    base: base.replace(/\\(.)/g, "$1"),
    rest,
    regex: regex && new SafeRegex(regex.source, regex.flags, isSimple(glob) ? 256 : undefined),
  };
}

/** Whether matching a short path is sure to be quick. */
export function isSimple(glob: Glob): boolean {
  return glob.isSimple ??= !/[(+]/.test(glob.source) && (glob.source.match(/\*+|,/g)?.length ?? 0) <= MOST_CHOICES;
}

/**
 * Readies a glob for one working directory. Its fixed start is resolved like any path, so it may be relative,
 * absolute or under `~`, and may pass through a link. A glob that starts with `**` matches anywhere, and one
 * with no wildcard also matches what lies below it.
 */
export function globMatcher(glob: Glob, paths: Paths): (file: TouchedFile) => boolean {
  const nocase = isWindowsPath(paths.cwd);
  const { base, rest, regex } = glob.compiled ??= compile(glob, nocase);
  if (!base && rest.startsWith("**")) return ({ spellings }) => spellings.some((path) => regex!.find(path));

  const fold = (path: string): string => nocase ? path.toLowerCase() : path;
  const start = paths.fromShell(base || ".", "");
  const starts = [...new Set([start, paths.real(start)])].map(fold);
  const matches = (path: string, from: string): boolean => {
    if (path === from) return !regex || rest === "**";
    const prefix = from.endsWith("/") ? from : from + "/";
    return path.startsWith(prefix) && (!regex || regex.find(path.slice(prefix.length)) !== null);
  };
  return ({ path, spellings, isRemoved }) =>
    starts.some((from) =>
      spellings.some((spelling) => matches(fold(spelling), from)) || (isRemoved && paths.isRemovedWith(path, from))
    );
}
