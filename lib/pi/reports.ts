/** The text that the commands print. */
import { homedir } from "node:os";
import { sep } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatDiagnostic } from "../config/diagnostics.ts";
import type { SearchedPlace } from "../config/loader.ts";
import { closest, counted } from "../config/phrases.ts";
import { type Rule, rulesInForce } from "../lifecycle/rule.ts";
import type { CommandName } from "./commands.ts";
import { unmergedWorktrees } from "./git.ts";
import { describeNeighbours } from "./neighbours.ts";
import type { Session } from "./session.ts";
import { summaryOf } from "./summary.ts";

const MOST_FIRINGS = 10;
const MOST_FAULTS = 100;

const PLACE_STATES: Readonly<Record<SearchedPlace["status"], string>> = {
  loaded: "loaded",
  absent: "not there",
  untrusted: "skipped: the project is not trusted",
  faulty: "faulty",
  stale: "faulty; its last good rules are in force",
};

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", `${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function shorten(file: string, { live }: Session): string {
  if (file.startsWith(live.options.cwd + sep)) return file.slice(live.options.cwd.length + 1);
  return file.startsWith(homedir() + sep) ? `~${file.slice(homedir().length)}` : file;
}

function describePlaces(places: readonly SearchedPlace[], session: Session): string[] {
  return places.map(({ file, status, layer }) => {
    const rules = status === "loaded" ? `, ${counted(layer!.entries.length, "rule")}` : "";
    return `${shorten(file, session)} (${PLACE_STATES[status]}${rules})`;
  });
}

function faults(session: Session): string[] {
  const { diagnostics } = session.live.loaded;
  const lines = diagnostics.slice(0, MOST_FAULTS).map((each) =>
    formatDiagnostic({ ...each, file: shorten(each.file, session) })
  );
  if (diagnostics.length > MOST_FAULTS) {
    lines.push(`…and ${diagnostics.length - MOST_FAULTS} more. pi-collie check lists them all.`);
  }
  return section("Faults", lines);
}

function headline({ live }: Session): string {
  const { config } = live;
  return config.enabled
    ? `pi-collie is on, with ${counted(rulesInForce(config).length, "rule")}.`
    : "pi-collie is off.";
}

function reanswering(session: Session): string {
  const { config, loaded, neighbours } = session.live;
  if (neighbours.whoasked) return "Re-answering is left to pi-whoasked.";
  if (loaded.reanswerFault) return `Re-answering is off until ${shorten(loaded.reanswerFault, session)} is fixed.`;
  if (!config.enabled) return "Re-answering is off, as all of pi-collie is.";
  if (!config.reanswers) return "Re-answering is off.";
  if (session.retry.name === "suspended") return "Re-answering is cancelled until your next message.";
  return `Re-answering is on: ${session.engine.referee.budgets.retries} of ${config.maxRetries} retries used in this request.`;
}

function stateOf(rule: Rule, { engine: { referee }, live }: Session): string | undefined {
  if (referee.muted.has(rule.name)) return "muted";
  if (referee.isSwitchedOff(rule)) return "switched off: it ran too long or failed";
  if (rule.action === "retry" && !live.config.reanswers) return "re-answering is off";
  return rule.once && referee.budgets.spent.has(rule.name) ? "has fired once" : undefined;
}

export async function status(session: Session, ctx: ExtensionContext): Promise<string> {
  const { config, loaded, neighbours } = session.live;
  const resting = config.rules.filter(({ action }) => action !== "retry" || config.reanswers)
    .flatMap((rule) => stateOf(rule, session) ? [`${rule.name} (${stateOf(rule, session)})`] : []);
  return [
    headline(session),
    reanswering(session),
    `Forced turns: ${session.engine.referee.budgets.steers} of ${config.maxSteers} used in this request.`,
    `Presets: ${loaded.presets.join(", ") || "none"}.`,
    ...describeNeighbours(neighbours),
    ...section("Files searched", describePlaces(loaded.places, session)),
    ...faults(session),
    ...section("Rules that will not fire now", resting),
    ...section("Unmerged worktrees", await unmergedWorktrees(ctx.cwd)),
  ].join("\n");
}

export function reanswerStatus(session: Session): string {
  const { config, loaded } = session.live;
  const places = loaded.places.filter(({ format, layer }) => (layer?.format ?? format) === "whoasked");
  return [
    reanswering(session),
    ...section("Files searched", describePlaces(places, session)),
    ...section("Rules", config.rules.filter(({ action }) => action === "retry").map(({ name }) => name)),
    ...faults(session),
  ].join("\n");
}

export function reloaded(session: Session, command: CommandName): string {
  return [
    `The files are reread. ${command === "collie" ? headline(session) : reanswering(session)}`,
    ...faults(session),
  ].join("\n");
}

export function rules(session: Session): string {
  const all = session.live.config.rules;
  const sources = [...new Set(all.map(({ source }) => source))];
  const describe = (rule: Rule): string => {
    const state = stateOf(rule, session);
    return `${rule.name} (${rule.action} on ${rule.hook}${state ? `; ${state}` : ""})`;
  };
  const sections = sources.flatMap((source) =>
    section(shorten(source, session), all.filter((rule) => rule.source === source).map(describe))
  );
  return [headline(session), ...sections].join("\n");
}

export function why({ firings }: Session): string {
  if (firings.length === 0) return "No rule has fired in this session.";
  return ["Recent firings, oldest first:", ...firings.slice(-MOST_FIRINGS).map((record) => `- ${summaryOf(record)}`)]
    .join("\n");
}

export function noSuchRule(given: string, names: readonly string[]): string {
  if (given === "") return "Name a rule. /collie rules lists them.";
  const meant = closest(given, names) ?? names.find((name) => name.includes(given));
  return `No rule is called "${given}". ${meant ? `Did you mean "${meant}"?` : "/collie rules lists them."}`;
}
