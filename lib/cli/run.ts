import manifest from "../../deno.json" with { type: "json" };
import { UserError } from "../base/failure.ts";
import { suggest } from "../base/phrases.ts";
import { parseArguments } from "./arguments.ts";
import { COMMANDS, helpFor, overview } from "./commands.ts";
import type { ExitCode } from "./invocation.ts";
import type { Io } from "./io.ts";
import { Printer, styled } from "./output/printer.ts";

async function dispatch([name, ...args]: readonly string[], io: Io, out: Printer, err: Printer): Promise<ExitCode> {
  if (name === "help" && args.length > 0) return dispatch([args[0], "--help"], io, out, err);
  if (["help", "--help", "-h"].includes(name)) out.line(overview());
  else if (["--version", "-V", "-v"].includes(name)) out.line(manifest.version);
  else if (name.startsWith("-")) throw new UserError(`the command comes first, as in \`pi-collie check ${name}\``);
  else if (!Object.hasOwn(COMMANDS, name)) {
    throw new UserError(`unknown command \`${name}\`; ${suggest(name, Object.keys(COMMANDS))}`);
  } else {
    const command = COMMANDS[name];
    const { flags, operands } = parseArguments(args, command.options);
    if (!flags.help) return (await command.load())({ flags, operands, io, out, err });
    out.line(helpFor(name, command));
  }
  return 0;
}

/** Runs one command line and returns its exit code. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  const [out, err] = [new Printer(io.stdout), new Printer(io.stderr)];
  if (argv.length === 0) {
    err.line(overview());
    return 2;
  }
  try {
    return await dispatch(argv, io, out, err);
  } catch (thrown) {
    const { name, message, stack } = thrown as Error;
    // Deno's name for a missing permission. Anything else is our own fault, and its report needs the stack.
    const isUsers = thrown instanceof UserError || name === "NotCapable";
    err.line(styled("red", "pi-collie: "), isUsers ? message : `internal error: ${stack ?? thrown}`);
    return thrown instanceof UserError ? thrown.exitCode : 2;
  }
}
