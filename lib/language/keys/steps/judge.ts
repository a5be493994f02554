/**
 * Which steps of one rule are missing at one moment.
 *
 * First come the changes that make the steps due. Each way of doing a step is then judged for each
 * change: by content, where a session can say what a pass ran on (`by_content.ts`), and otherwise
 * by the order of calls in the history. An `Unknown` at any point asks the driver for a fact.
 */
import { distinctBy, groupBy, remembered } from "../../../base/values.ts";
import { merged, type Values } from "../../../matcher/files/glob_names.ts";
import { filesTakenBy, isCommit } from "../../commits.ts";
import { type Context, Unknown } from "../../condition.ts";
import type { Hook } from "../../events.ts";
import type { Binder } from "../../names.ts";
import { lastChangeOf } from "../../past.ts";
import { ENTRY_SPAN, latestCall, type Recall, treeOf } from "../../recall.ts";
import { hasRole } from "../../tree.ts";
import { mayBeOneTree } from "../earlier.ts";
import type { AfterGlobs } from "./after_files.ts";
import { ContentCase, type Outcome } from "./by_content.ts";
import { BEFORE_THE_SESSION, type Cause, type Occasion, type Step, type Way } from "./step.ts";
import { whyOutOfOrder } from "./wording.ts";

/** A rule's `needs` and `after`, compiled. */
export interface Steps {
  readonly hook: Hook;
  readonly steps: readonly Step[];
  readonly after: Recall | undefined;
  readonly globs: AfterGlobs;
  /** Each item of `after` is a glob. */
  readonly hasOnlyGlobs: boolean;
  /** Binds the names in the rule's own globs. */
  readonly binder: Binder;
}

/** A change that makes the steps due. */
export interface DueChange extends Cause {
  /** The value of each `<name>`, from the changed file and from the rule's own globs. */
  readonly allValues: Values;
  /** Set when command steps are judged by the changed file's content. */
  readonly content?: ContentCase;
  /** Only content shows it, so only the steps that go by content are due. */
  readonly isOutsideHistory?: boolean;
}

export interface OpenStep {
  readonly step: Step;
  readonly change: DueChange;
  /** One for each way. None is done. */
  readonly outcomes: readonly Outcome[];
}

type Change = Omit<DueChange, "allValues">;

/** Unknown only while git is still to be asked, or has failed. A scenario has only its history. */
function contextOfCommit(context: Context): Context | Unknown | undefined {
  if (!context.command || !isCommit(context.command)) return undefined;
  const taken = filesTakenBy(context.command, context);
  if (taken instanceof Unknown) return taken.fact ? taken : undefined;
  return { ...context, changes: context.call!.withListed(taken) };
}

function changesInHistory(after: Recall, context: Context, start: number): Cause[] {
  const { command, file, index, past } = context;
  // An edit in one work tree is nothing to a commit or a push in another.
  const here = command?.program === "git" ? treeOf(context, context) : undefined;
  // Once a call has run, history also has what its line changed further right.
  const end = command && !file ? index * ENTRY_SPAN + command.around.order : Infinity;
  return after.latest(context, past.entries.length).filter(({ moment, isAside, tree }) =>
    moment >= start && moment <= end && !isAside && mayBeOneTree(tree, here)
  );
}

function changesInCommit(after: Recall, commit: Context): Cause[] {
  // History has each change to a file that a glob names, but only some of those to its lines.
  const isOnLines = hasRole(after.condition, "content");
  return after.inThisCall(commit, true).filter(({ path }) => path).map((match) => {
    const index = isOnLines ? lastChangeOf(match.path!, commit.past) : -1;
    return { ...match, moment: index < 0 ? BEFORE_THE_SESSION : index * ENTRY_SPAN };
  });
}

export class StepJudge {
  readonly #rule: Steps;
  readonly #context: Context;
  readonly #cases = new Map<string | undefined, ContentCase | Unknown | undefined>();
  /** A guard is judged again by what its call changed, when the call's command has already run. */
  readonly #isAfterTheFact: boolean;

  constructor(rule: Steps, context: Context) {
    const { command, file, index, past } = context;
    this.#rule = rule;
    this.#context = context;
    this.#isAfterTheFact = rule.hook === "tool_call" && index < past.entries.length &&
      command !== undefined && !file;
  }

  /** The steps that are not known to be done. */
  openSteps(): OpenStep[] | Unknown {
    const occasion = this.#occasion();
    if (occasion instanceof Unknown) return occasion;
    const changes = this.#dueChanges(occasion);
    if (changes instanceof Unknown) return changes;
    const byContent = this.#judgeByContent(changes);
    if (byContent instanceof Unknown) return byContent;

    const open: OpenStep[] = [];
    for (const change of changes) {
      for (const step of this.#stepsDueFor(change)) {
        const outcomes = step.map((way) =>
          byContent.get(change)?.get(way) ?? this.#judgeByOrder(way, change, occasion)
        );
        if (!outcomes.some(({ isDone }) => isDone)) open.push({ step, change, outcomes });
      }
    }
    return open;
  }

