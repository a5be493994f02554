/** Plays recorded sessions through the rules. Nothing is run, and neither git nor a model is asked. */
import { hasSyntax } from "../../facts/local.ts";
import type { Need } from "../../language/condition.ts";
import type { Verdict } from "../../language/events.ts";
import type { CodeSearch } from "../../language/keys/syntax.ts";
import { type Config, type Rule, rulesInForce } from "../../language/rule.ts";
import { answered } from "../../lifecycle/driver.ts";
import { Engine, type HostFacts } from "../../lifecycle/engine.ts";
import { Call } from "../../matcher/call.ts";
import type { Disk, Place } from "../../matcher/files/paths.ts";
import { type RecordedEvent, RecordingReader } from "../../pi/formats/recording.ts";

export interface Played {
  readonly event: RecordedEvent;
  /** One for each set of rules that saw the event. */
  readonly verdicts: readonly Verdict[];
  readonly line: number;
}

export interface Player {
  play(entries: Iterable<{ entry: unknown; line: number }>, place: Place): Generator<Played>;
  /** Applies the `redact` rules. */
  hide(text: string): string;
}

const engineOf = (config: Config): Engine => new Engine(config, (...parts) => new Call(...parts));

/** One session under one set of rules, with each call's verdict carried out. Undefined for a blocked call's result. */
function startSession(
  config: Config,
  answer: (need: Need) => unknown,
): (event: RecordedEvent, facts: HostFacts) => Verdict | undefined {
  const engine = engineOf(config);
  let verdictsOnCalls = new Map<string | undefined, Verdict>();
  return (event, facts) => {
    // In V8 a cleared map keeps its old entries until a full collection.
    if (event.type === "message_start") verdictsOnCalls = new Map();
    if (event.type === "tool_result") {
      const { action, input = event.input } = verdictsOnCalls.get(event.id) ?? {};
      if (action === "block") return undefined;
      if (input !== event.input) event = { ...event, input, original: event.input };
    }
    const verdict = answered(engine.decide(event, facts), answer);
    if (event.type === "tool_call") verdictsOnCalls.set(event.id, verdict);
    return verdict;
  };
}

/** @param alone Rules to judge one by one, so that none hides another. They stand in for those of `config`. */
export async function playerOf(config: Config, alone?: readonly Rule[]): Promise<Player> {
  const rules = alone ?? rulesInForce(config);
  const search = rules.some(hasSyntax) ? await (await import("../../facts/syntax.ts")).codeSearcher() : undefined;
  const answer = ({ kind, input }: Need): unknown => kind === "syntax" ? search!(input as CodeSearch) : undefined;
  // These cover no tool, so they never fire, and still keep secrets out of what a rule quotes.
  const hiders = config.rules.filter(({ action }) => action === "redact").map((rule) => ({ ...rule, tools: [] }));
  const configs = alone?.map((rule) => ({ ...config, rules: [rule, ...hiders] })) ?? [config];
  const hider = engineOf({ ...config, enabled: true, rules: hiders });
  return {
    hide: (text) => hider.hide(text),
    *play(entries, place) {
      const sessions = configs.map((each) => startSession(each, answer));
      const reader = new RecordingReader();
      let facts = { ...place, tools: reader.tools };
      let line = 1;
      const played = (event: RecordedEvent): Played => (
        { event, line, verdicts: sessions.map((judge) => judge(event, facts)).filter((each) => each !== undefined) }
      );
      for (const each of entries) {
        const events = reader.eventsOf(each.entry);
        if (reader.tools !== facts.tools) facts = { ...place, tools: reader.tools };
        line = each.line;
        for (const event of events) yield played(event);
      }
      yield played({ type: "session_shutdown" });
    },
  };
}

const MOST_PATHS = 10_000;

function remembering<Answer>(ask: (path: string) => Answer): (path: string) => Answer {
  const answers = new Map<string, Answer>();
  return (path) => {
    if (answers.size >= MOST_PATHS) answers.clear();
    if (!answers.has(path)) answers.set(path, ask(path));
    return answers.get(path)!;
  };
}

/** A replay changes no file, and its sessions name the same few again and again. Their past content is unknown. */
export function cachedDisk(disk: Disk): Disk {
  return { realPath: remembering(disk.realPath), list: remembering(disk.list), kind: remembering(disk.kind) };
}
