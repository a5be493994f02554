import { parseArgs } from "node:util";
import { UserError } from "../base/failure.ts";
import { closest } from "../base/phrases.ts";
import type { CliOption, Options } from "./commands.ts";
import type { Flags } from "./invocation.ts";

/** Not in strict mode, whose messages differ between runtimes and suggest nothing. */
export function parseArguments(args: readonly string[], options: Options): { flags: Flags; operands: string[] } {
  const known = new Map<string, CliOption>(Object.entries(options));
  const { values, positionals, tokens } = parseArgs({
    args: [...args],
    strict: false,
    tokens: true,
    options: Object.fromEntries([...known].map(([name, { value, short, multiple = false }]) => [
      name,
      { type: value ? "string" as const : "boolean" as const, multiple, ...short && { short } },
    ])),
  });
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const option = known.get(name);
    if (!option) {
      const meant = closest(name, [...known.keys()]);
      const remedy = meant ? `did you mean \`--${meant}\`?` : "see --help, or put `--` before it if it is no option";
      throw new UserError(`unknown option \`${rawName}\`; ${remedy}`);
    }
    if (!option.value && value !== undefined) throw new UserError(`\`${rawName}\` takes no value`);
    if (option.value && !value) {
      throw new UserError(`\`${rawName}\` needs a value, as in \`--${name} ${option.value}\``);
    }
    if (!inlineValue && value && /^-./.test(value)) {
      throw new UserError(`\`${rawName}\` needs a value; if \`${value}\` is it, write \`--${name}=${value}\``);
    }
  }
  return { flags: values as Flags, operands: positionals };
}
