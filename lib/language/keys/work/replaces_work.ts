/** Whether a call overwrites the whole of a file of the user's that the agent has not seen. */
import { posix } from "node:path";
import type { Call } from "../../../matcher/call.ts";
import type { TouchedFile } from "../../../matcher/files/touched.ts";
import { workTreeOf } from "../../../matcher/files/work_trees.ts";
import { type Context, RANKS, Unknown } from "../../condition.ts";
import { ask } from "../../evaluate.ts";
import type { Key } from "../../key.ts";
import type { Losses } from "../../fact_requests.ts";
import { callsNaming, type PastEntry } from "../../past.ts";
import { distinctLines, printedIn, shownAmong } from "../../shown_lines.ts";
import { ON_FILE, shownPath } from "../paths.ts";
import type { Removal } from "./discards.ts";
import { describeStakes, isGivenUpIn, onceForCall } from "./loses_work.ts";

const COPIERS = ["cp", "mv", "install", "rsync"];
const KEEPING_FLAGS = [
  "-n",
  "--no-clobber",
  "-i",
  "--interactive",
  "-b",
  "--backup",
  "--ignore-existing",
];

const isByCopier = ({ command }: TouchedFile): boolean => COPIERS.includes(command?.program ?? "");

function isReplacement(file: TouchedFile, { tool, shell, paths }: Call): boolean {
  const { writes, removes, word, command, path } = file;
  if (!writes || removes || word.appends || paths.disk?.kind(path) !== "file") return false;
  if (!shell) return tool === "write";
  const isRedirect = word.appends === false;
  return isRedirect || (isByCopier(file) && !command!.has(...KEEPING_FLAGS));
}

/** `jq … a.json > tmp && mv tmp a.json` is an edit, and after `mv a.md old.md` nothing is left. */
function isCarriedOn({ real, order }: TouchedFile, { changes: { files } }: Call): boolean {
  const writesAnother = (step: number): boolean =>
    files.some((file) => file.order === step && file.writes && file.real !== real);
  const earlier = files.filter((file) => file.real === real && file.order < order);
  return earlier.some((file) => file.removes || writesAnother(file.order));
}

/** The files of the project that the call overwrites whole. */
function replacementsIn(call: Call): TouchedFile[] {
  return call.changes.files.filter((file) =>
    isReplacement(file, call) && !isCarriedOn(file, call) &&
    workTreeOf(posix.dirname(file.real), call.paths).isProjects
  );
}

/** What the file will hold: the text in the call, or that of the file which is copied over it. */
function newTextsOf(file: TouchedFile, { changes }: Call): string[] {
  const sources = changes.files.filter(({ order, real, reads, removes }) =>
    isByCopier(file) && order === file.order && real !== file.real && (reads || removes)
  );
  const namesake = sources.find(({ path }) => posix.basename(path) === posix.basename(file.path));
  const source = namesake ?? sources[0];
  const copied = source && changes.stateOf(source.real, file.order).text;
  return [file.word.text, copied].filter((text) => text !== undefined);
}

/** Whether earlier results showed the agent each line of the text, and none has left it since. */
function hasSeen(text: string, path: string, { past }: Context): boolean {
  const readsIt = (entry: PastEntry): boolean =>
    entry.versions()[0].changes.files.some((file) => file.real === path && file.reads);
  const reads = callsNaming(past.entries, path)
    .filter((entry) => entry.reply < past.reply && readsIt(entry));
  const lines = distinctLines(text);
  const present = new Set(lines);
  const last = reads.at(-1);
  // A part of a long file ends with a line in brackets.
  const isStale = last?.tool === "read" &&
    distinctLines(last.text ?? "").some((line) => !present.has(line) && line[0] !== "[");
  const seen = new Set([
    ...reads.flatMap((entry) => printedIn(entry.text ?? "")),
    ...shownAmong(lines, reads.flatMap((entry) => entry.shown ?? [])),
  ]);
  return !isStale && lines.every((line) => seen.has(line));
}

/** Whether the new content keeps each line of this text, or the agent has seen them all. */
function isAccountedFor(text: string | undefined, file: TouchedFile, context: Context): boolean {
  if (text === undefined) return false;
  const keepsAll = (newText: string): boolean => {
    const newLines = new Set(distinctLines(newText));
    return distinctLines(text).every((line) => newLines.has(line));
  };
  return newTextsOf(file, context.call!).some(keepsAll) || hasSeen(text, file.real, context);
}

function asRemoval({ real, command, word }: TouchedFile): Removal {
  return { kind: "removal", command: command!, path: real, written: word.value, place: "replaced" };
}

/** False where nothing can tell whose the files are. */
function lossesOf(files: readonly TouchedFile[], context: Context): Losses | Unknown | false {
  const discards = files.map(asRemoval);
  const query = { discards, project: context.call!.paths.project, lists: context.lists };
  const answer = ask("losses", query, ["replaced", ...files.map(({ real }) => real)], context);
  if (!(answer instanceof Unknown) || answer.fact) return answer;
  // With no snapshot, only a scenario's word that there are changes tells that a file is the
  // user's.
  const git = ask("git", undefined, "", context);
  if (git instanceof Unknown) return git.fact && !git.failure ? git : false;
  const hasChanges = git.dirty || git.untracked;
  return { files: discards.map(({ path }) => hasChanges ? [path] : []) };
}

interface Replaced {
  readonly files: readonly TouchedFile[];
  readonly fault?: string;
}

/** All of the line's, as a rule fires once for it and its question must name them all. */
function replacedWork(context: Context): Replaced | Unknown {
  const call = context.call!;
  const isGivenUp = isGivenUpIn(context);
  const unseen = call.derived(replacementsIn).filter((file) =>
    !isGivenUp(file.real) && !isAccountedFor(call.paths.disk!.read?.(file.real), file, context)
  );
  const losses = unseen.length > 0 && lossesOf(unseen, context);
  if (losses instanceof Unknown) return losses;
  if (!losses) return { files: [] };
  const files = unseen.filter((file, index) =>
    losses.files[index]?.length && !isAccountedFor(losses.usersTexts?.[file.real], file, context)
  );
  return { files, fault: losses.fault };
}

export const replacesWork: Key = {
  ...ON_FILE,
  name: "replaces_work",
  summary:
    "the call overwrites a whole file with content that git cannot bring back, and that the agent has not read",
  fields: {},
  hooks: ["tool_call"],
  inHistory: "never",
  roles: ["ownership", "changing stakes"],
  compile: (_, { root }) => ({
    text: "replaces_work",
    field: "path",
    test(context) {
      const { call, file } = context;
      const isIt = ({ real }: TouchedFile): boolean => real === file!.real;
      if (!file || file.content || !call!.derived(replacementsIn).some(isIt)) return false;
      const replaced = onceForCall("replaced", context, () => replacedWork(context));
      if (replaced instanceof Unknown) return replaced;
      if (!replaced.files.some(isIt)) return false;
      const names = new Set(replaced.files.map(({ path }) => shownPath(context, path, root)));
      const detail = describeStakes([...names], replaced.fault);
      return { text: shownPath(context, file.path, root), rank: RANKS.path, detail };
    },
  }),
};
