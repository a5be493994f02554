import { existsSync } from "node:fs";
import { aboutFile, type Diagnostic } from "./diagnostics.ts";
import type { Format } from "./formats/translation.ts";
import { type Layer, unusableLayer } from "./layer.ts";
import { merge, type Merged } from "./merge.ts";
import { nearMisses } from "./near_misses.ts";
import { type NamedFiles, type Roots, type RulePlace, rulePlaces } from "./places.ts";
import { restrict } from "./provisional.ts";
import { type FileContent, readRuleFile } from "./read.ts";

/** `provisional`: Pi found nothing to ask about when it started, so nobody has said yes or no. */
export type Trust = "trusted" | "provisional" | "untrusted";

export interface LoadOptions extends Roots, NamedFiles {
  readonly trust: Trust;
  /** Replaces the list of presets. */
  readonly presets?: readonly string[];
  /** Leaves the usual files of these formats to the extension that they were written for. */
  readonly skipFormats?: readonly Format[];
}

export interface SearchedPlace extends RulePlace {
  readonly status: "loaded" | "absent" | "untrusted" | "faulty" | "stale";
  /** What is in force from this place. It is from an earlier reading when the status is `stale`. */
  readonly layer?: Layer;
}

export interface Loaded extends Merged {
  readonly places: readonly SearchedPlace[];
}

interface Reading {
  readonly content: FileContent;
  readonly layer: Layer;
  readonly lastGood: Layer | undefined;
}

/** Reads the rule files, again and again if need be. It compares contents, as timestamps can miss a quick edit. */
export class ConfigLoader {
  readonly #readings = new Map<string, Reading>();
  #last: { readonly signature: readonly unknown[]; readonly loaded: Loaded } | undefined;
  readonly #read: (file: string) => FileContent;

  /** @param read Lets the editor see what a change would do before it is saved. */
  constructor(read: (file: string) => FileContent = readRuleFile) {
    this.#read = read;
  }

  /**
   * Returns the same object as before while no rule file has changed.
   *
   * @param afresh Also looks again at what lies outside the files: near misses, and whether `rtk` is installed.
   */
  async load(options: LoadOptions, afresh = false): Promise<Loaded> {
    const places: SearchedPlace[] = [];
    for (const place of rulePlaces(options, options)) {
      if (!options.skipFormats?.includes(place.format!)) places.push(await this.#search(place, options.trust, afresh));
    }
    const signature = [
      JSON.stringify(options),
      ...places.flatMap(({ file, status }) => [file, status, this.#readings.get(file)]),
    ];
    const last = afresh ? undefined : this.#last;
    if (
      last?.signature.length === signature.length && last.signature.every((part, index) => part === signature[index])
    ) {
      return last.loaded;
    }
    const loaded = this.#assemble(places, options);
    this.#last = { signature, loaded };
    return loaded;
  }

  async #search(place: RulePlace, trust: Trust, afresh: boolean): Promise<SearchedPlace> {
    const { file, format } = place;
    if (place.scope === "project" && trust === "untrusted") {
      return { ...place, status: existsSync(file) ? "untrusted" : "absent" };
    }
    const content = this.#read(file);
    if (content.text === undefined && content.isMissing && !place.isNamed) {
      this.#readings.delete(file);
      return { ...place, status: "absent" };
    }
    let reading = this.#readings.get(file);
    if (afresh || !reading || reading.content.text !== content.text || reading.content.fault !== content.fault) {
      // Most sessions have no rule file, and then the parser is never loaded.
      const parsed = content.text === undefined
        ? unusableLayer(file, format ?? "collie", "", aboutFile("error", file, content.fault))
        : (await import("./parse.ts")).parseLayer(content.text, file, format);
      // A named file that stops parsing no longer shows its format.
      const layer = parsed.isUnusable && reading ? { ...parsed, format: reading.layer.format } : parsed;
      // A faulty pi-whoasked file turns re-answering off, as that format promises.
      const lastGood = layer.format === "whoasked" ? undefined : layer.isUnusable ? reading?.lastGood : layer;
      this.#readings.set(file, reading = { content, layer, lastGood });
    }
    const { layer, lastGood } = reading;
    if (!layer.isUnusable) return { ...place, status: "loaded", layer };
    if (!lastGood) return { ...place, status: "faulty", layer };
    const diagnostics = layer.diagnostics.map((each) => ({
      ...each,
      message: `${each.message} (its last good rules stay in force)`,
    }));
    return { ...place, status: "stale", layer: { ...lastGood, diagnostics } };
  }

  #assemble(searched: readonly SearchedPlace[], options: LoadOptions): Loaded {
    const needsYes = ({ scope, format }: RulePlace): boolean =>
      options.trust === "provisional" && scope === "project" && format !== "whoasked";
    const trusted = searched.filter((place) => !needsYes(place)).flatMap(({ layer }) => layer ?? []);
    const places = searched.map((place) =>
      place.layer && needsYes(place) ? { ...place, layer: restrict(place.layer, trusted) } : place
    );
    const merged = merge(places.flatMap(({ layer }) => layer ?? []), {
      presets: options.presets,
      namedFiles: places.filter(({ isNamed }) => isNamed).map(({ file }) => file),
    });
    const skipped = places.filter(({ status }) => status === "untrusted").map(({ file }): Diagnostic =>
      aboutFile(
        "warning",
        file,
        "this file is skipped, because the project is not trusted; trust it in Pi, or start Pi with --approve",
      )
    );
    const misses = options.files?.length ? [] : nearMisses(options, places.map(({ file }) => file));
    return { ...merged, places, diagnostics: [...merged.diagnostics, ...skipped, ...misses] };
  }
}
