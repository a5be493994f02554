/** Which file it is, and what the call does to it. */
import { Failure } from "../../base/failure.ts";
import type { Call } from "../../matcher/call.ts";
import type { Glob } from "../../matcher/files/glob.ts";
import type { TouchedFile } from "../../matcher/files/touched.ts";
import { isShellTool, READING_TOOLS, WRITING_TOOLS } from "../../matcher/tools.ts";
import { type Context, RANKS, Unknown } from "../condition.ts";
import { globs } from "../fields.ts";
import { CALL_HOOKS } from "../hooks.ts";
import { type Compiled, globsOf, type Key, listed, type Scope } from "../key.ts";

/** What every key about a written file has in common. */
export const ON_FILE = {
  about: "file",
  trust: "unasked",
  hooks: [...CALL_HOOKS, "message_update"],
  inHistory: "also",
  fits: (_: unknown, tool: string): boolean => isShellTool(tool) || WRITING_TOOLS.includes(tool),
} as const;

export function shownPath({ paths }: Call, path: string, root: string | undefined): string {
  return paths.within(paths.root(root), path) ?? path;
}

type Does = (file: TouchedFile, call: Call) => boolean | undefined;

const extensionOf = (glob: string): string | undefined => /\.\w+$/.exec(glob)?.[0];

/** Unknown when the removal takes more files than were searched, and one of the others may match. */
function unsearchedPart(file: TouchedFile, globs: readonly Glob[], call: Call): Unknown | false {
  if (file.unsearched === undefined && call.filesInside(file).isWhole) return false;
  const { paths } = call;
  const fixedStart = (glob: string): string => glob.replace(/[^/]*[*?[{].*/, "") || ".";
  const folder = paths.fromShell(fixedStart(file.unsearched ?? file.path), "");
  const extension = extensionOf(file.unsearched ?? "");
  const mayMatch = globs.some(({ source, root }) => {
    const start = source.startsWith("**") ? folder : paths.fromShell(fixedStart(source), paths.root(root));
    const isOtherKind = extension !== undefined && (extensionOf(source) ?? extension) !== extension;
    return !isOtherKind && (paths.within(start, folder) ?? paths.within(folder, start)) !== undefined;
  });
  return mayMatch && new Unknown(undefined, new Failure(`${folder} holds too many files to search`));
}

/** @param looksInside A removed folder stands for the files that the disk has in it. */
export function pathTest(
  label: string,
  sources: string | readonly string[],
  scope: Scope,
  does: Does,
  looksInside = false,
): Compiled {
  const wanted = globsOf(sources, scope);
  const isMatch = (file: TouchedFile, call: Call): boolean =>
    call.matches(wanted, file, scope.inExcept) ||
    (looksInside && !scope.inExcept && file.removes &&
      call.filesInside(file).paths.some((path) => call.matches(wanted, { path, real: path }, true)));
  return {
    text: `${label} ${listed(sources).join(" or ")}`,
    field: "path",
    test({ call, file }: Context) {
      if (!file) return false;
      if (!isMatch(file, call!)) return looksInside && file.removes && unsearchedPart(file, wanted, call!);
      const holds = does(file, call!);
      return holds === undefined
        ? new Unknown()
        : holds && { text: shownPath(call!, file.path, scope.root), rank: RANKS.path };
    },
  };
}

function onPath(name: string, description: string, does: Does): Key {
  return {
    ...ON_FILE,
    name,
    fields: { [name]: globs(description) },
    compile: (raw, scope) => pathTest(name, raw[name] as string, scope, does, name === "deletes"),
  };
}

export const writes: Key = onPath(
  "writes",
  "A glob, or a list of them, matching a file that the call changes.",
  (file) => file.writes,
);

export const reads: Key = {
  ...onPath("reads", "A glob, or a list of them, matching a file that the call reads.", (file) => file.reads),
  hooks: CALL_HOOKS,
  fits: (_, tool) => isShellTool(tool) || READING_TOOLS.includes(tool),
};

export const creates: Key = {
  ...onPath("creates", "A glob matching a file that the call makes, and that did not exist.", (file, call) => {
    // A wildcard that is kept as a name makes no file.
    if (!file.writes || file.removes || (file.word.isGlob && /[*?]/.test(file.path))) return false;
    const { exists } = call.changeOf(file).before;
    return exists === undefined ? undefined : !exists;
  }),
  needsContent: true,
};

export const deletes: Key = {
  ...onPath("deletes", "A glob matching a file that the call removes or moves away.", (file) => file.removes),
  hooks: CALL_HOOKS,
  fits: (_, tool) => isShellTool(tool),
};

export const writesRules: Key = {
  ...ON_FILE,
  name: "writes_rules",
  summary: "the call changes, moves or removes a loaded rule file, or a folder that holds one",
  fields: {},
  hooks: CALL_HOOKS,
  compile: (_, { root }) => ({
    text: "writes_rules",
    field: "path",
    test({ call, file, ruleFiles }) {
      if (!file?.writes) return false;
      const { paths } = call!;
      const touches = (target: string): boolean =>
        [file.path, file.real].some((path) => {
          const below = paths.within(path, target);
          // A copy into the project or the home is not about their rule files.
          return below === "." ||
            (below !== undefined && (file.removes || (file.isTree && path !== paths.cwd && path !== paths.home)));
        });
      const isHit = ruleFiles.map((each) => paths.root(each)).some((each) =>
        touches(each) || touches(paths.real(each))
      );
      return isHit && { text: shownPath(call!, file.path, root), rank: RANKS.path };
    },
  }),
};
