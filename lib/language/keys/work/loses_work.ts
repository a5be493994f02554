/**
 * Whether a command destroys what only the user has. In a session, `work/stakes.ts` asks a
 * snapshot. Where there is none, as in a scenario or the library, this file judges by words and
 * stated facts.
 */
import { posix } from "node:path";
import { someOf } from "../../../base/phrases.ts";
import { remembered } from "../../../base/values.ts";
import type { Call } from "../../../matcher/call.ts";
import type { TouchedFile } from "../../../matcher/files/touched.ts";
import type { Command } from "../../../matcher/shell/command.ts";
import { gitSubcommand } from "../../../matcher/shell/git.ts";
import { type Context, RANKS, Unknown } from "../../condition.ts";
import { ask } from "../../evaluate.ts";
import type { Key } from "../../key.ts";
import type { GitState, Losses } from "../../fact_requests.ts";
import { callsNaming, callsWriting } from "../../past.ts";
import { shownPath } from "../paths.ts";
import { ON_COMMAND } from "../runs.ts";
import { isGivenUpBy } from "./consent.ts";
import { type Discard, discardsIn, type GitDiscard, type Removal } from "./discards.ts";

const MOST_SHOWN = 8;
const UNNAMED = "uncommitted changes";

function foldersMadeBy(command: Command, { paths }: Call): string[] {
  const isGit = /^(?:clone|init|worktree)$/.test(gitSubcommand(command) ?? "");
  if (!isGit && command.program !== "mkdir") return [];
  const operands = command.operands.slice(isGit ? 1 : 0);
  return operands.map(({ value }) => paths.fromShell(value, command.around.directories[0]));
}

function isWrittenWhole({ writes, reads, removes }: TouchedFile): boolean {
  return writes && !reads && !removes;
}

/** The folders and files that the call's own words say it makes. */
function placesMadeBy(call: Call): string[] {
  if (call.tool === "edit") return [];
  const folders = call.shell?.commands.flatMap((command) => foldersMadeBy(command, call)) ?? [];
  const files = call.changes.files.filter((file) => {
    const addsToIt = file.word.appends && file.word.text !== "";
    return isWrittenWhole(file) && !addsToIt && !/^(?:mv|ch\w+)$/.test(file.command?.program ?? "");
  });
  return [...folders, ...files.map(({ path }) => path)];
}

/** Whether the words of this line or an earlier call made the path, or a folder above it. */
function isMadeByWords({ path, command }: Removal, context: Context): boolean {
  const { changes, paths } = context.call!;
  for (let place = path; place !== posix.dirname(place); place = posix.dirname(place)) {
    if (place === paths.home) break;
    const calls = callsNaming(context.past.entries, place).map((entry) => entry.versions()[0]);
    if (calls.some((call) => placesMadeBy(call).includes(place))) return true;
  }
  return changes.files.some((file) =>
    file.path === path && file.order < command.around.order && isWrittenWhole(file) &&
    !file.word.appends
  );
}

function stakesByPlace(discard: Discard, context: Context): string[] {
  if (discard.kind === "git") return discard.scope === "ignored" ? [] : [UNNAMED];
  const { place, path, written } = discard;
  if (place === "inside" || place === "built") return [];
  if (place === "outside" && isMadeByWords(discard, context)) return [];
  return [place === "unset" ? written : path];
}

/** Stated facts say only whether there are changes, and not in which files. */
function stakesByFacts(discard: GitDiscard, git: GitState, { call, past }: Context): string[] {
  const { scope, pathspecs, directory } = discard;
  const takesTracked = scope === "tracked" || scope === "unstaged";
  const isAtRisk = takesTracked ? git.dirty : git.untracked && scope !== "ignored";
  if (!isAtRisk) return [];
  if (pathspecs.length === 0) return [UNNAMED];
  return pathspecs.map((pathspec) => call!.paths.fromShell(pathspec, directory ?? ""))
    .filter((path) => callsWriting(past.entries, path).length === 0);
}