  #occasion(): Occasion | Unknown {
    const context = this.#context;
    const { hook, steps, after, hasOnlyGlobs } = this.#rule;
    const ways = steps.flat();
    const start = hook === "agent_end"
      ? context.past.requestStart * ENTRY_SPAN
      : BEFORE_THE_SESSION;
    const here = this.#caseIn(treeOf(context, context));
    if (here instanceof Unknown) return here;

    const isAllByContent = here !== undefined && hasOnlyGlobs && ways.every(({ globs }) => globs);
    const isOnChanges = after !== undefined || ways.some(({ isWrite }) => isWrite);
    const asksGit = hook === "tool_call" && isOnChanges && !isAllByContent;
    const commit = asksGit ? contextOfCommit(context) : undefined;
    if (commit instanceof Unknown) return commit;
    return { context, start, commit };
  }

  /** How to judge by content in this work tree, or undefined where the order of calls decides. */
  #caseIn(tree: string | undefined): ContentCase | Unknown | undefined {
    const context = this.#context;
    const ways = this.#rule.steps.flat().filter(({ globs }) => globs);
    if (ways.length === 0 || this.#isAfterTheFact) return undefined;
    return remembered(this.#cases, tree, () => {
      const paths = latestCall(context)?.paths;
      const files = paths && this.#rule.globs.filesIn(tree, paths);
      if (!files) return undefined;
      return files.tree === tree ? ContentCase.of(files, ways, context) : this.#caseIn(files.tree);
    });
  }

  #dueChanges(occasion: Occasion): DueChange[] | Unknown {
    const context = this.#context;
    const { after, binder } = this.#rule;
    const always = { moment: BEFORE_THE_SESSION, tree: treeOf(context, context) };
    const changes = after ? this.#changesMeeting(after, occasion) : [always];
    if (changes instanceof Unknown) return changes;
    const own = binder.valuesOf(context, context);
    return changes.flatMap((change: Change) => {
      const allValues = merged(own, change.values ?? {});
      return allValues ? { ...change, allValues } : [];
    });
  }

  #changesMeeting(after: Recall, { context, start, commit }: Occasion): Change[] | Unknown {
    const causes = changesInHistory(after, context, start);
    if (commit) causes.push(...changesInCommit(after, commit));

    const here = this.#caseIn(treeOf(context, context)) as ContentCase | undefined;
    const changes: Change[] = (here?.causes ?? [])
      .map((cause) => ({ ...cause, content: here, isOutsideHistory: true }));
    for (const cause of causes.sort((a, b) => a.moment - b.moment)) {
      const content = cause.path === undefined ? undefined : this.#caseIn(cause.tree);
      if (content instanceof Unknown) return content;
      changes.push(content?.sees(cause) ? { ...cause, content } : cause);
    }
    // The latest change of each kind stands for the others.
    return distinctBy(
      changes,
      ({ tree, values = {}, isUnsure, content }) =>
        JSON.stringify([tree, values, isUnsure, content !== undefined]),
    );
  }

  #stepsDueFor({ isOutsideHistory, moment }: DueChange): readonly Step[] {
    const { steps } = this.#rule;
    const goesByContent = (step: Step): boolean => step.some(({ globs }) => globs);
    if (isOutsideHistory) return steps.filter(goesByContent);
    // Content has answered for earlier changes at the gate.
    const wasJudged = this.#isAfterTheFact && moment < this.#context.index * ENTRY_SPAN;
    return wasJudged ? steps.filter((step) => !goesByContent(step)) : steps;
  }

  #judgeByContent(
    changes: readonly DueChange[],
  ): Map<DueChange, Map<Way, Outcome>> | Unknown {
    const ways = this.#rule.steps.flat().filter(({ globs }) => globs);
    const judged = new Map<DueChange, Map<Way, Outcome>>();
    for (const [content, group] of groupBy(changes, ({ content }) => content)) {
      if (!content) continue;
      const demands = group.flatMap((change) =>
        ways.map((way) => ({ way, change, ofFile: change.values ?? {}, values: change.allValues }))
      );
      const outcomes = content.judge(demands);
      if (outcomes instanceof Unknown) return outcomes;
      for (const [index, { change, way }] of demands.entries()) {
        remembered(judged, change, () => new Map()).set(way, outcomes[index]);
      }
    }
    return judged;
  }

  #judgeByOrder(way: Way, change: DueChange, occasion: Occasion): Outcome {
    const values = change.allValues;
    return {
      isDone: way.isDone({ ...change, values }, occasion),
      why: () => whyOutOfOrder(way.lastAttempt(values, occasion.context)),
    };
  }
}
