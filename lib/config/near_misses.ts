import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { localDisk } from "../matcher/disk.ts";
import { aboutFile, type Diagnostic } from "./diagnostics.ts";
import { collieFolder, type FileScope, placesIn, type Roots } from "./places.ts";
import { closest } from "./suggest.ts";

const DATA_FILE = /\.(?:jsonc?|json5|jsonl|ya?ml|toml|txt|jsn|josn)$/i;
const NOT_RULES = /example|sample|schema|state|^\.#/i;
const STEMS = ["collie", "pi-collie", "whoasked", "pi-whoasked", "shepherd", "shepherd-rules"];

/** Which of our files a name is likely meant for. `rules.json` counts only in a folder of Pi's. */
function stemOf(name: string, isPiFolder: boolean): string | undefined {
  if (NOT_RULES.test(name) || !(DATA_FILE.test(name) || /^\.?collie(?:rc)?$/.test(name))) return undefined;
  const stem = name.replace(/^\./, "").replace(/\..*/, "").toLowerCase();
  if (!isPiFolder) return STEMS.find((known) => stem === known);
  if (stem === "rules" || stem === "rule") return "shepherd";
  return closest(stem, STEMS) ?? STEMS.find((known) => stem.startsWith(known));
}

function missesIn(scope: FileScope, roots: Roots, isRead: ReadonlySet<string>): Diagnostic[] {
  const home = collieFolder(scope, roots);
  const extensions = scope === "global" ? join(home, "extensions") : home;
  const folders = [dirname(extensions), extensions, ...["shepherd", "collie"].map((name) => join(extensions, name))];
  const places = placesIn(scope, roots);
  return [...scope === "project" ? [roots.cwd] : [], ...folders].flatMap((folder) =>
    localDisk.list(folder).flatMap((name) => {
      const file = join(folder, name);
      const stem = stemOf(name, folder !== roots.cwd);
      if (!stem || isRead.has(file)) return [];
      const candidates = places.filter(({ format }) => stem.includes(format!));
      const meant = stem.includes("collie") ? candidates.at(-1)! : candidates[0];
      return [aboutFile("warning", file, `this file is not read; if it holds rules, move it to ${meant.file}`)];
    })
  );
}

/** Files that look like rule files but are not read, by their name or their folder. */
export function nearMisses(roots: Roots): Diagnostic[] {
  const scopes = ["global", "project"] as const;
  const isRead = new Set(scopes.flatMap((scope) => placesIn(scope, roots)).map(({ file }) => file));
  const misses = scopes.flatMap((scope) => missesIn(scope, roots, isRead));
  for (let below = roots.cwd, cwd = dirname(below); cwd !== below; below = cwd, cwd = dirname(cwd)) {
    const above = placesIn("project", { ...roots, cwd }).filter(({ file }) => !isRead.has(file) && existsSync(file));
    const message = `this file is not read, as project rules come from the folder that Pi starts in; start in ${cwd}`;
    misses.push(...above.map(({ file }) => aboutFile("warning", file, message)));
  }
  return [...new Map(misses.map((miss) => [miss.file, miss])).values()];
}
