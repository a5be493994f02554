/**
 * Decides what a call did to whose content, from the snapshots around it and the timeline. It
 * writes nothing. Every version is stored whatever it decides, so a wrong guess costs a question or
 * a notice, and never a file.
 */
import type { Buffer } from "node:buffer";
import { groupBy } from "../base/values.ts";
import type { Content } from "../facts/git/differences.ts";
import type { Comparison, FileDifference } from "./compare.ts";
import { LARGE_BYTES } from "./contents.ts";
import { JOURNAL_ENDINGS } from "./databases.ts";
import {
  type Change,
  type FileVersion,
  type HeadMove,
  type Holder,
  isStored,
  MADE_FOLDER,
} from "./events.ts";
import type { Evidence } from "./evidence.ts";
import { type Fate, fateOf, plainFateOf } from "./fate.ts";
import type { Attribution, Hand } from "./hand.ts";
import { ownContentOf, WORDS_KEPT } from "./own_lines.ts";
import {
  isCommittedAfterAll,
  isGuarded,
  isUncommitted,
  type Snapshot,
  type SnapshotFile,
} from "./snapshot.ts";
import { Survivors } from "./survivors.ts";
import type { Timeline } from "./timeline.ts";

/** Where nobody saw a call end, a file that it names is its doing only if written this soon. */
const PROMPT_WRITE_MS = 5000;

export interface Loss {
  readonly path: string;
  readonly isRemoved: boolean;
  readonly isCopied: boolean;
}

/** What is known of calls that overlapped. */
export interface CallCase extends Comparison {
  readonly before: Snapshot;
  readonly after: Snapshot;
  readonly heads: readonly HeadMove[];
  readonly hands: readonly Hand[];
  /** By path, for the changes of the agent's own hand. */
  readonly attributions: ReadonlyMap<string, Attribution>;
  readonly session: string;
  readonly startedAt: number;
  /** Nobody saw the calls end, so the user may have worked since. */
  readonly isLate: boolean;
  /** The user asked for this loss, or said yes to it. */
  isAgreed(path: string): boolean;
}

export interface Outcome {
  readonly changes: Change[];
  /** Those to tell of. */
  readonly losses: Loss[];
}

/** The user's content in a file before the call. */
interface Claim {
  readonly file: SnapshotFile;
  readonly holder: Holder;
  /** The file as the user last left it. */
  readonly users: FileVersion;
}

/** A change to a journal is a change to its database. */
function databasesBeside({ differences, before, after }: CallCase): FileDifference[] {
  const changed = new Set(differences.map(({ path }) => path));
  const databases = [...changed].flatMap((path) =>
    before.files.get(path)?.database ?? after.files.get(path)?.database ?? []
  );
  return [...new Set(databases)].filter((path) => !changed.has(path)).flatMap((path) => {
    const file = before.files.get(path);
    if (!file?.stamp) return [];
    const { stamp, committed } = file;
    return [{ path, repository: undefined, before: stamp, after: stamp, base: committed?.id }];
  });
}

class Judgement {
  readonly changes = new Map<string, Change>();
  readonly losses: Loss[] = [];
  readonly #case: CallCase;
  readonly #timeline: Timeline;
  readonly #evidence: Evidence;
  readonly #survivors: Survivors;
  readonly #idsBefore: ReadonlySet<string | undefined>;

  constructor(callCase: CallCase, timeline: Timeline, evidence: Evidence) {
    this.#case = callCase;
    this.#timeline = timeline;
    this.#evidence = evidence;
    this.#survivors = new Survivors(callCase.after, callCase.differences, evidence);
    this.#idsBefore = new Set(callCase.differences.map(({ before }) => before?.id));
  }

