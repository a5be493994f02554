/** Finds and reads the rule files of a place, and merges them into the configuration that runs. */
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { distinctBy, remembered } from "../../base/values.ts";
import { aboutFile, type Diagnostic } from "../diagnostics.ts";
import { type Format, FORMATS } from "../formats/table.ts";
import { type BaseSearch, type ReadPlace, withBases } from "./extends.ts";
import type { Layer } from "./layer.ts";
import { accountOf, type LeftOut } from "./left_out.ts";
import { merge, type Merged } from "./merge.ts";
import { nearMisses } from "./near_misses.ts";
import {
  type NamedFiles,
  projectFolders,
  type Roots,
  type RulePlace,
  rulePlaces,
} from "./places.ts";
import { type FileContent, readRuleFile } from "./read.ts";
import { type GoodText, type Reading, Readings, type SearchedPlace } from "./readings.ts";
import { select } from "./select.ts";
import type { SparseFiles } from "./sparse.ts";
import { isTrusted, type Trust, underTrust } from "./trust.ts";
import { counterpartOf, sparseStampOf } from "./work_tree.ts";

/** What the user can do in this host, each as a clause in the imperative. */
export interface Remedies {
  /** Gives a project's files full trust. The project's folder has been named before it. */
  readonly trust: string;
  /** Drops the guards of a rule file that is gone. */
  readonly dropLost: string;
  /** Lets in a project that got a no. Only Pi saves one, so the default is to trust it there. */
  readonly undoRefusal?: string;
}

export interface LoadOptions extends Roots, NamedFiles {
  /** Of the project in `cwd`. */
  readonly trust: Trust;
  /**
   * Of another folder: one above `cwd`, or for a linked work tree, one of the main work tree. The
   * default is the same trust.
   */
  readonly trustAbove?: (folder: string) => Trust;
  /** By the folder of a `limited` project, the ids of the privileges that got a yes. */
  readonly approved?: Readonly<Record<string, readonly string[]>>;
  /** Replaces the list of presets. */
  readonly presets?: readonly string[];
  /** Leaves the usual files of these formats to the extension that they were written for. */
  readonly skipFormats?: readonly Format[];
  /** The default is Pi's. */
  readonly remedies?: Remedies;
}

export type { SearchedPlace };

export interface Loaded extends Merged {
  /** In the order of their layers. Above `cwd`, only the files that are there. */
  readonly places: readonly SearchedPlace[];
  /** Those of the places. */
  readonly layers: readonly Layer[];
  readonly leftOut: readonly LeftOut[];
}

/** What a loader has learned that the disk may stop showing. It is plain JSON. */
export interface LoaderMemory {
  readonly version: 1;
  /** By file, its last text that parsed. */
  readonly goodTexts: Readonly<Record<string, GoodText>>;
  /** Where each entry of an `extends` led. */
  readonly bases: Readonly<Record<string, string>>;
  /** By working directory, so that moving `.git` away takes no guard with it. */
  readonly projects: Readonly<Record<string, readonly string[]>>;
}

/** What one load goes by. */
interface Search {
  readonly options: LoadOptions;
  /** From the repository's root down to `cwd`. */
  readonly projects: readonly string[];
  /** Files that count as there, whatever the disk has. */
  readonly others: readonly string[];
  read(place: RulePlace): Promise<Reading>;
}

const DEFAULT_REMEDIES: Remedies = {
  trust: "start Pi in that folder and trust it, or start Pi with --approve",
  dropLost: "run `/collie reload`",
  undoRefusal: "trust it in Pi, or start Pi with --approve",
};

function trustOfFolder(folder: string, { cwd, trust, trustAbove }: LoadOptions): Trust {
  return folder === cwd ? trust : trustAbove?.(folder) ?? trust;
}

function trustOf({ project, format }: RulePlace, options: LoadOptions): Trust {
  if (project === undefined) return "trusted";
  const trust = trustOfFolder(project, options);
  if (trust !== "limited") return trust;
  const needsNoYes = project === options.cwd && FORMATS[format!].onlyReanswers;
  return needsNoYes ? "trusted" : "limited";
}

