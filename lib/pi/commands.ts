/** `/collie`, and `/whoasked`, which is the same for re-answering alone. Neither writes a file. */
import process from "node:process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { printable } from "../lifecycle/printable.ts";
import { answer, tell } from "./output.ts";
import type * as Reports from "./reports.ts";
import type { Session } from "./session.ts";

export type CommandName = "collie" | "whoasked";

interface Invocation {
  readonly command: CommandName;
  readonly argument: string;
  readonly session: Session;
  readonly ctx: ExtensionContext;
  readonly reports: typeof Reports;
}

interface Subcommand {
  readonly description: string;
  /** The rule names that it takes. */
  names?(session: Session): string[];
  run(invocation: Invocation): string | Promise<string>;
}

class UsageError extends Error {}

function setSwitch({ command, session }: Invocation, isOn: boolean): void {
  session.live.switches[command === "collie" ? "enabled" : "reanswers"] = isOn;
}

function cancel({ session, ctx }: Invocation): void {
  session.signal({ type: "cancel" }, ctx);
}

const ruleNames = ({ live }: Session): string[] => live.config.rules.map(({ name }) => name);

function ruleNamed({ argument, reports }: Invocation, names: readonly string[]): string {
  const name = names.find((each) => each === argument || `"${each}"` === argument);
  if (name === undefined) throw new UsageError(reports.noSuchRule(argument, names));
  return name;
}

const SHARED: Readonly<Record<string, Subcommand>> = {
  status: {
    description: "The state, the files searched and any faults",
    run: ({ command, session, ctx, reports }) =>
      command === "collie" ? reports.status(session, ctx) : reports.reanswerStatus(session),
  },
  on: {
    description: "Reread the files and switch on for this session",
    run(invocation): string {
      const { command, session, ctx, reports } = invocation;
      setSwitch(invocation, true);
      if (session.retry.name === "suspended") session.signal({ type: "input" }, ctx);
      return reports.reloaded(session, command);
    },
  },
  off: {
    description: "Switch off for this session",
    run(invocation): string {
      setSwitch(invocation, false);
      if (invocation.session.retry.name === "aborting") cancel(invocation);
      const subject = invocation.command === "collie" ? "pi-collie" : "Re-answering";
      return `${subject} is off for this session. /${invocation.command} on brings it back.`;
    },
  },
  reload: {
    description: "Reread the rule files",
    run: ({ command, session, reports }) => reports.reloaded(session, command),
  },
  cancel: {
    description: "No more re-answers until your next message",
    run(invocation): string {
      cancel(invocation);
      return "Re-answering is cancelled until your next message.";
    },
  },
};

const SUBCOMMANDS: Readonly<Record<CommandName, Readonly<Record<string, Subcommand>>>> = {
  whoasked: SHARED,
  collie: {
    ...SHARED,
    rules: { description: "List the rules", run: ({ session, reports }) => reports.rules(session) },
    why: { description: "Recent firings, and what matched", run: ({ session, reports }) => reports.why(session) },
    mute: {
      description: "Silence a rule for this session",
      names: (session) => ruleNames(session).filter((name) => !session.engine.referee.muted.has(name)),
      run(invocation): string {
        const name = ruleNamed(invocation, ruleNames(invocation.session));
        invocation.session.engine.referee.muted.add(name);
        return `"${name}" is muted for this session.`;
      },
    },
    unmute: {
      description: "Bring a muted rule back",
      names: (session) => [...session.engine.referee.muted],
      run(invocation): string {
        const { muted } = invocation.session.engine.referee;
        const name = ruleNamed(invocation, [...muted, ...ruleNames(invocation.session)]);
        return muted.delete(name) ? `"${name}" is no longer muted.` : `"${name}" is not muted.`;
      },
    },
  },
};

function complete(command: CommandName, typed: string, session: Session | undefined): AutocompleteItem[] {
  const subcommands = Object.entries(SUBCOMMANDS[command]);
  const [, word, rest] = /^\s*(\S*)(?:\s+(.*))?$/s.exec(typed)!;
  if (rest === undefined) {
    return subcommands.filter(([name]) => name.startsWith(word))
      .map(([name, { description, names }]) => ({ value: names ? `${name} ` : name, label: name, description }));
  }
  const names = session && subcommands.find(([name]) => name === word)?.[1].names?.(session);
  return (names ?? []).filter((name) => name.toLowerCase().includes(rest.toLowerCase()) && name === printable(name))
    .map((name) => ({ value: `${word} ${name}`, label: name }));
}

async function run(
  command: CommandName,
  line: string,
  session: Session | undefined,
  ctx: ExtensionContext,
): Promise<string> {
  const subcommands = SUBCOMMANDS[command];
  const [, word, argument] = /^(\S*)\s*(.*)$/s.exec(line.trim() || "status")!;
  if (!session) throw new UsageError("It did not start. See the error above, and try /reload.");
  if (!Object.hasOwn(subcommands, word) || (argument !== "" && !subcommands[word].names)) {
    const choices = Object.entries(subcommands).map(([name, { names }]) => names ? `${name} NAME` : name);
    throw new UsageError(`Usage: /${command} ${choices.join(" | ")}`);
  }
  const reports = await import("./reports.ts");
  await session.live.refresh(ctx, ["status", "on", "reload"].includes(word));
  try {
    return await subcommands[word].run({ command, argument, session, ctx, reports });
  } finally {
    session.reconfigure(ctx);
  }
}

export function registerCommand(pi: ExtensionAPI, command: CommandName, session: () => Session | undefined): void {
  pi.registerCommand(command, {
    description: command === "collie" ? "See and switch pi-collie's rules" : "See and switch re-answering",
    getArgumentCompletions(typed): AutocompleteItem[] | null {
      const items = complete(command, typed, session());
      return items.length > 0 ? items : null;
    },
    async handler(line, ctx): Promise<void> {
      try {
        answer(ctx, await run(command, line, session(), ctx));
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        tell(ctx, error.message, "error");
        if (ctx.mode === "print") process.exitCode = 2;
      }
    },
  });
}
