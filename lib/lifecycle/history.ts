import type { Call } from "../matcher/call.ts";
import { knownProbe, patternProbe, type Probe, type RunsQuery } from "../matcher/conditions.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { isShellTool, READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";

/** Older calls are dropped, which bounds memory in a session that never edits. */
const MOST_CALLS_KEPT = 2000;

interface PastCall {
  readonly hasFailed: boolean;
  /** The call as it ran, and as it was written if a rewrite changed it. */
  versions(): readonly Call[];
}

function keep(calls: PastCall[], call: PastCall): void {
  if (calls.push(call) > MOST_CALLS_KEPT) calls.shift();
}

/** A line that failed counts too, as `sed -i … && npm test` edits before it fails. */
function editsProject({ versions }: PastCall): boolean {
  const [call] = versions();
  const project = call.paths.cwd.replace(/\/?$/, "/");
  return call.files("writes").some(({ path }) => path.startsWith(project));
}

/** What the session's calls have done. Shell lines are parsed only when a rule asks about them. */
export class History {
  hasEditsInRequest = false;
  #hasEverEdited = false;
  #commandsSinceEdit: PastCall[] = [];
  readonly #possibleReads: PastCall[] = [];
  readonly #pathsRead = new Set<string>();

  record(tool: string, hasFailed: boolean, read: PastCall["versions"]): void {
    let versions: readonly Call[] | undefined;
    const call = { hasFailed, versions: () => versions ??= read() };
    if (isShellTool(tool)) keep(this.#commandsSinceEdit, call);
    if (hasFailed) return;
    if (isShellTool(tool) || READING_TOOLS.includes(tool)) keep(this.#possibleReads, call);
    if (WRITING_TOOLS.includes(tool)) {
      this.hasEditsInRequest = this.#hasEverEdited = true;
      this.#commandsSinceEdit = [];
    }
  }

  hasRead(pattern: Pattern | undefined): Probe {
    const files = this.#possibleReads.splice(0).flatMap(({ versions }) => versions()).flatMap((call) =>
      call.files("reads")
    );
    for (const path of files.flatMap(({ spellings }) => spellings)) this.#pathsRead.add(path);
    return pattern ? patternProbe(pattern, [...this.#pathsRead]) : knownProbe(this.#pathsRead.size > 0 && "");
  }

  editedSince(query: RunsQuery): Probe {
    const lastShellEdit = this.#commandsSinceEdit.findLastIndex(editsProject);
    if (lastShellEdit < 0 && !this.#hasEverEdited) return knownProbe(false);
    // The line that edits may also run the command, as `npm test > test.log` does.
    const searches = this.#commandsSinceEdit.slice(Math.max(0, lastShellEdit)).filter(({ hasFailed }) => !hasFailed)
      .flatMap(({ versions }) => versions()).map((call) => call.runs(query));
    return { isQuick: !query.operand, search: () => !searches.some(({ find }) => find().length > 0) && "" };
  }
}
