/** Claude Code or Codex as the host of a session, for the length of one hook. */
import { hashOf } from "../language/call_ids.ts";
import { isGuard } from "../language/actions.ts";
import type { LoadOptions } from "../config/load/loader.ts";
import { summaryOf } from "../session/firing_text.ts";
import type { Choice, Host, Question, Shell } from "../session/host.ts";
import type { FiringRecord, SessionRecord } from "../session/records.ts";
import type { Adapter } from "./adapter.ts";
import type { HookAgent, Payload } from "./payload.ts";

/** The message by which a user of Codex, which has no dialog, lets a call run. */
export const ALLOW_MESSAGE = "collie allow";

export interface HookSetting {
  readonly agent: HookAgent;
  readonly agentDir: string;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
}

/** What the hooks of a session remember, besides what the session does. It is plain data. */
export interface HookState {
  /** The folder where the session began. A `cd` does not move it. */
  root?: string;
  /** Of the run that the last prompt was part of. */
  turn?: string;
  /** Why no call may run before the user's next message. */
  stopped?: string;
  /** The ids of the questions that the last refused call raised. */
  asked?: string[];
  /** Those that the user has since said yes to, each good for one call. */
  allowed?: string[];
  /** By their hashes, the prompts that the model has scheduled in its own words. */
  scheduled?: Record<string, "once" | "often">;
  /** The notifications that were kept from the model, with their secrets hidden. */
  withheld?: string;
}

export class HookHost implements Host {
  readonly agent: HookAgent;
  readonly sessionId: string;
  readonly rules: LoadOptions;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly readOnlyTools: readonly string[];
  readonly isSubagent: boolean;
  readonly ownFiles: readonly string[];
  readonly hasTranscript = false;
  readonly isShortLived = true;
  readonly failsClosed = true;
  readonly mostFaultsShown = 4;
  readonly askUser?: Host["askUser"];

  readonly state: HookState;
  /** What this hook is to store, and to tell the user. */
  readonly records: SessionRecord[] = [];
  readonly notices: string[] = [];
  readonly #askedNow: string[] = [];
  readonly #call: string;
  readonly #adapter: Adapter;

  constructor(
    setting: HookSetting,
    adapter: Adapter,
    payload: Payload,
    rules: LoadOptions,
    state: HookState,
  ) {
    this.agent = setting.agent;
    this.home = setting.home;
    this.env = setting.env;
    this.sessionId = payload.session_id;
    this.isSubagent = Boolean(payload.agent_id);
    this.ownFiles = payload.transcript_path ? [payload.transcript_path] : [];
    this.readOnlyTools = adapter.readOnlyTools;
    this.#adapter = adapter;
    this.rules = rules;
    this.state = state;
    this.#call = JSON.stringify([payload.cwd, "tool_input" in payload && payload.tool_input]);
    if (!adapter.hasDialog) {
      this.askUser = (question) => Promise.resolve(this.#askByMessage(question));
    }
  }

  shell(): Shell {
    const { SHELL: own = "" } = this.env;
    return { program: /(?:ba|z)sh$/.test(own) ? own : "bash", env: this.env };
  }

  tell(text: string): void {
    this.notices.push(`pi-collie: ${text}`);
  }

  store(record: SessionRecord): void {
    this.records.push(record);
    if (record.type === "firing" && !isShownByHost(record.firing, this.#adapter)) {
      this.tell(summaryOf(record.firing));
    }
  }

  stopRun({ rule }: FiringRecord): void {
    this.state.stopped ??= `Stopped by pi-collie (rule "${rule}").`;
  }

  #askByMessage({ detail }: Question): Choice {
    const { state } = this;
    // A yes is for this very call, with these very files at stake.
    const id = hashOf(this.#call + detail);
    if (state.allowed?.includes(id)) {
      state.allowed = state.allowed.filter((each) => each !== id);
      return { allows: "once" };
    }
    this.#askedNow.push(id);
    state.asked = this.#askedNow;
    this.tell(`To let this call run once, send the message: ${ALLOW_MESSAGE}`);
    const why =
      `It needs the user's yes, which is the message \`${ALLOW_MESSAGE}\`. Stop, and ask for that.`;
    return { allows: false, why };
  }
}

/** Both hosts show why a run goes on, and a dialog shows its own question. */
function isShownByHost(firing: FiringRecord, { showsDenial }: Adapter): boolean {
  const { action, hook, after, heldBack } = firing;
  if (after || heldBack) return false;
  if (hook === "tool_call") return showsDenial ? isGuard(action) : action === "ask";
  return action === "retry" || (action === "steer" && hook === "agent_end");
}