/** For a project's file in a linked work tree, the same place in the main one. */
function inMainWorkTree(place: RulePlace, top: string): RulePlace | undefined {
  const project = counterpartOf(place.project!, top);
  if (project === undefined) return undefined;
  return { ...place, project, file: join(project, relative(place.project!, place.file)) };
}

function textsOf(places: readonly ReadPlace[]): (string | undefined)[] {
  return places.map(({ layer }) => layer?.text);
}

function assemble(
  searched: readonly SearchedPlace[],
  options: LoadOptions,
  ofSearch: readonly Diagnostic[],
): Loaded {
  const { presets, remedies = DEFAULT_REMEDIES } = options;
  const asRead = searched.flatMap(({ layer }) => layer ?? []);
  const layers = asRead.every(isTrusted) ? asRead : underTrust(asRead, {
    remedy: remedies.trust,
    approved: options.approved,
    presetsOn: select(asRead.filter(isTrusted), presets).presets,
  });
  const places = searched.map((place) =>
    place.layer ? { ...place, layer: layers[asRead.indexOf(place.layer)] } : place
  );
  const merged = merge(layers, { presets, files: [...new Set(layers.map(({ file }) => file))] });
  const { undoRefusal = "trust it in Pi" } = remedies;
  const whySkipped = `this file is skipped, because the project is not trusted; ${undoRefusal}`;
  const refused = places
    .filter(({ status }) => status === "untrusted")
    .map(({ file }) => aboutFile("warning", file, whySkipped));
  const misses = options.files?.length ? [] : nearMisses(options, places.map(({ file }) => file));
  // Two files may extend the same one.
  const diagnostics = distinctBy(
    [...merged.diagnostics, ...refused, ...misses, ...ofSearch],
    (each) => JSON.stringify(each),
  );
  const leftOut = accountOf(places, merged, remedies.trust);
  return { ...merged, places, layers, diagnostics, leftOut };
}

