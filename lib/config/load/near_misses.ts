/** Finds files that look meant for pi-collie and are not read, for their name or their folder. */
import { basename, dirname, extname, join } from "node:path";
import { closest } from "../../base/phrases.ts";
import { localDisk, namesIn, statsOf } from "../../matcher/files/disk.ts";
import { aboutFile, type Diagnostic } from "../diagnostics.ts";
import type { FileScope } from "../formats/table.ts";
import { collieFolder, foldersUpFrom, placesIn, projectFolders, type Roots } from "./places.ts";

/** The files that pi-collie itself stores in the agent directory. They hold no rules. */
export const OWN_FILES = { trust: "collie-trust.json", installs: "collie-installs.json" } as const;

const DATA_FILE = /\.(?:josn|ya?ml|toml|txt)$|^\.?collie(?:rc)?$/i;
const NOT_RULES = /(?:\b|_)(?:example|sample|schema|state)s?\b|^\.[#_]/i;
const STEMS = ["collie", "pi-collie", "whoasked", "pi-whoasked", "shepherd", "shepherd-rules"];

/** Which of our files a name is likely meant for. `rules.json` counts only in a folder of Pi's. */
function stemOf(name: string, isPiFolder: boolean): string | undefined {
  const holdsData = DATA_FILE.test(name) || closest(extname(name).slice(1), ["json", "jsonc"]);
  if (!holdsData || NOT_RULES.test(name)) return undefined;
  const stem = name.replace(/^\./, "").replace(/(?:rc)?(?:\..*)?$/, "").toLowerCase();
  if (!isPiFolder) return STEMS.find((known) => stem === known);
  if (stem === "rules" || stem === "rule") return "shepherd";
  return closest(stem, STEMS) ?? STEMS.find((known) => stem.startsWith(known));
}

const isFile = (path: string): boolean => statsOf(path)?.isFile() === true;

/** The folders in which someone might put a rule file of this scope. */
function likelyFolders(scope: FileScope, roots: Roots): string[] {
  const home = collieFolder(scope, roots);
  const extensions = scope === "global" ? join(home, "extensions") : home;
  const inside = [
    dirname(extensions),
    extensions,
    join(extensions, "shepherd"),
    join(extensions, "collie"),
  ];
  if (scope === "project") return [roots.cwd, ...inside];
  return basename(dirname(home)) === ".pi" ? [dirname(home), ...inside] : inside;
}

function missesIn(scope: FileScope, roots: Roots): Diagnostic[] {
  const places = placesIn(scope, roots);
  return likelyFolders(scope, roots).flatMap((folder) =>
    namesIn(folder).toSorted().flatMap((name) => {
      const stem = stemOf(name, folder !== roots.cwd);
      if (!stem) return [];
      const candidates = places.filter(({ format }) => stem.includes(format!));
      const meant = stem.includes("collie") ? candidates.at(-1)! : candidates[0];
      const message = `this file is not read; if it holds rules, they belong in ${meant.file}`;
      return [aboutFile("warning", join(folder, name), message)];
    })
  );
}

/** Above the repository's root, or where there is no repository. */
function missesAbove(roots: Roots): Diagnostic[] {
  const cause = "this file is not read, as project rules come from the working directory, " +
    "and the folders above it in the same git repository";
  return foldersUpFrom(roots.cwd).slice(1).flatMap((cwd) =>
    placesIn("project", { ...roots, cwd }).map(({ file }) =>
      aboutFile("warning", file, `${cause}; start in ${cwd}`)
    )
  );
}

/** @param named More files that are read. */
export function nearMisses(roots: Roots, named: readonly string[] = []): Diagnostic[] {
  const projects = projectFolders(roots.cwd).map((cwd) => ({ ...roots, cwd }));
  const candidates = [
    ...missesIn("global", roots),
    ...projects.flatMap((project) => missesIn("project", project)),
    ...missesAbove(projects[0]),
  ];
  const usual = [
    ...placesIn("global", roots),
    ...projects.flatMap((project) => placesIn("project", project)),
  ];
  const own = Object.values(OWN_FILES).map((name) => join(roots.agentDir, name));
  // A file may be read through a link, or under a name in another case.
  const read = [...usual.map(({ file }) => file), ...named, ...own].filter(isFile);
  const seen = new Set(read.map(localDisk.realPath));
  const misses: Diagnostic[] = [];
  for (const candidate of candidates.filter(({ file }) => isFile(file))) {
    const real = localDisk.realPath(candidate.file);
    if (!seen.has(real)) misses.push(candidate);
    seen.add(real);
  }
  return misses;
}
