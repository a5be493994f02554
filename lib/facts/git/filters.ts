/** Git's clean filters. `git status` is run without them, as Git LFS would write in `.git`. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { ownStatsOf, statsOf } from "../../matcher/files/disk.ts";
import { indexEntriesOf } from "./index_file.ts";
import { isLink, type Version } from "./objects.ts";
import { git, gitBytes, gitFields } from "./run.ts";

/** Plain data, which holds until one of git's config files changes. */
export interface FilterFacts {
  readonly names: readonly string[];
  readonly configFiles: readonly string[];
  readonly stamp: string;
}

function stampOfAll(files: readonly string[]): string {
  return files.map((file) => statsOf(file)).map((stats) => `${stats?.size}@${stats?.ctimeMs}`)
    .join();
}

/** Git names only the files that hold a setting, and these may get their first. */
function usualConfigFiles(): string[] {
  const { XDG_CONFIG_HOME = join(homedir(), ".config"), GIT_CONFIG_GLOBAL } = process.env;
  const global = GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig");
  return [global, join(XDG_CONFIG_HOME, "git/config"), "/etc/gitconfig"];
}

/** By root, the latest answer in this process. */
const LATEST = new Map<string, FilterFacts>();

/** @param stored An earlier process's answer for this root, which is given again if it still holds. */
export async function filterFactsOf(
  root: string,
  seconds?: number,
  stored?: FilterFacts,
): Promise<FilterFacts> {
  const known = LATEST.get(root) ?? stored;
  const stillHolds = known !== undefined && known.stamp === stampOfAll(known.configFiles);
  const facts = stillHolds ? known : await askForFilters(root, seconds);
  LATEST.set(root, facts);
  return facts;
}

async function askForFilters(root: string, seconds: number | undefined): Promise<FilterFacts> {
  const args = ["config", "-z", "--list", "--name-only", "--show-origin"];
  const fields = await gitFields(root, args, { seconds });
  const files = new Set(usualConfigFiles());
  const names = new Set<string>();
  for (const field of fields) {
    if (field.startsWith("file:")) files.add(resolve(root, field.slice("file:".length)));
    if (field.startsWith("filter.")) names.add(field.slice(0, field.lastIndexOf(".")));
  }
  const configFiles = [...files];
  return { names: [...names], configFiles, stamp: stampOfAll(configFiles) };
}

/** The settings that switch those filters off for one run of git. */
export function withoutFilters({ names }: FilterFacts): string[] {
  return names.flatMap((name) => [`${name}.clean=`, `${name}.process=`, `${name}.required=false`]);
}

/**
 * The ids that git would give these files, with their line ends converted and in its own hash. It
 * runs no filter. There are none if git fails, as when a file is gone by now.
 */
export async function gitIdsOf<File extends { readonly path: string; readonly stamp?: Version }>(
  root: string,
  files: readonly File[],
): Promise<Map<File, string>> {
  // Git would follow a link, and takes one path on a line.
  const plain = files.filter(({ path, stamp }) => stamp && !isLink(stamp) && !/[\n\r]/.test(path));
  if (plain.length === 0) return new Map();
  const input = plain.map(({ path }) => `.${path.slice(root.length)}\n`).join("");
  const args = ["hash-object", "--stdin-paths"];
  const output = await filterFactsOf(root)
    .then((filters) => gitBytes(root, args, { input, settings: withoutFilters(filters) }))
    .catch(() => "");
  const ids = `${output}`.split("\n").filter(Boolean);
  return new Map(ids.map((id, index) => [plain[index], id]));
}

/** By file, and then by attribute. One that is unspecified is left out. */
export async function attributesOf(
  root: string,
  names: readonly string[],
  attributes: readonly string[],
  seconds?: number,
): Promise<Map<string, Record<string, string>>> {
  const found = new Map<string, Record<string, string>>();
  if (names.length === 0) return found;
  const input = names.map((name) => `${name}\0`).join("");
  const args = ["check-attr", "-z", "--stdin", ...attributes];
  const fields = await gitFields(root, args, { input, seconds });
  for (let index = 0; index < fields.length; index += 3) {
    const [name, attribute, value] = fields.slice(index, index + 3);
    if (value !== "unspecified") found.set(name, { ...found.get(name), [attribute]: value });
  }
  return found;
}

/** Those of the files whose text in git is not their text on the disk, as under Git LFS. */
export async function filteredAmong(
  root: string,
  names: readonly string[],
  seconds?: number,
): Promise<string[]> {
  const attributes = await attributesOf(root, names, ["filter", "ident"], seconds);
  return [...attributes]
    .filter(([, values]) => Object.values(values).some((value) => value !== "unset"))
    .map(([name]) => name);
}

export interface FilteredFile {
  readonly name: string;
  readonly filter: string;
  /** Where its content is now. */
  readonly contentFile: string;
}

/**
 * Whether its filter turns the file into that blob. LFS is not run, as it would write in `.git`.
 */
export async function cleansTo(root: string, file: FilteredFile, id: string): Promise<boolean> {
  const { name, filter, contentFile } = file;
  if (filter !== "lfs") {
    const cleaned = await git(root, "hash-object", `--path=${name}`, "--", contentFile);
    return cleaned.trim() === id;
  }
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(contentFile)) hash.update(chunk);
  const pointer = await git(root, "cat-file", "blob", id);
  return pointer.includes(`\noid sha256:${hash.digest("hex")}\n`);
}

/**
 * With its filter off, a file that was only touched looks changed. This finds those among the
 * files. It runs a filter other than LFS, but only for a file whose size is still the same.
 *
 * @param committed By name, the ids to go by for files that have left the index, and so have no size.
 */
export async function onlyTouchedAmong(
  root: string,
  names: readonly string[],
  committed?: ReadonlyMap<string, string | undefined>,
): Promise<Set<string>> {
  const attributes = await attributesOf(root, names, ["filter"]);
  const indexed = await indexEntriesOf(root, [...attributes.keys()]);
  const touched = new Set<string>();
  for (const [name, { filter }] of attributes) {
    const entry = indexed.get(name);
    const stats = ownStatsOf(join(root, name));
    const id = entry?.id ?? committed?.get(name);
    if (!id || !stats?.isFile() || (entry && stats.size !== entry.size)) continue;
    const file = { name, filter, contentFile: join(root, name) };
    if (await cleansTo(root, file, id).catch(() => false)) touched.add(name);
  }
  return touched;
}
