/** Holds a change in git to the rules, whoever made it. */
import { UserError } from "../base/failure.ts";
import { oneLine } from "../base/phrases.ts";
import { distinctBy } from "../base/values.ts";
import { SYNTAX_ANSWERS } from "../facts/answers.ts";
import { type Range, rangeOf } from "../facts/git/range.ts";
import { localPlace, repositoryRoot } from "../facts/git/repository.ts";
import { type Config, type Rule, rulesInForce } from "../language/rule.ts";
import { forbids, isOfPreset } from "../lifecycle/changes/rule_parts.ts";
import { type DiffFinding, type DiffReport, type GitChange, judgeDiff } from "../lifecycle/diff.ts";
import { drive } from "../lifecycle/driver.ts";
import { nearestAmong } from "../matcher/files/paths.ts";
import { type CliCommand, COMMON_OPTIONS } from "./command.ts";
import {
  changeInRange,
  GIT_SECONDS,
  messageToCommit,
  uncommittedChange,
  withSlashes,
} from "./diff/change.ts";
import { onGitsLines } from "./diff/git_lines.ts";
import {
  jsonOf,
  type Outcome,
  printAnnotations,
  printFindings,
  printSkipped,
  printSummary,
} from "./diff/print.ts";
import { rowsOf } from "./diff/rows.ts";
import { RuleFiles } from "./diff/rule_files.ts";
import type { ExitCode, Invocation } from "./invocation.ts";
import { styled } from "./output/printer.ts";

interface OwnFlags {
  readonly staged?: boolean;
  readonly message?: string;
  readonly "no-waivers"?: boolean;
}

type DiffInvocation = Invocation<OwnFlags>;

/** The rules of one folder: the working directory, or a package with rule files of its own. */
interface FolderRules {
  readonly folder: string;
  readonly config: Config;
  readonly rules: readonly Rule[];
}

function refuseMisuse({ operands, flags }: DiffInvocation): void {
  if (operands.length + Number(flags.staged ?? false) > 1) {
    throw new UserError("give --staged or one range, as in `pi-collie diff origin/main...HEAD`");
  }
  if (flags.message !== undefined && !flags.staged) {
    throw new UserError("--message goes with --staged; a range has its commits' own messages");
  }
}

async function changeOf(
  root: string,
  range: Range | undefined,
  { flags, io }: DiffInvocation,
): Promise<GitChange> {
  if (range) return await changeInRange(root, range);
  const change = await uncommittedChange(root, flags.staged ? "index" : "disk");
  if (flags.message === undefined) return change;
  return { ...change, commits: [await messageToCommit(root, flags.message, io)] };
}

function isAmong(rules: readonly Rule[], rule: Rule): boolean {
  return rules.some(({ name, source, changedBy }) =>
    name === rule.name && source === rule.source && `${changedBy}` === `${rule.changedBy}`
  );
}

/**
 * A file is held to the rules of its nearest package, which may add to the others or change them.
 *
 * @param folders The working directory's come first.
 */
async function judgeByFolder(
  folders: readonly FolderRules[],
  change: GitChange,
  home: string,
): Promise<DiffReport> {
  const [main, ...packages] = folders;
  const byPath = new Map(packages.map((each) => [withSlashes(each.folder), each]));

  function isDue({ rule, match }: DiffFinding, judgedIn: FolderRules): boolean {
    const nearest = match.file && byPath.get(nearestAmong(byPath, match.file.path) ?? "");
    if (!nearest) return judgedIn === main;
    return judgedIn === main ? isAmong(nearest.rules, rule) : judgedIn === nearest;
  }

  const whole: DiffReport = { findings: [], waived: [], skipped: [], failures: [] };
  for (const each of folders) {
    const rules = each.rules.filter((rule) => each === main || !isAmong(main.rules, rule));
    const place = localPlace(each.folder, home);
    // A package's rules on messages are for the commits made there, which a diff cannot tell.
    const commits = change.commits?.map((commit) => (
      each === main ? commit : { ...commit, onlyWaives: true }
    ));
    const work = judgeDiff(rules, { ...change, commits }, each.config, place);
    const { findings, waived, skipped, failures } = await drive(work, SYNTAX_ANSWERS);
    for (const finding of findings) if (isDue(finding, each)) whole.findings.push(finding);
    for (const finding of waived) if (isDue(finding, each)) whole.waived.push(finding);
    whole.skipped.push(...skipped);
    whole.failures.push(...failures);
  }
  return whole;
}

