/** The one tree that every rule's conditions become, and what it is judged against. */
import type { Failure } from "../base/failure.ts";
import type { JsonPath } from "../base/problems.ts";
import type { Call } from "../matcher/call.ts";
import type { TouchedFile } from "../matcher/files/touched.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import type { Command } from "../matcher/shell/command.ts";
import type { CommandName } from "../matcher/shell/runs.ts";
import type { FinishedText } from "../matcher/stream/finished_text.ts";
import type { ReplyField, Sought } from "../matcher/stream/watched.ts";
import type { Input } from "../matcher/tools.ts";
import type { TrustLevel } from "./actions.ts";
import type { Facts } from "./events.ts";
import type { Lists } from "./lists.ts";

/** `text` is the condition as a short phrase, such as `runs git push with -f`. */
export type Condition =
  | { readonly op: "all" | "any"; readonly text: string; readonly of: readonly Condition[] }
  | { readonly op: "not"; readonly text: string; readonly of: Condition }
  | Some
  | Test;

/** Holds if `of` does for any one of the call's commands or files. */
export interface Some {
  readonly op: "some";
  readonly text: string;
  readonly of: Condition;
  items(at: Context): readonly Item[];
}

export type Item = Pick<Context, "command" | "file">;

/** What a key says of itself, beyond how it is written and checked. */
export interface Traits {
  /** What it speaks of. The keys of one object share one command, and one file. */
  readonly about: "command" | "file" | "event" | "situation";
  /** The least that its file needs. The rule tool always asks before it adds one that needs `trusted`. */
  readonly trust: TrustLevel;
  /** It speaks of the moment at which the nearest command runs, so it moves inside that command's `some`. */
  readonly isPositional?: boolean;
  /** What it guards differs each time, so a yes to a rule with it cannot last. */
  readonly hasChangingStakes?: boolean;
  /** It needs files as they were before the call. */
  readonly needsContent?: boolean;
  /** It needs files as they were before earlier calls. */
  readonly needsPastContent?: boolean;
}

/** One key, ready to be judged. */
export interface Test {
  readonly op: "key";
  readonly text: string;
  readonly name: string;
  readonly traits: Traits;
  /** Where the rule has it. */
  readonly path: JsonPath;
  test(at: Context): Match | boolean | Unknown;
  /** The regex that the rule's author wrote. */
  readonly pattern?: Pattern;
  /** The field of the call or the reply that it tests, which a plain example stands for. */
  readonly field?: string;
  readonly commands?: readonly CommandName[];
  /** The conditions that it puts to earlier calls. */
  readonly inner?: readonly Condition[];
  /** What to look for in a reply. */
  seeks?(at: Context): Sought;
  rewrite?(call: Call, matches: readonly Match[], replacement: string): Input | undefined;
}

/** Of a rule's matches the highest is quoted, and of those the first. Evidence is never quoted. */
export const RANKS = { evidence: 0, anything: 1, path: 2, call: 3, text: 4 } as const;

export interface Match extends Item {
  readonly text: string;
  readonly rank: number;
  readonly by?: Test;
  /** A sentence on where it is, or on what is at stake. */
  readonly detail?: string;
  /** For `{output}`. */
  readonly output?: string;
}

/** A question that only the host can answer. */
export interface Need<Input = unknown> {
  readonly kind: string;
  /** Small, and the same for the same question within one event, even after another extension changes the call. */
  readonly id: string;
  /** The cheapest open question is asked first. From `COSTLY` on, none is asked about a call that is blocked anyway. */
  readonly cost: number;
  readonly input: Input;
  /** A guard lets the call through when this fails. */
  readonly isOptional?: boolean;
  /** The answer where nothing can be asked, as in the library or a scenario. */
  fromFacts?(facts: StatedFacts): unknown;
}

/** A scenario can also state the answers of `fails` and `judge`. */
export interface StatedFacts extends Facts {
  readonly fails?: boolean;
  readonly judge?: boolean;
}

export const COSTLY = 100;

/** Why a key cannot tell. With neither part, nobody can. */
export class Unknown {
  readonly need: Need | undefined;
  readonly failure: Failure | undefined;

  constructor(need?: Need, failure?: Failure) {
    this.need = need;
    this.failure = failure;
  }
}

export type Truth =
  | { readonly holds: true; readonly matches: readonly Match[] }
  /** `isNear` says that something of the event did match. */
  | { readonly holds: false; readonly by: Condition; readonly isNear: boolean }
  | { readonly holds: undefined; readonly by: Condition; readonly unknowns: readonly Unknown[] };

/** A message of the user's, or a call. */
export interface PastEntry {
  /** A `dropped` call was let through, and never ran. */
  readonly status: "said" | "pending" | "passed" | "failed" | "blocked" | "dropped";
  /** Empty for a message. */
  readonly tool: string;
  /** The calls of one reply share this number. */
  readonly reply: number;
  /** As the model wrote it. */
  readonly input: Input;
  /** The message, or the call's result. */
  readonly text: string | undefined;
  /** In milliseconds, where the host or the recording tells. */
  readonly startedAt: number | undefined;
  readonly endedAt: number | undefined;
  /** The call as it ran, and as it was written if a rewrite changed it. */
  versions(): readonly Call[];
}

export interface Past {
  readonly entries: readonly PastEntry[];
  /** The entries before this index will not change. */
  readonly settled: number;
  /** The number of the reply that is under way. */
  readonly reply: number;
  /** The index at which this request starts. */
  readonly requestStart: number;
  /** The user's messages in this request. Undefined stands for one whose text is unknown. */
  readonly prompts: readonly (string | undefined)[];
  /** The calls of this reply that have been let through, and have not finished. */
  readonly pending: readonly PastEntry[];
}

/** Everything that a condition can look at. */
export interface Context {
  readonly call?: Call;
  /** Set by the nearest `some`. */
  readonly command?: Command;
  readonly file?: TouchedFile;
  /** The last finished reply. */
  readonly reply: Readonly<Record<ReplyField, FinishedText>>;
  readonly past: Past;
  /** The index in `past` of the call that is judged, or where it will go. */
  readonly index: number;
  /** Set while an earlier entry is judged, or the part of this line that comes before `from`. */
  readonly earlier?: { readonly entry?: PastEntry; readonly from?: Item };
  /** By `Need.id`. Undefined is the answer that the host cannot tell. */
  readonly answers: ReadonlyMap<string, unknown>;
  /** The rule files that are loaded. */
  readonly ruleFiles: readonly string[];
  readonly lists: Lists;
  /** Every match is wanted, and not only enough to decide. */
  readonly collects?: boolean;
  /** Takes a hidden exit status for a success, to learn whether that is why a rule fired. */
  readonly trustsHiddenStatus?: boolean;
  /** Answers for a key in its place, as when the stream has been searched already. */
  assume?(test: Test): ReturnType<Test["test"]> | undefined;
}
