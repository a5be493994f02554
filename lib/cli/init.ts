import { resolveFrom } from "../config/load/places.ts";
import { BadInput, type ExitCode, type Invocation, shownPath } from "./invocation.ts";
import { createFile, schemaFor, usualFile, whenPiReads } from "./new_file.ts";
import { styled } from "./output/printer.ts";
import { chosenPresets } from "./rules.ts";
import { starter } from "./starter.ts";

export function init({ operands, flags, io, out, err }: Invocation): ExitCode {
  const named = [...flags.config ?? [], ...operands];
  if (named.length > (flags.global ? 0 : 1)) throw new BadInput("init writes one file; give one path, or --global");
  const file = named.length > 0 ? resolveFrom(io.cwd, named[0]) : usualFile(flags.global ? "global" : "project", io);
  const created = createFile(file, starter(schemaFor(file, io), chosenPresets(flags)), io);
  const shown = shownPath(file, io);
  if (!created) err.line(styled("red", "pi-collie: "), `${shown} already exists, and is left as it is`);
  if (flags.json) out.json({ file, created });
  else if (created) {
    out.line(styled("green", `Wrote ${shown}.`), ` ${whenPiReads(file, io)}`);
    out.line(
      "Switch on a sample or add a rule, then run `pi-collie check` and `pi-collie test`",
      named.length > 0 ? " on it." : ".",
    );
  }
  return created ? 0 : 1;
}