/** A snapshot names the files. Where there is none, what is stated about git may still tell. */
function lossesOf(discards: readonly Discard[], context: Context): Losses | Unknown {
  if (discards.length === 0) return { files: [] };
  const query = { discards, project: context.call!.paths.project, lists: context.lists };
  const identity = discards.map(({ command: _, ...discard }) => discard);
  const losses = ask("losses", query, identity, context);
  if (!(losses instanceof Unknown) || losses.fact) return losses;
  const git = ask("git", undefined, "", context);
  if (git instanceof Unknown) return git;
  const files = discards.map((discard) => {
    const isTold = discard.kind === "git" && discard.scope !== "all";
    return isTold ? stakesByFacts(discard, git, context) : undefined;
  });
  return { files };
}

/** Its place alone decides. */
function isSure(discard: Discard): boolean {
  if (discard.kind === "git") return discard.directory === undefined;
  return discard.place === "vital" || discard.place === "unset";
}

export function isGivenUpIn({ past, lists, call }: Context): (path: string) => boolean {
  return isGivenUpBy(past.prompts, lists, call!.paths.project);
}

/** @param fault Why git gave no answer. */
export function describeStakes(names: readonly string[], fault: string | undefined): string {
  const shown = someOf(names.map((name) => name === "." ? "the whole project" : name), MOST_SHOWN);
  const sentences = [
    shown && `At stake: ${shown}.`,
    fault && `Git cannot tell what is safe: ${fault}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

interface LineStakes {
  /** Only for the commands that have some. */
  readonly byCommand: ReadonlyMap<Command, readonly string[]>;
  readonly fault: string | undefined;
}

/** A rule fires once for a line, so its question must name what all of the commands would take. */
function stakesOnLine(kind: Discard["kind"], context: Context): LineStakes | Unknown {
  const isGivenUp = isGivenUpIn(context);
  const discards = [...context.call!.derived(discardsIn).values()].flat()
    .filter((discard) => discard.kind === kind)
    .filter((discard) => discard.kind === "git" || !isGivenUp(discard.path));
  const open = discards.filter((discard) => !isSure(discard));
  const answer = lossesOf(open, context);
  if (answer instanceof Unknown && answer.fact) return answer;
  const losses = answer instanceof Unknown ? undefined : answer;

  const lostBy = new Map(open.map((discard, index) => [discard, losses?.files[index]]));
  const byCommand = new Map<Command, string[]>();
  for (const discard of discards) {
    const lost = lostBy.get(discard)?.filter((path) => !isGivenUp(path));
    for (const path of lost ?? stakesByPlace(discard, context)) {
      remembered(byCommand, discard.command, () => []).push(path);
    }
  }
  return { byCommand, fault: losses?.fault };
}

/** A call's results by name, apart for each judging of it, since each has its own answers. */
const knownOf = (): Map<Context["answers"], Map<string, unknown>> => new Map();

/**
 * Each command and file of a line asks what the whole line would take, so that is worked out once.
 */
export function onceForCall<Result>(
  name: string,
  { answers, call }: Context,
  work: () => Result | Unknown,
): Result | Unknown {
  const byName = remembered(call!.derived(knownOf), answers, () => new Map());
  const result = byName.get(name) as Result | undefined ?? work();
  if (!(result instanceof Unknown)) byName.set(name, result);
  return result;
}

export const losesWork: Key = {
  ...ON_COMMAND,
  name: "loses_work",
  summary:
    "the command would destroy content that git cannot bring back, and that is not the agent's own",
  fields: {},
  hooks: ["tool_call"],
  inHistory: "never",
  roles: ["ownership", "changing stakes"],
  compile: (_, { root }) => ({
    text: "loses_work",
    test(context) {
      const { call, command } = context;
      const [discard] = command ? call!.derived(discardsIn).get(command) ?? [] : [];
      if (!command || !discard) return false;
      const { kind } = discard;
      const stakes = onceForCall(kind, context, () => stakesOnLine(kind, context));
      if (stakes instanceof Unknown) return stakes;
      if (!stakes.byCommand.has(command)) return false;
      const paths = new Set([...stakes.byCommand.values()].flat());
      paths.delete(UNNAMED);
      const names = [...paths].map((path) => shownPath(context, path, root));
      return { text: command.text, rank: RANKS.call, detail: describeStakes(names, stakes.fault) };
    },
  }),
};