function isSameList(one: readonly unknown[], other: readonly unknown[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}

/** Reads the rule files, again and again if need be. */
export class ConfigLoader {
  readonly #readings: Readings;
  readonly #twinReadings = new Readings(readRuleFile, []);
  readonly #others: readonly string[];
  readonly #bases: Map<string, string>;
  readonly #projects: Map<string, readonly string[]>;
  #memory: LoaderMemory | undefined;
  #sparse: SparseFiles | undefined;
  #sparseStamp: string | undefined;
  #last: { readonly signature: readonly unknown[]; readonly loaded: Loaded } | undefined;

  /**
   * @param read Stands in for the disk, as to try an edit, or to read the rules of a commit.
   * @param others The files that `read` has and the disk may lack.
   * @param memory Of an earlier loader, whose work this one goes on with.
   */
  constructor(
    read: (file: string) => FileContent = readRuleFile,
    others: readonly string[] = [],
    memory?: LoaderMemory,
  ) {
    this.#others = others;
    this.#memory = memory;
    const readAnywhere = (file: string): FileContent => this.#orLeftOut(file, read(file));
    this.#readings = new Readings(readAnywhere, Object.entries(memory?.goodTexts ?? {}));
    this.#bases = new Map(Object.entries(memory?.bases ?? {}));
    this.#projects = new Map(Object.entries(memory?.projects ?? {}));
  }

  /** The same object as before, or as the constructor got, while nothing in it has changed. */
  get memory(): LoaderMemory {
    const current: LoaderMemory = {
      version: 1,
      goodTexts: Object.fromEntries(this.#readings.goodTexts),
      bases: Object.fromEntries(this.#bases),
      projects: Object.fromEntries(this.#projects),
    };
    if (!isDeepStrictEqual(current, this.#memory)) this.#memory = current;
    return this.#memory!;
  }

  /** At the next load, a file that is gone or empty holds no guards. */
  forgetLost(): void {
    this.#readings.forgetLost();
    this.#bases.clear();
    this.#projects.clear();
  }

  /**
   * Returns the same object as before while no rule file has changed.
   *
   * @param afresh Also looks again at what lies outside the files: near misses, and whether `rtk`
   * is installed.
   */
  async load(options: LoadOptions, afresh = false): Promise<Loaded> {
    const { cwd, skipFormats = [], remedies = DEFAULT_REMEDIES } = options;
    const signature: unknown[] = [JSON.stringify(options)];
    const read = async (place: RulePlace): Promise<Reading> => {
      const reading = await this.#readings.of(place, afresh, remedies.dropLost);
      signature.push(place.file, reading);
      return reading;
    };
    const projects = remembered(this.#projects, cwd, () => projectFolders(cwd));
    const others = [...this.#others, ...await this.leftOutOf(projects[0])];
    const known = [...this.#readings.files, ...others];
    const places: SearchedPlace[] = [];
    for (const place of rulePlaces(options, projects, known)) {
      const isAbove = place.project !== undefined && place.project !== cwd;
      // Another extension reads its files only where the agent starts.
      if (!isAbove && skipFormats.includes(place.format!)) continue;
      if (isAbove && !existsSync(place.file) && !known.includes(place.file)) continue;
      places.push(...await this.#search(place, { options, projects, others, read }));
    }
    for (const { file, status, layer } of places) signature.push(file, status, layer?.isLimited);
    const ofSearch = this.#sparse?.diagnostics ?? [];
    signature.push(ofSearch.length);

    if (afresh || !this.#last || !isSameList(this.#last.signature, signature)) {
      this.#last = { signature, loaded: assemble(places, options, ofSearch) };
    }
    return this.#last.loaded;
  }

  /** The files that a sparse checkout leaves out of this work tree, and that may hold rules. */
  async leftOutOf(top: string): Promise<readonly string[]> {
    const stamp = sparseStampOf(top);
    if (stamp !== this.#sparseStamp) {
      // Only a sparse checkout pays for loading that module, and for running git.
      const module = stamp === undefined ? undefined : await import("./sparse.ts");
      this.#sparse = module && new module.SparseFiles(top);
      this.#sparseStamp = stamp;
    }
    return this.#sparse?.files ?? [];
  }

  #orLeftOut(file: string, content: FileContent): FileContent {
    if (content.fault === undefined || !content.isMissing || content.isOfCommit) return content;
    return this.#sparse?.read(file) ?? content;
  }

  /** The place, after the files that it extends. They all get its trust and its root. */
  async #search(place: RulePlace, search: Search): Promise<SearchedPlace[]> {
    const { options, projects, others, read } = search;
    const { project } = place;
    const ownTrust = trustOf(place, options);
    const twin = ownTrust === "limited" ? inMainWorkTree(place, projects[0]) : undefined;
    const twinsTrust = twin && trustOf(twin, options);
    if (ownTrust === "untrusted" || twinsTrust === "untrusted") {
      const isThere = existsSync(place.file) || this.#sparse?.files.includes(place.file);
      return [{ ...place, status: isThere ? "untrusted" : "absent" }];
    }

    // A personal file lends its trust to what it extends, so only trusted projects supply that.
    const suppliers = project
      ? [project]
      : projects.filter((folder) => trustOfFolder(folder, options) === "trusted");
    const baseSearch: BaseSearch = {
      agentDir: options.agentDir,
      projects: suppliers.toReversed(),
      prefersProject: project !== undefined,
      others,
      found: this.#bases,
      read,
    };
    const found = await withBases(place, baseSearch);
    const borrowsTrust = twinsTrust === "trusted" &&
      isSameList(textsOf(found), await this.#textsOfTwin(twin!, baseSearch));
    const isLimited = ownTrust === "limited" && !borrowsTrust;
    const root = project === options.cwd ? undefined : project;
    return found.map((each) => ({
      ...each,
      layer: each.layer && { ...each.layer, project, root, isLimited },
    }));
  }

  /** What a file of the main work tree and those that it extends hold. */
  async #textsOfTwin(twin: RulePlace, search: BaseSearch): Promise<(string | undefined)[]> {
    const found = await withBases(twin, {
      ...search,
      projects: [twin.project!],
      others: [],
      found: new Map(),
      read: (place) => this.#twinReadings.of(place, false, undefined),
    });
    return textsOf(found);
  }
}
