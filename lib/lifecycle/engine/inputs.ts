/** What a host hands to the engine. */
import type { Event, Facts } from "../../language/events.ts";
import type { CallRecord } from "../../language/past.ts";
import type { ShownLines } from "../../language/shown_lines.ts";
import type { FileState } from "../../matcher/files/change.ts";
import type { ChangedFile } from "../../matcher/files/changes.ts";
import type { Place } from "../../matcher/files/paths.ts";
import type { Input } from "../../matcher/tools.ts";
import type { ProjectContent } from "../changes/hearing.ts";
import type { EventFacts } from "../rule_state.ts";

export interface HostFacts extends Facts, Omit<Place, "cwd" | "home">, Pick<EventFacts, "isLive"> {
  /** Why the host must not interrupt just now, as when the user's input is waiting. */
  whyNoRetry?(): string | undefined;
  /** The host's own tools that change no file. */
  readonly readOnlyTools?: readonly string[];
  readonly content?: ProjectContent;
  /** A file as it was before a call that another process let through. */
  fileBefore?(call: string | undefined, real: string): FileState | undefined;
}

/** What the gate found for a call that it let through. It is needed again when the call ends. */
export interface GateRecord {
  readonly wasAsked: boolean;
  /** The names of the rules that fired. */
  readonly fired: readonly string[];
  /** The facts that the call may have changed by then, such as the branch. */
  readonly answers: readonly (readonly [key: string, answer: unknown])[];
}

/** An event of a live or a recorded session. */
export type RecordedEvent = Event & {
  readonly id?: string;
  readonly directory?: string;
  readonly original?: Input;
  readonly inputId?: string;
  readonly resultId?: string;
  readonly shown?: readonly ShownLines[];
  readonly gate?: GateRecord;
  readonly record?: CallRecord;
};

export type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

/** What two snapshots show the agent's hand to have changed in one call. */
export interface Observation {
  readonly id: string;
  readonly files: readonly ChangedFile[];
  /** A commit was made or checked out while it ran. */
  readonly hasNewHead: boolean;
  covers(path: string): boolean;
}
