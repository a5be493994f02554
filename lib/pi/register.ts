/** Connects Pi's events to the parts that handle them. */
import process from "node:process";
import type {
  ContextWithSystemEvent,
  ExtensionAPI,
  ExtensionContext,
  MessageEndEvent,
  MessageStartEvent,
} from "@earendil-works/pi-coding-agent";
import { BLOCKED } from "../lifecycle/messages.ts";
import { registerCommand } from "./commands/commands.ts";
import { registerRulesTool } from "./commands/rules_tool.ts";
import type { Host } from "./host.ts";
import { LazyParts } from "./lazy_parts.ts";
import { describeNeighbours } from "./opening.ts";
import type { Parts } from "./parts.ts";
import { withheld } from "./secrets/results.ts";
import { failStrictRun } from "./strict.ts";
import { registerCards } from "./ui/cards.ts";
import { tell } from "./ui/output.ts";

type Handler<Event, Result> = (parts: Parts, event: Event, ctx: ExtensionContext) => Result | Promise<Result>;

function registerFlags(pi: ExtensionAPI): void {
  pi.registerFlag("collie-config", {
    type: "string",
    description: "A rule file to use in place of the personal and project ones",
  });
  // Pi refuses to start when two extensions register one flag, and pi-whoasked may still be installed.
  if (process.argv.some((word) => /^(?:--whoasked-config(?:=|$)|--help$|-h$)/.test(word))) {
    pi.registerFlag("whoasked-config", {
      type: "string",
      description: "A file to use in place of both whoasked.json files",
    });
  }
}

export function register(pi: ExtensionAPI, host: Host): void {
  const lazy = new LazyParts(pi, host, ({ ctx, neighbours }) => {
    // These two names are taken only now, when it is known that they are free.
    if (!neighbours.whoasked) registerCommand(pi, "whoasked", lazy);
    if (!neighbours.shepherd) registerRulesTool(pi, lazy);
    for (const notice of describeNeighbours(neighbours)) tell(ctx, notice);
  });
  const reported = new Set<string>();

  /** For an event that comes before the first request, and whose handler changes nothing about that request. */
  function early<Event, Result>(handle: Handler<Event, Result>): ReturnType<typeof guarded<Event, Result>> {
    const now = guarded(handle);
    return async (event, ctx) => {
      if (!lazy.canWait(ctx)) return await now(event, ctx);
      lazy.onceLoaded((parts) => handle(parts, event, ctx));
    };
  }

  /** A fault of ours is reported once, and Pi goes on as `fallback` says. */
  function guarded<Event, Result>(
    handle: Handler<Event, Result>,
    fallback?: (error: unknown, event: Event) => Result,
  ): (event: Event, ctx: ExtensionContext) => Promise<Result | undefined> {
    return async (event, ctx) => {
      try {
        return await handle(lazy.loaded ?? await lazy.load(ctx), event, ctx);
      } catch (error) {
        if (!reported.has(String(error))) tell(ctx, `internal error: ${(error as Error)?.stack ?? error}`, "error");
        if (!reported.has(String(error))) failStrictRun(["pi-collie met an internal error"], ctx);
        reported.add(String(error));
        return fallback?.(error, event);
      }
    };
  }

  registerFlags(pi);
  registerCards(pi, host);
  registerCommand(pi, "collie", lazy);

  pi.on("session_start", early(() => {}));
  pi.on("session_tree", guarded(({ session }, _, ctx) => session.restore(ctx)));
  pi.on("session_compact", guarded(({ session, runs }, event, ctx) => runs.afterCompaction(session, event, ctx)));
  pi.on("session_before_switch", guarded(({ replies }, _, ctx) => replies.cancelPending(ctx)));
  pi.on("session_before_fork", guarded(({ replies }, _, ctx) => replies.cancelPending(ctx)));
  pi.on(
    "session_before_tree",
    guarded(async ({ session, replies }, event, ctx) => {
      replies.cancelPending(ctx);
      if (event.preparation.userWantsSummary) {
        await (await import("./replies/compaction.ts")).beforeBranchSummary(session, event, ctx);
      }
    }),
  );
  pi.on(
    "session_before_compact",
    guarded(async ({ session }, event, ctx) =>
      (await import("./replies/compaction.ts")).beforeCompaction(session, event, ctx)
    ),
  );
  pi.on(
    "session_shutdown",
    guarded(({ session, replies, runs }, event, ctx) => {
      lazy.isAwaitingModel = false;
      replies.cancelPending(ctx);
      return runs.endSession(session, event, ctx);
    }),
  );

  pi.on("input", early(({ replies }, event, ctx) => replies.onInput(event, ctx)));
  pi.on("before_agent_start", early(({ session }) => ({ message: session.outbox.take() })));
  const forModel = guarded((parts, event: ContextWithSystemEvent, ctx) => parts.forModel(event.messages, ctx));
  const warmUp = guarded((parts, _: undefined, ctx) => parts.warmUp(ctx, () => lazy.isAwaitingModel));
  // A `context` handler that changes anything would have Pi fold the system messages, and lose the provider's cache.
  pi.on(
    "context_with_system",
    (event, ctx) => lazy.canWait(ctx) ? lazy.onceRequestIsSent(() => warmUp(undefined, ctx)) : forModel(event, ctx),
  );
  const onStart = guarded(({ replies }, event: MessageStartEvent, ctx) => replies.onStart(event, ctx));
  pi.on("message_start", (event, ctx) => {
    lazy.isAwaitingModel &&= event.message.role !== "assistant";
    return lazy.isAwaitingModel ? undefined : onStart(event, ctx);
  });
  pi.on("message_update", guarded(({ replies }, event, ctx) => replies.onUpdate(event, ctx)));
  const onEnd = guarded(({ replies }, event: MessageEndEvent, ctx) => replies.onEnd(event, ctx));
  pi.on("message_end", (event, ctx) => event.message.role === "assistant" ? onEnd(event, ctx) : undefined);
  pi.on(
    "turn_end",
    guarded(({ session, replies, runs }, event, ctx) => {
      runs.deliverAfterTurn(session, event, ctx);
      return replies.onTurnEnd(event);
    }),
  );
  pi.on("agent_end", guarded(({ session, runs }, event, ctx) => runs.endRun(session, event, ctx)));
  pi.on(
    "agent_settled",
    guarded(({ session, replies }, _, ctx) => {
      failStrictRun(session.takeUnmet(), ctx);
      replies.onSettled(ctx);
    }),
  );

  pi.on(
    "tool_call",
    guarded(
      ({ toolCalls }, event, ctx) => toolCalls.onCall(event, ctx),
      (error) => ({ block: true, reason: `${BLOCKED} It could not be checked: ${error}` }),
    ),
  );
  pi.on(
    "tool_result",
    guarded(
      ({ toolCalls }, event, ctx) => toolCalls.onResult(event, ctx),
      () => lazy.now()?.redacts ? withheld() : undefined,
    ),
  );
  pi.on(
    "tool_execution_update",
    guarded(
      ({ toolCalls }, event, ctx) => toolCalls.onProgress(event, ctx),
      (_, { partialResult }) => void Object.assign(partialResult, withheld()),
    ),
  );
  pi.on("tool_execution_start", guarded(({ toolCalls }, event) => toolCalls.onAttempt(event)));
  pi.on("tool_execution_end", guarded(({ toolCalls }, event, ctx) => toolCalls.onAttemptEnd(event, ctx)));
}
