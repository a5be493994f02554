/** Events as they are stored for a host that keeps no transcript of its own. */
import { mapStrings } from "../base/values.ts";
import { inputIdOf, resultIdOf } from "../language/call_ids.ts";
import type { RecordedEvent } from "../lifecycle/engine.ts";
import type { Hide } from "../lifecycle/redaction.ts";
import type { Input } from "../matcher/tools.ts";

/** Of one argument. What the rules asked of a longer text is in the call's record. */
const LONGEST_TEXT = 500;
const KEPT_WHOLE = ["command", "path"];

function storedInput(input: Input, hide: Hide): Input {
  return mapStrings(input, (text, key) => {
    const isKept = text.length <= LONGEST_TEXT || KEPT_WHOLE.includes(key!);
    return isKept ? hide(text) : "";
  });
}

/** A result becomes a hash, and no text keeps a secret. */
export function withoutSecrets(event: RecordedEvent, hide: Hide): RecordedEvent {
  if (event.type === "input") return { ...event, text: event.text && hide(event.text) };
  if (event.type === "tool_call") {
    const { input, original } = event;
    return {
      ...event,
      input: storedInput(input, hide),
      original: original && storedInput(original, hide),
      inputId: inputIdOf(original ?? input),
    };
  }
  if (event.type !== "tool_result") return event;
  // The call's own event has the input.
  const { type, id, tool, result, isError, isStatusUnknown, shown, record } = event;
  const resultId = result === undefined ? undefined : resultIdOf(result);
  return {
    type,
    id,
    tool,
    input: {},
    resultId,
    ...shown?.length && { shown },
    record,
    ...isError && { isError },
    ...isStatusUnknown && { isStatusUnknown },
  };
}
