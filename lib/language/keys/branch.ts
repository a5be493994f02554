import { posix } from "node:path";
import { quoted } from "../../base/phrases.ts";
import { warning } from "../../base/problems.ts";
import { listed } from "../../base/values.ts";
import { expandBraces } from "../../matcher/files/wildcards.ts";
import { foldersOf, inTreeOf, workTreeOf } from "../../matcher/files/work_trees.ts";
import { isAmongPassed } from "../../matcher/shell/command.ts";
import { branchAfter } from "../../matcher/shell/git.ts";
import { matchesWildcard } from "../../matcher/tools.ts";
import { type Context, Unknown } from "../condition.ts";
import { ask } from "../evaluate.ts";
import { names } from "../fields.ts";
import { callsAhead, changesOf } from "../items.ts";
import { type Key, ON_SITUATION } from "../key.ts";

/** Empty for no branch, and null for one that the line does not name. */
type Branch = string | null;

/**
 * The branches that a folder may be on by now. A switch that may have failed leaves the old one
 * possible.
 */
function branchesIn(folder: string | undefined, context: Context): Branch[] | Unknown {
  const switched: Branch[] = [];
  for (const [call, end] of callsAhead(context).toReversed()) {
    const here = folder ?? call.paths.real(call.paths.cwd);
    const isHere = (each: string = here): boolean =>
      (call.paths.within(each, here) ?? call.paths.within(here, each)) !== undefined;
    for (const command of call.shell?.named("git").toReversed() ?? []) {
      const branch = branchAfter(command);
      if (branch === undefined || command.around.order >= end) continue;
      if (!foldersOf(command, call.paths).some(isHere)) continue;
      switched.push(branch);
      if (isAmongPassed(context.command?.around.passed, command)) return switched;
    }
  }
  const current = ask("branch", folder, folder, context);
  return current instanceof Unknown ? current : [...switched, current];
}

/** Undefined stands for the session's own folder. */
function foldersAsked(context: Context): (string | undefined)[] {
  const { file, command, call } = context;
  if (file) {
    // A file in another of the project's work trees is on that tree's branch.
    const { paths } = changesOf(context);
    const folder = posix.dirname(file.real);
    if (inTreeOf(paths.project, folder, paths)) return [workTreeOf(folder, paths).root];
  }
  return command ? foldersOf(command, call!.paths) : [undefined];
}

export const branch: Key<{ branch: string | readonly string[] }> = {
  ...ON_SITUATION,
  name: "branch",
  fields: {
    branch: names(
      "A glob on the current git branch. It follows cd and git switch on the same line.",
    ),
  },
  *check(raw) {
    for (const given of listed(raw.branch)) {
      if (!expandBraces(given).some((glob) => /[|,\s^\\?[]|^!|\$$/.test(glob))) continue;
      const remedy = given.startsWith("!")
        ? "to leave a branch out, use `not`"
        : "give several branches as a list";
      yield warning(
        ["branch"],
        `${quoted(given)} is taken as one name, with * as the only wildcard; ${remedy}`,
      );
    }
  },
  compile(raw, { isNegated }) {
    const globs = listed(raw.branch).flatMap(expandBraces);
    // Where the branch is in doubt, the answer is the one that lets the rule fire.
    const fits = (name: Branch): boolean =>
      name === null ? !isNegated : name !== "" && globs.some((glob) => matchesWildcard(glob, name));
    return {
      text: `on branch ${listed(raw.branch).join(" or ")}`,
      test(context) {
        const folders = foldersAsked(context);
        const found = folders.flatMap<Branch | Unknown>((folder) => branchesIn(folder, context));
        const unknown = found.find((each) => each instanceof Unknown);
        if (unknown) return unknown;
        const branches = found as Branch[];
        return isNegated ? branches.every(fits) : branches.some(fits);
      },
    };
  },
};