  async run(): Promise<void> {
    const differences = [...this.#case.differences, ...databasesBeside(this.#case)];
    const claims = new Map<FileDifference, Claim>();
    for (const difference of differences) {
      const claim = this.#claimOn(difference.path) ?? await this.#claimOnAbandoned(difference);
      if (claim) claims.set(difference, claim);
    }
    const fates = await this.#fatesOf(claims);
    for (const difference of differences) {
      const claim = claims.get(difference);
      if (claim) this.#addToUsers(difference, claim, fates.get(difference)!);
      else if (!this.#isGitsAlone(difference)) await this.#addToOthers(difference);
    }
    for (const difference of this.#case.committed) this.#addCommit(difference);
    for (const { heirs } of fates.values()) heirs.forEach((path) => this.#addHeir(path));
    this.#addLargeFolders();
    this.#addMadePlaces();
  }

  #versionOf(path: string, content: Content | undefined, side: Snapshot): FileVersion | undefined {
    if (!content) return undefined;
    const { id, mode } = content;
    const file = side.files.get(path);
    const isClean = file ? file.committed?.id === id : this.#isInCommit(path, content, side);
    if (isClean) return { id, mode, place: "git" };
    return this.#evidence.hasCopy(id) ? { id, mode } : { id, mode, place: "nowhere" };
  }

  /** For a file that the snapshot does not list, which may also be ignored by a new rule. */
  #isInCommit(path: string, content: Content, side: Snapshot): boolean {
    if (!content.stamp) return true;
    return side.covers(path) && side.trees.get(side.placeOf(path)!)!.kind === "repository";
  }

  #withJournals(version: FileVersion, path: string): FileVersion {
    const { files } = this.#case.before;
    const journals = JOURNAL_ENDINGS.flatMap((ending) => {
      const { database, stamp } = files.get(path + ending) ?? {};
      if (database !== path || !stamp || !this.#evidence.hasCopy(stamp.id)) return [];
      return [[ending, { id: stamp.id, mode: stamp.mode }] as const];
    });
    return journals.length > 0 ? { ...version, journals: Object.fromEntries(journals) } : version;
  }

  #claimOn(path: string): Claim | undefined {
    const { before } = this.#case;
    const file = before.files.get(path);
    if (!file || !isUncommitted(file) || isCommittedAfterAll(file) || file.database) {
      return undefined;
    }
    const holder = this.#timeline.holderOf(path, file.stamp);
    if (holder === "agent") return undefined;
    if (holder === "both") {
      return { file, holder, users: this.#timeline.historyOf(path)!.users!.version };
    }
    const users = this.#withJournals(this.#versionOf(path, file.stamp, before)!, path);
    return { file, holder, users };
  }

  /** Work of the user's that the agent committed is at stake again when that commit is dropped. */
  async #claimOnAbandoned(difference: FileDifference): Promise<Claim | undefined> {
    const { path, repository: root, base } = difference;
    const { users, id } = this.#timeline.historyOf(path)?.committed ?? {};
    const move = this.#case.heads.find((head) => head.path === root);
    if (!users || !id || !root || !move?.isForeign || !move.from) return undefined;
    const abandoned = await this.#evidence.abandonedContents(root, move.from);
    if (!abandoned.has(id)) return undefined;
    const size = this.#evidence.read(users.id)?.length ?? 1;
    const stamp = { ...users, size, stamp: "", isRecent: false, isRead: true };
    const committed = base === undefined ? undefined : { id: base, mode: users.mode };
    return { file: { path, root, kind: "tracked", stamp, committed }, holder: "user", users };
  }

  /** Ids come before lines, and git is asked once for each repository. */
  async #fatesOf(claims: Map<FileDifference, Claim>): Promise<Map<FileDifference, Fate>> {
    const fates = new Map<FileDifference, Fate>();
    for (const [difference, { file }] of claims) {
      const fate = plainFateOf(difference, file, this.#survivors, this.#evidence);
      if (fate) fates.set(difference, fate);
    }
    const usersIds = new Set<string | undefined>([...claims.values()].map(({ users }) => users.id));
    const open = [...claims].filter(([difference]) => !fates.has(difference));
    for (const [root, ofRoot] of groupBy(open, ([, { file }]) => file.root)) {
      const ids = ofRoot.flatMap(([, { file }]) => file.stamp!.isRead && file.committed?.id || []);
      const blobs: Map<string | undefined, Buffer> = await this.#evidence.blobs(root, ids);
      for (const [difference, { file, users }] of ofRoot) {
        const fateCase = {
          difference,
          file,
          usersId: users.id,
          committed: blobs.get(file.committed?.id),
          agentsEdits: this.#timeline.historyOf(file.path)?.agentsEdits ?? [],
          isEditedInPlace: this.#case.hands.some((hand) => hand.editsInPlace(file.path)),
          isDisplaced: usersIds.has(difference.after?.id),
        };
        fates.set(difference, await fateOf(fateCase, this.#survivors, this.#evidence));
      }
    }
    return fates;
  }

  #isNamed(path: string): boolean {
    return this.#case.hands.some((hand) => hand.naming(path));
  }

  /** What the user saves while a test runs looks just like what the test writes. */
  #mayBeUsersSave({ path, before, after }: FileDifference): boolean {
    const { hands, isLate, startedAt } = this.#case;
    if (!after || before?.id === after.id) return false;
    if (isLate) {
      // The user may have refused the call, and made the change themselves.
      const { wasWritten } = this.#evidence.predates(path, startedAt + PROMPT_WRITE_MS);
      return after.size > 0 && !(this.#isNamed(path) && wasWritten);
    }
    const file = this.#case.after.files.get(path);
    const isSource = isGuarded(file) && file!.kind !== "ignored";
    return isSource && hands.every((hand) => hand.isUnlikelyToChange(path));
  }

  /** What all changes have in common. */
  #changeOf({ path, before, after, base }: FileDifference): Omit<Change, "holder"> {
    const file = this.#case.after.files.get(path) ?? this.#case.before.files.get(path);
    const attribution = this.#case.attributions.get(path);
    const isByHand = attribution !== undefined && (!attribution.isInDoubt || this.#isNamed(path));
    return {
      path,
      before: this.#versionOf(path, before, this.#case.before),
      after: this.#versionOf(path, after, this.#case.after),
      by: isByHand ? "agent" : "unknown",
      base,
      isAside: file?.isAside || file?.isLeftOut,
      // A committed script stays the project's.
      isHandMade: isByHand && after !== undefined && file?.committed === undefined,
    };
  }

  #isToBeTold({ file, holder }: Claim, difference: FileDifference): boolean {
    const { path } = file;
    if (holder === "unsure" || !isGuarded(file) || file.isBuilt) return false;
    // A tool that keeps its state in an ignored file rewrites it again and again.
    const isRewritten = file.kind === "ignored" && difference.after && !this.#isNamed(path);
    const wasTold = this.#timeline.historyOf(path)?.loss?.session === this.#case.session;
    return !(isRewritten && wasTold) && !this.#case.isAgreed(path);
  }

  #addToUsers(difference: FileDifference, claim: Claim, fate: Fate): void {
    const { path, after } = difference;
    const { file, holder: holderBefore, users } = claim;
    const mayBeUsers = this.#mayBeUsersSave(difference) && (this.#case.isLate || !fate.isLost ||
      holderBefore === "unsure");
    const isLoss = fate.isLost && !mayBeUsers && this.#isToBeTold(claim, difference);
    if (isLoss) {
      const isCopied = isStored(users) && this.#evidence.hasCopy(users.id);
      this.losses.push({ path, isRemoved: !after, isCopied });
    }
    let holder: Holder = "agent";
    if (mayBeUsers || fate.remains) holder = mayBeUsers ? "user" : "both";
    if (holderBefore === "unsure" && holder !== "agent") holder = "unsure";
    const change = this.#changeOf(difference);
    const isCommit = change.after?.place === "git" && fate.remains &&
      change.base !== file.committed?.id;
    const isOwnVersion = isGuarded(file) && (holderBefore !== "unsure" || holder === "agent");
    this.changes.set(path, {
      ...change,
      holderBefore,
      holder,
      users: isOwnVersion ? users : undefined,
      isLoss,
      mayBeUsers,
      isCommit,
      movedTo: fate.heirs.length > 0 ? fate.heirs : undefined,
    });
  }

  /** A switch or a pull changes clean files, of which git holds both sides. */
  #isGitsAlone({ path, repository, before }: FileDifference): boolean {
    const isSwitch = this.#case.heads.some((head) => head.path === repository && head.isForeign);
    const isClean = !before?.stamp && !this.#case.after.files.has(path);
    return isSwitch && isClean && !this.#timeline.historyOf(path);
  }

  /** For a file that held nothing of the user's. */
  async #addToOthers(difference: FileDifference): Promise<void> {
    const { path } = difference;
    const wasUncommitted = isUncommitted(this.#case.before.files.get(path));
    const holder = await this.#holderOfNew(difference);
    const mayBeUsers = holder === "agent" && this.#mayBeUsersSave(difference);
    this.changes.set(path, {
      ...this.#changeOf(difference),
      holderBefore: wasUncommitted ? "agent" : undefined,
      holder: mayBeUsers ? "unsure" : holder,
      mayBeUsers,
      ...holder !== "agent" && { isHandMade: false },
    });
  }

  async #holderOfNew(difference: FileDifference): Promise<Holder> {
    const { path, after } = difference;
    if (!after || !isUncommitted(this.#case.after.files.get(path))) return "agent";
    const history = this.#timeline.historyOf(path);
    const earlier = history?.agentsEdits?.findLast(({ to }) => to === after.id);
    if (this.#case.hands.some(({ facts }) => facts.bringsBackWork)) {
      if (!earlier) return "user";
      return earlier.isWhole ? "agent" : "both";
    }
    if (this.#isMovedIn(difference)) return "user";
    return await this.#bringsBackLines(difference) ? "both" : "agent";
  }

  /** A file that is older than the call, and that came from where no snapshot looks. */
  #isMovedIn({ path, after }: FileDifference): boolean {
    if (this.#idsBefore.has(after!.id)) return false;
    const { wasWritten, wasBorn } = this.#evidence.predates(path, this.#case.startedAt);
    // A move from another disk makes a new file, and keeps only its time.
    return wasWritten && (wasBorn || this.#case.hands.some(({ facts }) => facts.movesFiles));
  }

  /** Whether the user's lines have come back into a file that had lost them, as from a patch. */
  async #bringsBackLines({ path, repository, after }: FileDifference): Promise<boolean> {
    const { version, base, state } = this.#timeline.historyOf(path)?.users ?? {};
    if (!version || state === "restored") return false;
    if (version.id === after!.id) return true;
    const users = after!.size > LARGE_BYTES ? undefined : this.#evidence.read(version.id);
    if (!users) return false;
    const blobs = base && repository ? await this.#evidence.blobs(repository, [base]) : undefined;
    const own = ownContentOf(users, blobs?.get(base!));
    const missing = own.missingFrom(this.#evidence.ofFile(path, after), WORDS_KEPT.exactly);
    return 2 * missing.length < own.keys.length;
  }

  #addCommit(difference: FileDifference): void {
    const { path } = difference;
    const claim = this.#claimOn(path);
    const holder = claim?.holder ?? "agent";
    const users = claim && isGuarded(claim.file) && holder !== "unsure" ? claim.users : undefined;
    const change = { ...this.#changeOf(difference), isHandMade: false };
    this.changes.set(path, { ...change, holderBefore: holder, holder, users, isCommit: true });
  }

  /** `mv notes.md a.md` puts the user's text in a.md, so a.md is not the agent's. */
  #addHeir(path: string): void {
    const { before, after } = this.#case;
    const change = this.changes.get(path);
    if (change) {
      const holder = change.holder === "both" ? "both" : "user";
      this.changes.set(path, { ...change, holder, mayBeUsers: false, isHandMade: false });
      return;
    }
    const file = after.files.get(path);
    const holderBefore = this.#timeline.holderOf(path, before.files.get(path)?.stamp);
    if (!isUncommitted(file) || holderBefore === "user") return;
    const version = this.#versionOf(path, file!.stamp, after);
    const unchanged = { path, before: version, after: version, isAside: !isGuarded(file) };
    this.changes.set(path, { ...unchanged, by: "unknown", holderBefore, holder: "user" });
  }

  #addLargeFolders(): void {
    const { before, after } = this.#case;
    const inodes = new Set([...before.large.values()].map(({ inode }) => inode));
    for (const folder of before.large.values()) {
      const { path } = folder;
      if (this.#survivors.hasFolder(folder)) continue;
      const isAgents = this.#timeline.historyOf(path)?.now?.id === MADE_FOLDER;
      const gone = { id: MADE_FOLDER, mode: 0, place: "nowhere" } as const;
      this.changes.set(path, { path, before: gone, by: "unknown", holder: "agent" });
      if (isAgents || this.#case.isAgreed(path)) continue;
      this.losses.push({ path, isRemoved: true, isCopied: false });
    }
    for (const { path, inode } of after.large.values()) {
      const isNew = before.covers(path) && !before.ignored.has(path) && !inodes.has(inode);
      const { wasBorn } = this.#evidence.predates(path, this.#case.startedAt);
      if (isNew && !wasBorn) this.#addMade(path, MADE_FOLDER, false);
    }
  }

  /** The folders outside the project, and the repositories, that are wholly the agent's. */
  #addMadePlaces(): void {
    const { before, after } = this.#case;
    const gone = [...before.trees].filter(([root]) => !after.trees.has(root));
    const movedHeads = new Set(gone.flatMap(([, { head }]) => head ?? []));
    for (const [root, { kind, head = "" }] of after.trees) {
      const old = before.trees.get(root);
      const wasMissing = old?.kind === "named" && before.files.has(root);
      if (wasMissing && this.#evidence.inodeOfFolder(root) !== undefined) {
        this.#addMade(root, MADE_FOLDER, true);
      }
      if (kind !== "repository") continue;
      const dotGit = `${root}/.git`;
      const oldHead = old?.head ?? "";
      if (old?.kind !== "repository") {
        if (before.covers(root) && !movedHeads.has(head)) this.#addMade(dotGit, head, false);
      } else if (oldHead !== head && this.#timeline.historyOf(dotGit)?.now?.id === oldHead) {
        this.#addMade(dotGit, head, true);
      }
    }
  }

  /** @param id For a `.git`, that of its latest commit. */
  #addMade(path: string, id: string, isAside: boolean): void {
    const after = { id, mode: 0, place: "nowhere" } as const;
    this.changes.set(path, { path, after, by: "unknown", holder: "agent", isAside });
  }
}

export async function outcomeOf(
  callCase: CallCase,
  timeline: Timeline,
  evidence: Evidence,
): Promise<Outcome> {
  const judgement = new Judgement(callCase, timeline, evidence);
  await judgement.run();
  return { changes: [...judgement.changes.values()], losses: judgement.losses };
}
