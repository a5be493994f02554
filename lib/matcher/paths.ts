import { posix, win32 } from "node:path";
import { fileURLToPath } from "node:url";
import picomatch from "picomatch";

/** The two questions that path matching asks of the file system. Neither may throw. */
export interface Disk {
  /** Where an absolute path leads through symbolic links, whether or not the file exists. */
  realPath(path: string): string;
  /** The names in a directory. */
  list(directory: string): string[];
}

export interface Place {
  readonly cwd: string;
  readonly home: string;
  readonly disk?: Disk;
}

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\)/;
const slashed = (path: string): string => path.replaceAll("\\", "/");

export function isWindowsPath(path: string): boolean {
  return WINDOWS_ROOT.test(path);
}

function resolve(base: string, path: string): string {
  const isWindows = isWindowsPath(base) || isWindowsPath(path);
  return isWindows ? slashed(win32.resolve(base, path)) : posix.resolve(base, path);
}

/** `path` relative to `directory`, when it is that directory or lies below it. */
function within(directory: string, path: string): string | undefined {
  const prefix = directory.endsWith("/") ? directory : directory + "/";
  const nocase = isWindowsPath(directory);
  const fold = (text: string): string => nocase ? text.toLowerCase() : text;
  if (fold(path) === fold(directory)) return ".";
  return fold(path).startsWith(fold(prefix)) ? path.slice(prefix.length) : undefined;
}

/** Resolves paths as Pi's tools and the shell do. Results are absolute, with forward slashes. */
export class Paths {
  readonly #place: Place;
  readonly #disk: Disk | undefined;
  // Most calls never ask about a path, so nothing is worked out before one does.
  #cwd: string | undefined;
  #home: string | undefined;
  #real: Map<string, string> | undefined;
  #listings: Map<string, string[]> | undefined;

  constructor(place: Place) {
    this.#place = place;
    this.#disk = place.disk;
  }

  get cwd(): string {
    return this.#cwd ??= resolve(this.#place.cwd, ".");
  }

  get home(): string {
    return this.#home ??= resolve(this.#place.home, ".");
  }

  /** Pi drops a leading `@`, reads odd spaces as plain ones, and takes `~` and file URLs. */
  fromTool(written: string): string {
    const path = written.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "");
    if (!path.startsWith("file://")) return resolve(this.cwd, path.replace(/^~(?=$|[\\/])/, () => this.home));
    try {
      // Away from Windows, a URL's drive letter comes back behind a slash.
      const local = fileURLToPath(path);
      return resolve(this.cwd, isWindowsPath(this.cwd) ? local.replace(/^\/(?=[A-Za-z]:)/, "") : local);
    } catch {
      return resolve(this.cwd, path);
    }
  }

  fromShell(word: string, directory: string): string {
    const expand = (path: string): string =>
      path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=$|\/)/, () => this.home)
        .replace(/^(?:\$PWD|\$\{PWD\}|\$\(pwd\))(?=$|\/)/, ".");
    return resolve(directory ? resolve(this.cwd, expand(directory)) : this.cwd, expand(word));
  }

  /** The files that a shell would put in place of wildcards in the last part of a path. */
  expandWildcards(path: string): string[] {
    const directory = posix.dirname(path);
    const names = this.#list(directory);
    const name = posix.basename(path);
    // Each star multiplies the backtracking, and this runs outside the guard.
    if (names.length === 0 || name === "" || name.length > 255 || name.split("*").length > 4) return [];
    const isMatch = picomatch(name, { noextglob: true });
    return names.filter((each) => isMatch(each)).map((each) => posix.join(directory, each));
  }

  /** False when the parent is named like a file and lists nothing, as after `cp .env .env.bak`. */
  mayHaveParent(path: string): boolean {
    const parent = posix.dirname(path);
    return posix.extname(parent) === "" || this.#list(parent).length > 0;
  }

  real(path: string): string {
    if (!this.#disk) return path;
    this.#real ??= new Map();
    if (!this.#real.has(path)) this.#real.set(path, resolve(this.#disk.realPath(path), "."));
    return this.#real.get(path)!;
  }

  /** The path and its link target, each also relative to the project when it lies inside. */
  spellings(path: string): string[] {
    const real = this.real(path);
    const all = [within(this.cwd, path), path, within(this.real(this.cwd), real), real];
    return [...new Set(all)].filter((spelling) => spelling !== undefined);
  }

  /** A path from a tool call, for regexes: as written too. */
  toolSpellings(written: string): string[] {
    return [...new Set([slashed(written), ...this.spellings(this.fromTool(written))])];
  }

  /** Whether removing `directory` takes `path` with it. Removing the project or the home is other rules' business. */
  isRemovedWith(directory: string, path: string): boolean {
    return within(directory, path) !== undefined && [this.cwd, this.home].every((root) => !within(directory, root));
  }

  #list(directory: string): string[] {
    this.#listings ??= new Map();
    if (!this.#listings.has(directory)) this.#listings.set(directory, this.#disk?.list(directory) ?? []);
    return this.#listings.get(directory)!;
  }
}
