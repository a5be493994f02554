/** The rules that hold for a change: those of the working directory, and those of its packages. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isError } from "../../base/problems.ts";
import { ConfigLoader, type Loaded } from "../../config/load/loader.ts";
import { foldersUpFrom } from "../../config/load/places.ts";
import { decoded, type FileContent, MISSING, readRuleFile } from "../../config/load/read.ts";
import { bytesAt, filesAt, type Range } from "../../facts/git/range.ts";
import { realPathOf } from "../../facts/git/repository.ts";
import type { Config } from "../../language/rule.ts";
import { type Invocation, shownPath } from "../invocation.ts";
import { printDiagnostic } from "../output/frame.ts";
import { loadRules, reportSkipped, whatIsOff } from "../rules.ts";
import { GIT_SECONDS, withSlashes } from "./change.ts";

const PROJECT_FOLDER = ".pi";

/** The files that git tracks at the ends of a range, by absolute path. */
interface Tracked {
  readonly range: Range;
  readonly atBase: ReadonlySet<string>;
  readonly atEnd: ReadonlySet<string>;
  readonly checkedOut: ReadonlySet<string>;
}

const faultyFilesIn = ({ diagnostics }: Loaded): Set<string> =>
  new Set(diagnostics.filter(isError).map(({ file }) => file));

export class RuleFiles {
  /** A rule file that is used has an error, so some rules did not run. */
  hasError = false;
  /** The range leaves a rule file with an error. */
  bringsError = false;
  readonly #root: string;
  readonly #invocation: Invocation;
  readonly #tracked: Tracked | undefined;

  private constructor(root: string, invocation: Invocation, tracked?: Tracked) {
    this.#root = root;
    this.#invocation = invocation;
    this.#tracked = tracked;
  }

  /** For a range, rules are read as its base has them, so a change cannot switch off its check. */
  static async open(root: string, invocation: Invocation, range?: Range): Promise<RuleFiles> {
    if (!range) return new RuleFiles(root, invocation);
    const [atBase, atEnd, checkedOut] = await Promise.all(
      [range.base, range.end, "HEAD"].map(async (commit) => {
        const names = await filesAt(root, commit, GIT_SECONDS);
        return new Set(names.map((name) => join(root, name)));
      }),
    );
    return new RuleFiles(root, invocation, { range, atBase, atEnd, checkedOut });
  }

  /** The folders above these files that may have rule files, which `cwd` does not load. */
  async packagesOf(paths: readonly string[]): Promise<string[]> {
    const { flags, io } = this.#invocation;
    if (flags.config) return [];
    const folders = new Set(paths.map((path) => dirname(resolve(path))));
    const above = new Set([...folders].flatMap(foldersUpFrom));
    for (const folder of foldersUpFrom(io.cwd)) above.delete(folder);
    const offDisk = this.#tracked?.atBase ?? await new ConfigLoader().leftOutOf(this.#root);
    const inGit = [...offDisk].filter((file) => file.includes(PROJECT_FOLDER));
    const known = new Set(inGit.flatMap(foldersUpFrom));
    return [...above].filter((folder) => {
      const own = join(folder, PROJECT_FOLDER);
      return known.has(own) || existsSync(own);
    });
  }

  /** What a session that starts in this folder would go by. Faults are told on standard error. */
  async configIn(cwd: string): Promise<Config> {
    const loaded = this.#tracked ? await this.#loadForRange(cwd) : await this.#load(cwd);
    reportSkipped(loaded, this.#invocation);
    this.hasError ||= faultyFilesIn(loaded).size > 0;
    const off = whatIsOff(loaded.config);
    if (off && cwd === this.#invocation.io.cwd) this.#invocation.err.line(off);
    return loaded.config;
  }

  #load(cwd: string, loader?: ConfigLoader): Promise<Loaded> {
    const invocation = this.#invocation;
    // The real `Io` has getters that must not run before they are needed.
    const io = Object.create(invocation.io, { cwd: { value: cwd } });
    return loadRules({ ...invocation, io }, [], loader);
  }

  async #loadForRange(cwd: string): Promise<Loaded> {
    const { err, io } = this.#invocation;
    const { atBase, atEnd } = this.#tracked!;
    const loadWith = (isFromEnd: (file: string) => boolean): Promise<Loaded> => {
      const read = (file: string): FileContent => this.#read(file, isFromEnd(file));
      const known = [...atBase].filter((file) => !isFromEnd(file));
      return this.#load(cwd, new ConfigLoader(read, [...known, ...[...atEnd].filter(isFromEnd)]));
    };

    // The change that mends a rule file has to be able to pass.
    const ofBase = await loadWith(() => false);
    const faulty = [...faultyFilesIn(ofBase)].filter((file) => atBase.has(file));
    for (const file of faulty) {
      const name = shownPath(file, io);
      err.line(`${name} has an error in the range's base, so it is read as the range leaves it.`);
    }
    const loaded = faulty.length > 0 ? await loadWith((file) => faulty.includes(file)) : ofBase;
    this.#reportNewErrors(await loadWith(() => true), faultyFilesIn(loaded));
    return loaded;
  }

  #reportNewErrors({ diagnostics, leftOut }: Loaded, told: ReadonlySet<string>): void {
    const { err, io } = this.#invocation;
    const ofOthers = leftOut.filter(({ isOlderFormat }) => isOlderFormat).map(({ file }) => file);
    for (const diagnostic of diagnostics.filter(isError)) {
      if (told.has(diagnostic.file) || ofOthers.includes(diagnostic.file)) continue;
      printDiagnostic(err, diagnostic, io);
      this.bringsError = true;
    }
  }

  #read(file: string, isFromEnd: boolean): FileContent {
    const { flags, io } = this.#invocation;
    const { range, atBase, atEnd, checkedOut } = this.#tracked!;
    const name = withSlashes(relative(this.#root, file));
    if (name.startsWith("../") || isAbsolute(name)) return readRuleFile(file);
    const bytes = bytesAt(this.#root, isFromEnd ? range.end : range.base, name);
    if (bytes) return decoded(bytes);
    if (bytes === undefined) return readRuleFile(file);
    if ((isFromEnd ? atEnd : atBase).has(file)) {
      return { fault: "git has lost the content of this file; run `git fsck`" };
    }
    // What git does not track, such as an installed package, is no part of the change.
    const isTracked = [file, resolve(realPathOf(file))].some((path) =>
      [atBase, atEnd, checkedOut].some((files) => files.has(path))
    );
    const isNamed = flags.config?.some((named) => resolve(io.cwd, named) === file);
    return isTracked && !isNamed ? { ...MISSING, isOfCommit: true } : readRuleFile(file);
  }
}
