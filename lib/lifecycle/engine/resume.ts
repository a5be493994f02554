/** Builds the history again from a recording, without judging it. */
import type { EngineCore } from "./core.ts";
import type { HostFacts, RecordedEvent } from "./inputs.ts";

export function takeUp(core: EngineCore, event: RecordedEvent, facts: HostFacts): void {
  const history = core.past;
  switch (event.type) {
    case "input":
      history.say(event.text, core.isRunning);
      break;
    case "message_start":
      core.isRunning = true;
      history.endReply();
      break;
    case "message_end":
      core.isRunning = event.stopReason === "toolUse";
      break;
    case "agent_end":
      core.endRun();
      break;
    case "tool_call": {
      const entry = history.begin(core.pastCallOf(event, facts), false);
      // A host's own recording tells no gate, and has no result for a call that was blocked.
      entry.wasAsked = event.gate?.wasAsked ?? true;
      entry.fired = event.gate?.fired ?? [];
      entry.answers = event.gate && new Map(event.gate.answers);
      break;
    }
    case "tool_result": {
      // A stored result leaves the input to the event of its call.
      const call = history.pendingCall(event.id)?.call ?? core.pastCallOf(event, facts);
      const entry = history.finish(call, event.result, event.isError === true);
      entry.isStatusUnknown = event.isStatusUnknown;
      entry.resultId = event.resultId;
      entry.shown = event.shown;
      entry.record = event.record;
      entry.status = event.record?.status ?? entry.status;
      break;
    }
  }
}
