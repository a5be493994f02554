import { existsSync } from "node:fs";
import { isError } from "../config/diagnostics.ts";
import type { Layer } from "../config/layer.ts";
import { migrate, type Migration } from "../config/migrate.ts";
import { parseLayer } from "../config/parse.ts";
import { counted } from "../config/phrases.ts";
import { type FileScope, resolveFrom } from "../config/places.ts";
import { BadInput, type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { createFile, schemaFor, scopeOf, usualFile, whenPiReads } from "./new_file.ts";
import { styled } from "./output/printer.ts";
import { oneLine } from "./output/text.ts";
import { loadRules, reportSkipped, type Rules } from "./rules.ts";

interface Job {
  readonly file: string;
  readonly sources: readonly Layer[];
  /** The layers that Pi reads before the sources. */
  readonly below: readonly Layer[];
}

type Result =
  & Pick<Job, "file" | "sources">
  & ({ migration: Migration; refusal?: undefined } | { migration?: undefined; refusal: string });

const isOlder = ({ format }: Layer): boolean => format !== "collie";

function jobsFor({ layers, places }: Rules, { flags: { output }, io }: Invocation): Job[] {
  const areNamed = places.some(({ isNamed }) => isNamed);
  if (areNamed || output !== undefined) {
    const sources = areNamed ? layers : layers.filter(isOlder);
    const scope = sources.every(({ file }) => scopeOf(file, io) === "global") ? "global" : "project";
    const file = output === undefined ? usualFile(scope, io) : output === "-" ? output : resolveFrom(io.cwd, output);
    return [{ file, sources, below: [] }];
  }
  const layersIn = (scope: FileScope): Layer[] =>
    places.flatMap((place) => place.scope === scope && place.layer ? [place.layer] : []);
  return (["global", "project"] as const).map((scope) => ({
    file: usualFile(scope, io),
    sources: layersIn(scope).filter(isOlder),
    below: scope === "project" ? layersIn("global") : [],
  }));
}

function carryOut({ file, sources, below }: Job, belowAfter: readonly Layer[], invocation: Invocation): Result {
  const { flags, io } = invocation;
  const refuse = (refusal: string): Result => ({ file, sources, refusal });
  const broken = sources.find(({ isUnusable }) => isUnusable);
  if (broken) return refuse(`${shownPath(broken.file, io)} cannot be read as rules; mend it, and migrate again`);

  const scope = scopeOf(file, io);
  const migration = migrate(sources, {
    below,
    belowAfter,
    isProject: scope === "project",
    presets: flags.preset,
    schema: file === "-" ? undefined : schemaFor(file, io),
  });
  const fault = parseLayer(migration.text, file, "collie").diagnostics.find(isError);
  if (fault) return refuse(`the new file would not load: ${fault.message}`);
  if (file === "-") return { file, sources, migration };

  // The older files lie under a collie.json, and a new collie.jsonc would lie over it.
  const sibling = file.replace(/\.jsonc$/, ".json");
  const taken = scope && existsSync(sibling) ? sibling : createFile(file, migration.text, io) ? undefined : file;
  if (!taken) return { file, sources, migration };
  const remedy = "to join them, name the old files and then this one, and give --output a new file";
  return refuse(`${shownPath(taken, io)} already exists, and is left as it is; ${remedy}`);
}

function printResult({ file, sources }: Result, migration: Migration, { out, io }: Invocation): void {
  out.line(
    styled("green", `Wrote ${counted(migration.rules, "rule")} to ${shownPath(file, io)}.`),
    ` ${whenPiReads(file, io)}`,
  );
  for (const note of migration.notes) out.line(note);
  if (migration.commented.length > 0) out.line(styled("yellow", "Kept as comments, since they did not run:"));
  for (const { name, reason } of migration.commented) out.line(`  ${oneLine(name)}: ${oneLine(reason, 300)}`);
  out.line(scopeOf(file, io) ? "You can now remove:" : "Once Pi reads it, you can remove:");
  for (const source of sources) out.line(`  ${shownPath(source.file, io)}`);
}

function resultJson({ file, sources, migration, refusal }: Result): object {
  const { rules, commented, notes } = migration ?? {};
  return { file, sources: sources.map(({ file }) => file), created: !refusal, refusal, rules, commented, notes };
}

export async function migrateFiles(invocation: Invocation): Promise<ExitCode> {
  const { operands, flags, out, err } = invocation;
  if (flags.json && flags.output === "-") throw new BadInput("`--json` and `--output -` both need standard output");
  const rules = await loadRules(invocation, operands);
  reportSkipped(rules, invocation);
  if (rules.crowdedOut.length > 0) throw new BadInput("there are too many rules to migrate; remove some first");

  const results: Result[] = [];
  for (const job of jobsFor(rules, invocation).filter(({ sources }) => sources.length > 0)) {
    const personal = results[0]?.migration;
    const belowAfter = personal ? [parseLayer(personal.text, results[0].file, "collie")] : job.below;
    const result = carryOut(job, belowAfter, invocation);
    if (!result.migration) err.line(styled("red", "pi-collie: "), result.refusal);
    else if (result.file === "-") out.line(result.migration.text.trimEnd());
    else if (!flags.json) {
      if (personal) out.line();
      printResult(result, result.migration, invocation);
    }
    results.push(result);
  }
  if (flags.json) out.json({ files: results.map(resultJson) });
  else if (results.length === 0) err.line("There is no pi-whoasked or pi-shepherd file to migrate here.");
  return results.some(({ refusal }) => refusal) ? 1 : 0;
}
