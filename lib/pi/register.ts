/** Connects Pi's events to the parts that handle them. */
import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { BLOCKED } from "../lifecycle/messages.ts";
import { ToolCalls } from "./calls/tool_calls.ts";
import { registerCommand } from "./commands/commands.ts";
import { registerRulesTool } from "./commands/rules_tool.ts";
import type { Host } from "./host.ts";
import { describeNeighbours, findNeighbours, LiveConfig } from "./live_config.ts";
import { Replies } from "./replies/replies.ts";
import { afterCompaction, deliverAfterTurn, endRun, endSession } from "./replies/runs.ts";
import { inTurns } from "./replies/turns.ts";
import { withheld, withoutShellSecrets } from "./secrets/results.ts";
import { Session } from "./session.ts";
import { failStrictRun } from "./strict.ts";
import { registerCards } from "./ui/cards.ts";
import { tell } from "./ui/output.ts";

interface Parts {
  readonly session: Session;
  readonly replies: Replies;
  readonly toolCalls: ToolCalls;
}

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

async function start(pi: ExtensionAPI, host: Host, ctx: ExtensionContext): Promise<Parts> {
  const neighbours = findNeighbours(pi);
  const live = new LiveConfig(pi, ctx, host, neighbours);
  await live.refresh(ctx);
  const session = new Session(pi, host, live);
  await session.restore(ctx);
  failStrictRun(session.takeUnmet(), ctx);
  // These two names are taken only now, when it is known that they are free.
  if (!neighbours.whoasked) registerCommand(pi, "whoasked", () => session);
  if (!neighbours.shepherd) registerRulesTool(session);
  for (const notice of describeNeighbours(neighbours)) tell(ctx, notice);
  session.footer.show(ctx);
  const replies = new Replies(session);
  if (ctx.mode === "tui") {
    ctx.ui.onTerminalInput((data) =>
      void replies.onKey(!host.isKeyRelease(data) && host.isKey(data, "app.interrupt"), ctx)
    );
  }
  return { session, replies, toolCalls: new ToolCalls(session) };
}

export function register(pi: ExtensionAPI, host: Host): void {
  let parts: Parts | undefined;
  let starting: Promise<Parts> | undefined;
  const reported = new Set<string>();

  /** A fault of ours is reported once, and Pi goes on as `fallback` says. */
  function guarded<Event, Result>(
    handle: (parts: Parts, event: Event, ctx: ExtensionContext) => Result | Promise<Result>,
    fallback?: (error: unknown, event: Event) => Result,
  ): (event: Event, ctx: ExtensionContext) => Promise<Result | undefined> {
    return async (event, ctx) => {
      try {
        return await handle(parts ??= await (starting ??= start(pi, host, ctx)), event, ctx);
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
  registerCommand(pi, "collie", () => parts?.session);

  pi.on("session_start", guarded(() => {}));
  pi.on("session_tree", guarded(({ session }, _, ctx) => session.restore(ctx)));
  pi.on("session_compact", guarded(({ session }, event, ctx) => afterCompaction(session, event, ctx)));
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
    guarded(({ session, replies }, event, ctx) => {
      replies.cancelPending(ctx);
      return endSession(session, event, ctx);
    }),
  );

  pi.on("input", guarded(({ replies }, event, ctx) => replies.onInput(event, ctx)));
  pi.on("before_agent_start", guarded(({ session }) => ({ message: session.outbox.take() })));
  // A `context` handler that changes anything would have Pi fold the system messages, and lose the provider's cache.
  pi.on(
    "context_with_system",
    guarded(async ({ session }, { messages }, ctx) => ({
      messages: inTurns(await withoutShellSecrets(session, messages, ctx), () => ctx.sessionManager.getBranch(), host),
    })),
  );
  pi.on("message_start", guarded(({ replies }, event, ctx) => replies.onStart(event, ctx)));
  pi.on("message_update", guarded(({ replies }, event, ctx) => replies.onUpdate(event, ctx)));
  pi.on("message_end", guarded(({ replies }, event, ctx) => replies.onEnd(event, ctx)));
  pi.on(
    "turn_end",
    guarded(({ session, replies }, event, ctx) => {
      deliverAfterTurn(session, event, ctx);
      return replies.onTurnEnd(event);
    }),
  );
  pi.on("agent_end", guarded(({ session }, event, ctx) => endRun(session, event, ctx)));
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
