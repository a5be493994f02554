/** The `block` and `retry` rules that a call has broken after the fact. Each stands until its file is put right. */
import { Failure } from "../base/failure.ts";
import { groupBy } from "../base/values.ts";
import { filesTakenBy, isCommit } from "../language/commits.ts";
import { type Context, type Match, Unknown } from "../language/condition.ts";
import type { Rule } from "../language/rule.ts";
import { addedRuns, type FileState, NO_FILE, stateOnDisk } from "../matcher/files/change.ts";
import type { ChangedFile } from "../matcher/files/changes.ts";
import { changedFiles, isUnchanged, ListedChanges, type ListedFile } from "../matcher/files/listed.ts";
import { answered, type Asking, inquire } from "./driver.ts";
import type { Hit } from "./rule_state.ts";

interface Breach {
  readonly rule: Rule;
  /** The context of the call that broke it. */
  readonly at: Context;
  /** As that call changed it. */
  readonly file: ChangedFile;
  /** The file when it last broke the rule. That text may still be staged once the file is mended. */
  broken: FileState;
  isMended: boolean;
}

const originalOf = ({ file }: Breach): FileState => file.content!.before;

function distance(a: FileState, b: FileState): number {
  const runs = [...addedRuns(a.text ?? "", b.text ?? ""), ...addedRuns(b.text ?? "", a.text ?? "")];
  return runs.reduce((sum, { text }) => sum + text.length + 1, 0);
}

/** How the rule is broken if the file has this content. Undefined if it is not. */
function* hitWith(breach: Breach, after: FileState): Asking<Hit | undefined> {
  const { rule, file: { path, command, order, moved } } = breach;
  const source = moved && { exists: true, text: moved.as.content!.versions?.before };
  const listed: ListedFile[] = [
    { path, command, order, before: originalOf(breach), after },
    ...source ? [{ path: moved.from, before: source, after: NO_FILE }] : [],
  ];
  const files = changedFiles(listed).filter((file) => file.path === path);
  const at = { ...breach.at, changes: new ListedChanges(breach.at.call!.paths, files), collects: true };
  const [{ truth }] = yield* inquire([rule], [at]);
  const matches: readonly Match[] = !(truth instanceof Failure) && truth.holds ? truth.matches : [];
  return matches.some(({ file }) => file) ? { rule, matches, at } : undefined;
}

export class Standing {
  #breaches: Breach[] = [];

  get isEmpty(): boolean {
    return this.#breaches.length === 0;
  }

  add(rule: Rule, at: Context, file: ChangedFile): void {
    const isKnown = this.#open(file.path).some((each) => each.rule.name === rule.name);
    if (!isKnown) this.#breaches.push({ rule, at, file, broken: file.content!.after, isMended: false });
  }

  /** Drops the breaches of the rules that are off now. */
  keepOnly(isOn: (rule: Rule) => boolean): void {
    this.#breaches = this.#breaches.filter(({ rule }) => isOn(rule));
  }

  /** A move adds no lines, so a breach goes with its file. */
  follow({ path, moved }: ChangedFile): void {
    for (const breach of moved ? this.#open(moved.from) : []) {
      this.#breaches.push({ ...breach, file: { ...breach.file, path, real: path } });
    }
  }

  /** The rules that the files break as they are now. */
  *review(): Asking<Hit[]> {
    const hits: Hit[] = [];
    for (const breach of this.#breaches.filter(({ isMended }) => !isMended)) {
      const now = stateOnDisk(breach.file.path, breach.at.call!.paths.disk);
      const hit = yield* hitWith(breach, now);
      if (hit) hits.push(hit);
      Object.assign(breach, hit ? { broken: now } : { isMended: true });
    }
    return joined(hits);
  }

  /** Whether a change that has happened leaves the file as it was before a breach, or within this standing rule. */
  *isMendedBy({ path, content }: ChangedFile, rule: Rule): Asking<boolean> {
    for (const breach of this.#open(path)) {
      if (isUnchanged({ before: originalOf(breach), after: content!.after })) return true;
      if (breach.rule.name === rule.name && !(yield* hitWith(breach, content!.after))) return true;
    }
    return false;
  }

  /**
   * Whether a guard holds only because the call puts a file back. The standing rule also lets a call through that comes
   * nearer to that, or whose result cannot be foreseen, as it is judged again afterwards.
   */
  *excuses({ rule, at }: Hit): Asking<boolean> {
    const { changes, paths } = at.call!;
    const putsBack = ({ real }: ChangedFile): boolean =>
      this.#open(real).some((breach) => {
        const [original, after] = [originalOf(breach), changes.stateOf(real)];
        if (isUnchanged({ before: original, after })) return true;
        if (breach.rule.name !== rule.name) return false;
        return after.text === undefined ||
          distance(original, after) < distance(original, stateOnDisk(real, paths.disk));
      });
    const others = changes.files.filter((file) => !file.writes || !putsBack(file));
    if (others.length === changes.files.length) return false;
    const [{ truth }] = yield* inquire([rule], [{ ...at, changes: new ListedChanges(paths, others, changes) }]);
    return !(truth instanceof Failure) && truth.holds === false;
  }

  /** The rules that stand against a file which a commit of this call would take. */
  *againstCommit(at: Context): Asking<Hit[] | Failure> {
    const { shell, changes, paths } = at.call!;
    const hits: Hit[] = [];
    for (const commit of shell?.named("git").filter(isCommit) ?? []) {
      yield* this.review();
      const taken = yield* answered(() => filesTakenBy(commit, at), at);
      if (taken instanceof Unknown) {
        if (this.#breaches.every(({ isMended }) => isMended)) continue;
        return taken.failure ?? new Failure("git cannot tell which files the commit would take");
      }
      for (const breach of this.#breaches) {
        const { path } = breach.file;
        const now = taken.find((file) => file.path === path)?.after;
        if (!now || (breach.isMended && !isUnchanged({ before: breach.broken, after: now }))) continue;
        // An edit earlier in the same reply may mend the file before the commit takes it.
        const foreseen = changes.stateOf(path, commit.around.order);
        const isFromDisk = isUnchanged({ before: stateOnDisk(path, paths.disk), after: now });
        const hit = yield* hitWith(breach, isFromDisk && foreseen.text !== undefined ? foreseen : now);
        if (hit) hits.push(hit);
      }
    }
    return joined(hits);
  }

  #open(path: string): Breach[] {
    return this.#breaches.filter(({ file, isMended }) => file.path === path && !isMended);
  }
}

/** One hit for each rule. */
function joined(hits: readonly Hit[]): Hit[] {
  return [...groupBy(hits, ({ rule }) => rule.name).values()]
    .map((same) => ({ ...same[0], matches: same.flatMap(({ matches }) => matches) }));
}
