import { Engine } from "../../lifecycle/engine.ts";
import type { Verdict } from "../../lifecycle/events.ts";
import { type RecordedEvent, RecordingReader } from "../../lifecycle/recording.ts";
import type { Config } from "../../lifecycle/rule.ts";
import { Call } from "../../matcher/call.ts";
import type { Place } from "../../matcher/paths.ts";

/** Plays one session's entries through an engine of its own, and does to each call what its verdict says. */
export function* play(
  entries: Iterable<{ entry: unknown; line: number }>,
  config: Config,
  place: Place,
): Generator<{ event: RecordedEvent; verdict: Verdict; line: number }> {
  const engine = new Engine(config, (...parts) => new Call(...parts));
  const reader = new RecordingReader();
  let verdictsOnCalls = new Map<string | undefined, Verdict>();
  let facts = { ...place, tools: reader.tools };
  let lastLine = 1;
  for (const { entry, line } of entries) {
    const events = reader.eventsOf(entry);
    if (reader.tools !== facts.tools) facts = { ...place, tools: reader.tools };
    lastLine = line;
    for (let event of events) {
      // In V8 a cleared map keeps its old entries until a full collection.
      if (event.type === "message_start") verdictsOnCalls = new Map();
      if (event.type === "tool_result") {
        const { action, input = event.input } = verdictsOnCalls.get(event.id) ?? {};
        if (action === "block") continue;
        if (input !== event.input) event = { ...event, input, original: event.input };
      }
      const verdict = engine.handle(event, facts);
      if (event.type === "tool_call") verdictsOnCalls.set(event.id, verdict);
      yield { event, verdict, line };
    }
  }
  const event = { type: "session_shutdown" } as const;
  yield { event, verdict: engine.handle(event, facts), line: lastLine };
}
