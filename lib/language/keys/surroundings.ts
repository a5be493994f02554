/** Where a command runs, and where its output goes. */
import { listed } from "../../base/values.ts";
import type { Call } from "../../matcher/call.ts";
import { inTreeOf } from "../../matcher/files/work_trees.ts";
import type { Command, Pipe } from "../../matcher/shell/command.ts";
import { flag, globs, names } from "../fields.ts";
import { globsOf, type Key } from "../key.ts";
import { checkCommandNames, commandNames, ON_COMMAND } from "./runs.ts";

export const cwd: Key<{ cwd: string | readonly string[] }> = {
  ...ON_COMMAND,
  name: "cwd",
  fields: {
    cwd: globs(
      'A glob on the folder that the command runs in, after any cd. "." is the root itself.',
    ),
  },
  compile(raw, scope) {
    const isRoot = (glob: string): boolean => /^\.\/?$/.test(glob);
    const folders = globsOf(listed(raw.cwd).filter((glob) => !isRoot(glob)), scope);
    const takesRoot = listed(raw.cwd).some(isRoot);

    function fits(directory: string, { paths, changes }: Call): boolean {
      // Where the folder is in doubt, the answer is the one that lets the rule fire.
      if (paths.isUnknown(directory)) return !scope.isNegated;
      const path = paths.fromShell(".", directory);
      const real = paths.real(path);
      const root = paths.real(paths.root(scope.root));
      if (takesRoot && paths.within(root, inTreeOf(root, real, paths) ?? real) === ".") return true;
      return changes.matches(folders, { path, real }, true);
    }

    return {
      text: `in ${listed(raw.cwd).join(" or ")}`,
      test({ call, command }) {
        if (!command) return false;
        const answers = command.around.directories.map((directory) => fits(directory, call!));
        return scope.isNegated ? !answers.includes(false) : answers.includes(true);
      },
    };
  },
};

function readersOf(pipe: Pipe | undefined): Command[] {
  return pipe ? [...pipe.readers.slice(pipe.from), ...readersOf(pipe.outer)] : [];
}

const pipedInto = names(
  "true: its output goes into a pipe or $(…). false: it does not. A command or a list: it is piped into one of those.",
);

export const piped: Key<{ piped: boolean | string | readonly string[] }> = {
  ...ON_COMMAND,
  name: "piped",
  fields: { piped: { ...pipedInto, anyOf: [{ type: "boolean" }, ...pipedInto.anyOf!] } },
  check: (raw) => checkCommandNames("piped", raw),
  compile({ piped: wanted }) {
    if (typeof wanted === "boolean") {
      return {
        text: wanted ? "piped" : "not piped",
        test: ({ command }) => command !== undefined && Boolean(command.around.pipe) === wanted,
      };
    }
    const names = commandNames(wanted);
    const isWanted = (reader: Command): boolean => names.some((name) => name.match(reader));
    return {
      text: `piped into ${listed(wanted).join(" or ")}`,
      test: ({ command }) => readersOf(command?.around.pipe).some(isWanted),
    };
  },
};

export const background: Key<{ background: boolean }> = {
  ...ON_COMMAND,
  name: "background",
  fields: { background: flag("Whether the command is started with &.") },
  compile: ({ background: wanted }) => ({
    text: wanted ? "in the background" : "in the foreground",
    test: ({ command }) =>
      command !== undefined && (command.around.isBackground === true) === wanted,
  }),
};