function print(outcome: Outcome, { flags, io, out }: DiffInvocation): void {
  if (flags.json) return out.json(jsonOf(outcome));
  if (io.env?.GITHUB_ACTIONS === "true") printAnnotations(out, outcome);
  else printFindings(out, outcome);
  // A hook would repeat them at every commit.
  if (!flags.staged) printSkipped(out, outcome);
  printSummary(out, outcome);
}

async function diff(invocation: DiffInvocation): Promise<ExitCode> {
  refuseMisuse(invocation);
  const { operands: [written], flags, io, err } = invocation;
  const ownRoot = repositoryRoot(io.cwd);
  if (!ownRoot) throw new UserError("this folder is in no git repository");
  const root = withSlashes(ownRoot);
  const range = written === undefined ? undefined : await rangeOf(root, written, GIT_SECONDS);
  const change = await changeOf(root, range, invocation);

  const ruleFiles = await RuleFiles.open(ownRoot, invocation, range);
  const folders: FolderRules[] = [];
  const packages = await ruleFiles.packagesOf(change.files.map(({ path }) => path));
  for (const folder of [io.cwd, ...packages]) {
    const config = await ruleFiles.configIn(folder);
    const rules = rulesInForce(config).filter((rule) => flags.preset || !isOfPreset(rule));
    folders.push({ folder, config, rules });
  }
  const report = await judgeByFolder(folders, change, io.home);
  for (const { rule, failure } of report.failures) {
    const cause = oneLine(failure.cause, 400);
    err.line(styled("yellow", `Rule "${rule.name}" could not check all of the change: ${cause}.`));
  }

  const configs = folders.map(({ config }) => config);
  const ignoresWaivers = flags["no-waivers"] === true;
  const sides = range ? [range.start, range.end] : [flags.staged ? "--cached" : "HEAD"];
  const unwaived = await onGitsLines(report.findings, root, sides);
  const findings = ignoresWaivers ? [...unwaived, ...report.waived] : unwaived;
  const skipped = [...new Set(report.skipped.map(({ name }) => name))];
  const rules = distinctBy(folders.flatMap(({ rules }) => rules), ({ name }) => name);
  const isComplete = !ruleFiles.hasError && report.failures.length === 0;
  print({
    findings: rowsOf(findings, root, configs),
    waived: rowsOf(ignoresWaivers ? [] : report.waived, root, configs),
    skipped,
    fileCount: change.files.length,
    ruleCount: rules.length - skipped.length,
    isComplete,
  }, invocation);
  if (!isComplete) return 2;
  if (findings.some(({ rule }) => forbids(rule))) return 1;
  return ruleFiles.bringsError ? 2 : 0;
}

export const command: CliCommand<OwnFlags> = {
  usage: ["[--staged | RANGE]"],
  about: "Judges the work tree against HEAD, what is staged, or a range of commits.\n" +
    "Exits 1 when a block, retry or stop rule matches, and 2 when a rule file has\n" +
    "an error or a part of the change could not be checked.",
  options: {
    staged: { help: "Judge what is staged, as a git hook would" },
    message: { value: "FILE", help: "With --staged: the commit's message, from a commit-msg hook" },
    "no-waivers": { help: "Report what markers and trailers waive, too" },
    ...COMMON_OPTIONS,
    preset: { ...COMMON_OPTIONS.preset, help: "Also judge this preset's rules (repeatable)" },
  },
  examples: ["", '--staged --message "$1"', "origin/main...HEAD --json"],
  run: diff,
};
