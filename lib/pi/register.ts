/**
 * Connects Pi's events to the parts that handle them. In `pi -p`, a new session has nothing to judge before the model
 * answers, so the parts load while the first request is on its way. Every later event waits for them.
 */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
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
import { describeNeighbours, type Opening, openingOf } from "./opening.ts";
import type { Parts } from "./parts.ts";
import { withheld } from "./secrets/results.ts";
import type { Sessions } from "./session.ts";
import { failStrictRun } from "./strict.ts";
import { registerCards } from "./ui/cards.ts";
import { tell } from "./ui/output.ts";

/** Node's `fetch` announces this once a request has left. */
const REQUEST_SENT = "undici:request:bodySent";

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
  let opening: Opening | undefined;
  let parts: Parts | undefined;
  let starting: Promise<Parts> | undefined;
  /** What has happened while the parts could wait. */
  const backlog: ((parts: Parts) => unknown)[] = [];
  let hasAnswered = false;
  const reported = new Set<string>();
  const sessions = { now: () => parts?.session, ready: async (ctx) => (await ready(ctx)).session } satisfies Sessions;

  function open(ctx: ExtensionContext): Opening {
    const opened = openingOf(pi, host, ctx);
    const { neighbours } = opened;
    // These two names are taken only now, when it is known that they are free.
    if (!neighbours.whoasked) registerCommand(pi, "whoasked", sessions);
    if (!neighbours.shepherd) registerRulesTool(pi, sessions);
    for (const notice of describeNeighbours(neighbours)) tell(ctx, notice);
    return opened;
  }

  async function start(ctx: ExtensionContext): Promise<Parts> {
    opening ??= open(ctx);
    const started = await (await import("./parts.ts")).startParts(pi, host, opening);
    for (const event of backlog) await event(started);
    return parts = started;
  }

  const ready = (ctx: ExtensionContext): Promise<Parts> => starting ??= start(ctx);

  function canWait(ctx: ExtensionContext): boolean {
    opening ??= open(ctx);
    return !starting && !ctx.hasUI && opening.branch.every(({ type }) => type.endsWith("_change"));
  }

  function startOnceSent(ctx: ExtensionContext): void {
    const warm = guarded(async (parts) => (await import("./parts.ts")).warmUp(parts, ctx, () => !hasAnswered));
    const onSent = (): void => {
      unsubscribe(REQUEST_SENT, onSent);
      setTimeout(() => hasAnswered || warm(undefined, ctx)).unref?.();
    };
    subscribe(REQUEST_SENT, onSent);
  }

  /** For an event that comes before the first request, and whose handler changes nothing about that. */
  function early<Event, Result>(handle: Handler<Event, Result>): ReturnType<typeof guarded<Event, Result>> {
    const now = guarded(handle);
    return async (event, ctx) => {
      if (!canWait(ctx)) return await now(event, ctx);
      backlog.push((parts) => handle(parts, event, ctx));
    };
  }

  /** A fault of ours is reported once, and Pi goes on as `fallback` says. */
  function guarded<Event, Result>(
    handle: Handler<Event, Result>,
    fallback?: (error: unknown, event: Event) => Result,
  ): (event: Event, ctx: ExtensionContext) => Promise<Result | undefined> {
    return async (event, ctx) => {
      try {
        return await handle(parts ?? await ready(ctx), event, ctx);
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
  registerCommand(pi, "collie", sessions);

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
      hasAnswered = true;
      replies.cancelPending(ctx);
      return runs.endSession(session, event, ctx);
    }),
  );

  pi.on("input", early(({ replies }, event, ctx) => replies.onInput(event, ctx)));
  pi.on("before_agent_start", early(({ session }) => ({ message: session.outbox.take() })));
  const forModel = guarded<ContextWithSystemEvent, Pick<ContextWithSystemEvent, "messages">>(async (
    parts,
    { messages },
    ctx,
  ) => (
    { messages: await parts.forModel(messages, ctx) }
  ));
  // A `context` handler that changes anything would have Pi fold the system messages, and lose the provider's cache.
  pi.on("context_with_system", (event, ctx) => canWait(ctx) ? startOnceSent(ctx) : forModel(event, ctx));
  const onStart = guarded<MessageStartEvent, void>(({ replies }, event, ctx) => replies.onStart(event, ctx));
  pi.on("message_start", (event, ctx) => {
    hasAnswered ||= event.message.role === "assistant";
    return hasAnswered ? onStart(event, ctx) : undefined;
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
      () => parts?.session.redacts ? withheld() : undefined,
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
