/** Turns a path as a tool or a shell has it into an absolute one, on any platform. */
import { posix, win32 } from "node:path";
import { fileURLToPath } from "node:url";
import { unlessFails } from "../../base/failure.ts";
import { remembered } from "../../base/values.ts";

import process from "node:process";

export interface DiskEntry {
  readonly name: string;
  /** False for a link to a folder. */
  readonly isFolder: boolean;
}

/** What matching asks of the file system, by absolute paths. None of it may throw. */
export interface Disk {
  /** Where a path leads through symbolic links, whether or not the file exists. */
  realPath(path: string): string;
  list(folder: string): readonly DiskEntry[];
  kind(path: string): "file" | "folder" | undefined;
  /**
   * Undefined for a file that is too large or unreadable. A disk without it is not as it was at the
   * call.
   */
  read?(path: string): string | undefined;
}

export interface Place {
  readonly cwd: string;
  readonly home: string;
  /** The repository's root, when that is above `cwd`. */
  readonly project?: string;
  readonly disk?: Disk;
  /** The shell's environment. Only a folder at the start of a path is taken from it. */
  readonly variables?: Readonly<Record<string, string | undefined>>;
  /**
   * Whether a build makes the folder or file of this name again. A search of the disk takes such
   * folders last.
   */
  isBuildOutput?(name: string): boolean;
  /**
   * The file itself, or the folder above it, that git ignores. Only a host that has looked can
   * tell.
   */
  ignoredPartOf?(path: string): string | undefined;
}

export interface Checkout {
  readonly root: string;
  /** The git folder that all work trees of the repository share. */
  readonly repository: string;
}

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\)/;
/** Git Bash, WSL and Cygwin each have a spelling for a drive. */
const SHELL_DRIVE = /^\/(?:mnt\/|cygdrive\/)?([A-Za-z])(?:\/|$)/;
/** Absolute, with no `.`, `..`, backslash or empty name in it. */
const RESOLVED = /^(?:\/(?!\.\.?(?:\/|$))[^/\\]+)+$/;
const slashed = (path: string): string => path.replaceAll("\\", "/");

function resolve(base: string, path: string): string {
  if (!WINDOWS_ROOT.test(base) && !WINDOWS_ROOT.test(path)) {
    const joined = path[0] === "/" ? path : path === "." ? base : `${base}/${path}`;
    return joined.length < 1024 && RESOLVED.test(joined) ? joined : posix.resolve(base, path);
  }
  return slashed(
    win32.resolve(base, path.replace(SHELL_DRIVE, (_, drive) => `${drive.toUpperCase()}:/`)),
  );
}

/** The path itself, or the nearest folder above it, that is among the places. */
export function nearestAmong(
  places: { has(path: string): boolean },
  path: string,
): string | undefined {
  for (let each = path;; each = posix.dirname(each)) {
    if (places.has(each)) return each;
    if (each === posix.dirname(each)) return undefined;
  }
}

/** Resolves paths as file tools and the shell do. Results are absolute, with forward slashes. */
export class Paths {
  readonly place: Place;
  readonly disk: Disk | undefined;
  // Most calls never ask about a path, so nothing is worked out before one does.
  #cwd: string | undefined;
  #home: string | undefined;
  #ignoresCase: boolean | undefined;
  #real: Map<string, string> | undefined;
  #checkouts: Map<string, Checkout | undefined> | undefined;

  constructor(place: Place) {
    this.place = place;
    this.disk = place.disk;
  }

  get cwd(): string {
    return this.#cwd ??= resolve(this.place.cwd, ".");
  }

  get home(): string {
    return this.#home ??= resolve(this.place.home, ".");
  }

  /** By a folder, the nearest git checkout, for the folders that have been looked up. */
  get checkouts(): Map<string, Checkout | undefined> {
    return this.#checkouts ??= new Map();
  }

  /** As Windows and macOS do by default. */
  get ignoresCase(): boolean {
    return this.#ignoresCase ??= WINDOWS_ROOT.test(this.cwd) || process.platform === "darwin" ||
      this.cwd.startsWith("/Users/");
  }

  fold(path: string): string {
    return this.ignoresCase ? path.toLowerCase() : path;
  }

  /** The real path of the repository's root, or else of the working directory. */
  get project(): string {
    return this.real(this.root(this.place.project));
  }

  /** A rule's root, which by default is the working directory. */
  root(given: string | undefined): string {
    return given === undefined ? this.cwd : resolve(given, ".");
  }

  /** `path` relative to `folder`, when it is that folder or lies below it. */
  within(folder: string, path: string): string | undefined {
    const outer = this.fold(folder);
    const inner = this.fold(path);
    if (!inner.startsWith(outer)) return undefined;
    if (inner.length === outer.length) return ".";
    if (outer.endsWith("/")) return path.slice(folder.length);
    return inner[outer.length] === "/" ? path.slice(folder.length + 1) : undefined;
  }

  /** A tool's path may start with `~`, or be a file URL. */
  fromTool(path: string): string {
    if (!path.startsWith("file://")) {
      const isInHome = /^~(?:$|[\\/])/.test(path);
      return resolve(this.cwd, isInHome ? this.home + path.slice(1) : path);
    }
    const local = unlessFails(() => fileURLToPath(path)) ?? path;
    // Away from Windows, a URL's drive letter comes back behind a slash.
    return resolve(
      this.cwd,
      WINDOWS_ROOT.test(this.cwd) ? local.replace(/^\/(?=[A-Za-z]:)/, "") : local,
    );
  }

  /** A word with the folder that it starts with spelled out, where that is known. */
  expand(word: string): string {
    if (word[0] !== "~" && word[0] !== "$") return word;
    if (word.startsWith("~/")) return this.home + word.slice(1);
    return word.replace(
      /^(?:~|\$(\w+)|\$\{(\w+)\}|\$\((pwd)\))(?=$|\/)/,
      (written, plain, braced, pwd) => {
        const name = plain ?? braced ?? (pwd ? "PWD" : "HOME");
        if (name === "HOME" || name === "PWD") return name === "HOME" ? this.home : ".";
        const value = this.place.variables?.[name] || (name === "TMPDIR" ? "/tmp" : "");
        return value.startsWith("/") || WINDOWS_ROOT.test(value) ? value : written;
      },
    );
  }

  fromShell(word: string, directory: string): string {
    return resolve(
      directory ? resolve(this.cwd, this.expand(directory)) : this.cwd,
      this.expand(word),
    );
  }

  /** Whether a word leads through a folder that only running the line would tell. */
  isUnknown(word: string): boolean {
    return /[$`]/.test(word) && /[$`]/.test(this.expand(word));
  }

  real(path: string): string {
    if (!this.disk) return path;
    return remembered(this.#real ??= new Map(), path, () => {
      const real = this.disk!.realPath(path);
      return real === path ? path : resolve(real, ".");
    });
  }

  /** The path and its link target, each also relative to the root when it lies inside. */
  spellings(path: string, root: string = this.cwd): string[] {
    const real = this.real(path);
    const all = [this.within(root, path), path, this.within(this.real(root), real), real];
    return [...new Set(all)].filter((spelling) => spelling !== undefined);
  }

  /** A path from a tool call, for regexes: as written too. */
  toolSpellings(written: string, root: string): string[] {
    return [...new Set([slashed(written), ...this.spellings(this.fromTool(written), root)])];
  }
}
