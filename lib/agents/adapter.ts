/** What differs between Claude Code and Codex. An adapter translates, and holds no policy. */
import type { JsonObject } from "../base/values.ts";
import type { Hide } from "../lifecycle/redaction.ts";
import type { CallData } from "../matcher/tools.ts";
import type { ToolResult } from "../session/host.ts";
import type { Payload, ToolPayload } from "./payload.ts";

/** One use of a host's tool, as the calls that rules know. */
export type TranslatedCall = Pick<CallData, "tool" | "input">;

/** Gives a file's text as it is before the call. */
export type ReadFile = (path: string) => string | undefined;

/** What a hook answers, before it is put into the host's own form. */
export interface Answer {
  /** Why the call must not run. */
  denial?: string;
  /** For the host's own dialog. */
  question?: string;
  /** In the host's own form: what to run in place of the call's input. */
  input?: JsonObject;
  /** In the host's own form: what the model gets in place of the result. */
  result?: unknown;
  /** For the model, beside a result or a prompt. */
  context?: string;
  /** For the model, at the end of a run, which then goes on. */
  steer?: string;
  /** Why a message that is not the user's own must not reach the model. */
  withheld?: string;
  /** Why the run must end. */
  stop?: string;
  /** For the user alone. */
  notice?: string;
}

export interface ScheduledPrompt {
  readonly text: string;
  readonly isRepeated: boolean;
}

/** What became of a call that has had no end event. */
export type Fate = "running" | "gone" | ToolResult;

export interface Adapter {
  /** The host's own tools that change no file. */
  readonly readOnlyTools: readonly string[];
  /** It can put a question to the user, and can end a run. */
  readonly hasDialog: boolean;
  readonly canEndRun: boolean;
  /** The user sees the whole reason why a call was denied, and not only its first line. */
  readonly showsDenial: boolean;
  /** The folder that the session belongs to, where the host tells it. */
  rootIn(env: NodeJS.ProcessEnv): string | undefined;
  /** Whether the user wrote this prompt. */
  isUsersOwn(payload: Payload, root: string): boolean;
  /** The text that this call has the host send later, as if the user had. */
  promptScheduledBy?(payload: ToolPayload): ScheduledPrompt | undefined;
  /** The part of a host's notification that a command has printed. */
  outputIn?(notification: string): string | undefined;
  /** What the model must know besides, as hiding secrets has made the notification untrue. */
  correctionsTo?(notification: string): string[];
  callsIn(tool: string, input: JsonObject, cwd: string, read: ReadFile): TranslatedCall[];
  /** The host's input for these rewritten calls. Undefined where it cannot say them. */
  inputFor(payload: ToolPayload, calls: readonly TranslatedCall[]): JsonObject | undefined;
  /** Whether a longer shell line can run in the call's place, with the same permissions. */
  mayWrap(payload: ToolPayload, root: string, env: NodeJS.ProcessEnv): boolean;
  resultIn(payload: ToolPayload): ToolResult;
  /** The response with its secrets hidden. Undefined when it has none. */
  hiddenResponse(payload: ToolPayload, result: ToolResult, hide: Hide): unknown;
  /** For a host that ends some calls with no event. */
  fateOf?(toolUseId: string, payload: Payload): Fate;
  /** Called as a session starts that hides secrets. */
  prepareRedaction?(env: NodeJS.ProcessEnv): void;
  outputFor(event: string, answer: Answer): JsonObject;
}
