/** Reads what each `<name>` of a glob stands for in a path. */
import picomatch from "picomatch";
import { remembered } from "../../base/values.ts";
import { SafeRegex } from "../regex/safe_regex.ts";
import { type Glob, normalized } from "./glob.ts";
import { merged, NAME, namesIn, type Values, withBelow, withPlainBrackets } from "./glob_names.ts";
import type { Paths } from "./paths.ts";

/** It passes through the glob library as a plain word, and then becomes a group. */
const MARK = "\ue000";
const READERS = new WeakMap<Glob, { base: string; regexes: SafeRegex[] }>();

function readerOf({ source }: Glob, ignoresCase: boolean): { base: string; regexes: SafeRegex[] } {
  const marked = normalized(withPlainBrackets(source)).replace(NAME, MARK);
  const folders = marked.slice(0, marked.lastIndexOf("/", marked.indexOf(MARK)) + 1);
  const { base } = picomatch.scan(`${folders}*`, { nonegate: true });
  const regexes = withBelow(marked.slice(base.length).replace(/^(?:\.?\/)+/, "") || MARK).map((rest) => {
    let count = 0;
    const regex = picomatch.makeRe(rest, { dot: true, nonegate: true, fastpaths: false }).source;
    return new SafeRegex(regex.replace(/\\?\ue000/g, () => `(?<n${count++}>[^/]+?)`), ignoresCase ? "i" : "");
  });
  return { base: base.replace(/\\(.)/g, "$1"), regexes };
}

/** What the glob's names stand for in this path. Undefined when the glob does not match it. */
export function valuesIn(glob: Glob, path: string, paths: Paths): Values | undefined {
  const { base, regexes } = remembered(READERS, glob, () => readerOf(glob, paths.ignoresCase));
  const start = paths.fromShell(base || ".", paths.root(glob.root));
  const below = paths.within(start, path) ?? paths.within(paths.real(start), path) ??
    (glob.source.startsWith("**") ? path : undefined);
  const groups = below === undefined ? undefined : regexes.map((regex) => regex.find(below)).find(Boolean)?.groups;
  if (!groups) return undefined;
  // In `{src/<name>.ts,lib/<name>.js}`, only one of the two has a value.
  return merged(
    ...namesIn(glob.source).map((name, at): Values => groups[`n${at}`] ? { [name]: groups[`n${at}`] } : {}),
  );
}
