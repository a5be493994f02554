import { type Command, COMMANDS } from "./commands.ts";

function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`).join("\n");
}

export function overview(): string {
  return `Check, test and try out pi-collie rules, with no model and without Pi.

Usage:
  pi-collie COMMAND [OPTIONS]
  pi-collie --version

Commands:
${columns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}

Run \`pi-collie COMMAND --help\` for a command's options and examples.

Exit codes: 0 clean; 1 errors, findings, failed examples or a stopped call;
2 wrong usage or unreadable input.`;
}

export function helpFor(name: string, { about, usage, options, examples }: Command): string {
  const calls = (tails: readonly string[]): string =>
    tails.map((tail) => `  pi-collie ${name} ${tail}`.trimEnd()).join("\n");
  const flags = Object.entries(options).map(([flag, { short, value, help }]) =>
    [`${short ? `-${short}, ` : ""}--${flag}${value ? ` ${value}` : ""}`, help] as const
  );
  return `${about}

Usage:
${calls(usage.map((operands) => `[OPTIONS] ${operands}`))}

Options:
${columns(flags)}

Examples:
${calls(examples)}`;
}
