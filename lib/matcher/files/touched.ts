/** From the words that name files to the files that a call touches. */
import { posix } from "node:path";
import type { Command } from "../shell/command.ts";
import type { FileUse, UsedWord } from "../shell/files.ts";
import { joinDirectory } from "../shell/state.ts";
import type { Paths } from "./paths.ts";
import { expandWildcards, filesBelow } from "./wildcards.ts";

export interface TouchedFile {
  readonly path: string;
  /** Where links lead. */
  readonly real: string;
  reads: boolean;
  writes: boolean;
  removes: boolean;
  /** Whatever lies below it is touched too. */
  isTree: boolean;
  /** When its folder is unknown: the rest of its path, and a folder that it lies below, if any. */
  readonly floats?: { readonly tail: string; readonly below?: string };
  /** For a wildcard whose search of the disk was cut short: the whole wildcard, as an absolute path. */
  readonly unsearched?: string;
  /** Not named itself, but taken in with a folder or a search. */
  readonly isSwept: boolean;
  word: UsedWord;
  readonly command: Command | undefined;
  readonly order: number;
}

type Found = Pick<TouchedFile, "path" | "floats" | "unsearched"> & {
  readonly isTree?: boolean;
  readonly isSwept?: boolean;
};

/** Past this many files in one line, the rest are matched without looking at the disk. */
const MOST_LOOKED_UP = 2000;
/** Walks of whole folders, in one line. */
const MOST_WALKS = 32;

function floating(paths: Paths, { word, directory }: FileUse, path: string): Found["floats"] {
  if (word.isLiteral) return undefined;
  const spelled = joinDirectory(paths.expand(directory), word.value);
  const tail = /[$`][^/]*\/(?:\.\.?\/)*([^$`]+)$/.exec(paths.expand(spelled))?.[1];
  if (tail !== undefined) return { tail };
  const [, below, rest] = word.isGlob && /^([^*?]*)\/(?:[^/]*[*?][^/]*\/)+(.+)$/.exec(path) || [];
  return rest === undefined ? undefined : { tail: rest, below };
}

class Finder {
  readonly #paths: Paths;
  #walks = 0;

  constructor(paths: Paths) {
    this.#paths = paths;
  }

  find(use: FileUse, mayLook: boolean): Found[] {
    const { word, directory } = use;
    const disk = mayLook ? this.#paths.disk : undefined;
    const path = this.#paths.fromShell(word.value, directory);
    if (word.mayBeRef && !disk?.kind(path)) return [];
    // After `cp .env .env.bak` there is no `.env.bak/.env`.
    const parent = word.isGuess ? posix.dirname(path) : "";
    if (posix.extname(parent) !== "" && disk?.kind(parent) !== "folder") return [];
    const floats = floating(this.#paths, use, path);
    if (!word.isGlob) return this.#withTree({ path, floats }, use, mayLook);

    const isDeep = word.value.includes("**");
    const mayWalk = disk && (!isDeep || this.#walks++ < MOST_WALKS);
    const listing = mayWalk ? expandWildcards(disk, path, this.#paths.place.isBuildOutput) : undefined;
    const { isSwept } = word;
    return [
      // The wildcard is kept as a name too, so that `*.pem` meets a rule on `*.pem` whatever the disk has.
      {
        path: path.replaceAll("/**/", "/"),
        floats: listing?.isWhole && floats?.below !== undefined ? undefined : floats,
        unsearched: this.#paths.disk && !listing?.isWhole ? path : undefined,
        isSwept,
      },
      ...(listing?.paths ?? []).flatMap((each) => this.#withTree({ path: each, isSwept }, use, mayLook)),
    ];
  }

  /** A copied folder stands for the files in it, or for anything below it when those are unknown. */
  #withTree(found: Found, { word, directory, access }: FileUse, mayLook: boolean): Found[] {
    if (word.treeOf === undefined || access === "removes") return [found];
    const source = access === "reads" ? found.path : this.#paths.fromShell(word.treeOf, directory);
    const disk = mayLook ? this.#paths.disk : undefined;
    const kind = disk?.kind(source);
    // Given a folder that exists, `cp -r a b` writes `b/a` and not `b`.
    const goesInside = access === "writes" && word.isGuess === undefined && disk?.kind(found.path) === "folder";
    if (kind === "file" || goesInside) return [found];
    const listing = kind && this.#walks++ < MOST_WALKS ? filesBelow(disk!, source) : undefined;
    const below = listing?.paths.map((path) => ({
      path: posix.join(found.path, path.slice(source.length)),
      isSwept: true,
    }));
    return [{ ...found, isTree: !listing?.isWhole }, ...below ?? []];
  }
}

/** One entry for each file of each command. */
export function touchedBy(uses: readonly FileUse[], paths: Paths): TouchedFile[] {
  const finder = new Finder(paths);
  const files = new Map<string, TouchedFile>();
  for (const [index, use] of uses.entries()) {
    const { access, word, command, order } = use;
    for (const found of finder.find(use, index < MOST_LOOKED_UP)) {
      const { path, floats, unsearched, isTree = false, isSwept = false } = found;
      const key = `${order} ${command?.words[0].span.start} ${path}`;
      let file = files.get(key);
      if (!file) {
        const real = isSwept || files.size >= MOST_LOOKED_UP ? path : paths.real(path);
        file = {
          path,
          real,
          reads: false,
          writes: false,
          removes: false,
          isTree,
          floats,
          unsearched,
          isSwept,
          word,
          command,
          order,
        };
        files.set(key, file);
      }
      file[access] = true;
      file.isTree ||= isTree;
      if (access === "removes") file.writes = file.isTree = true;
      if (access !== "reads") file.word = word;
    }
  }
  return [...files.values()];
}
