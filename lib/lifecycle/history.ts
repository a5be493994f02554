import type { Call } from "../matcher/call.ts";
import { knownProbe, patternProbe, type Probe, type RunsQuery } from "../matcher/conditions.ts";
import type { Pattern } from "../matcher/regex/pattern.ts";
import { isShellTool, READING_TOOLS, WRITING_TOOLS } from "../matcher/tools.ts";

/** Older calls are dropped, which bounds memory in a session that never edits. */
const MOST_CALLS_KEPT = 2000;

type LazyCall = () => Call;

function keep(calls: LazyCall[], call: LazyCall): void {
  if (calls.push(call) > MOST_CALLS_KEPT) calls.shift();
}

function editsProject(call: Call): boolean {
  return call.files("writes").some(({ path }) => path.startsWith(call.paths.cwd + "/"));
}

/** What the session's successful calls have done. Shell lines are parsed only when a rule asks about them. */
export class History {
  hasEditsInRequest = false;
  #hasEverEdited = false;
  #commandsSinceEdit: LazyCall[] = [];
  readonly #possibleReads: LazyCall[] = [];
  readonly #pathsRead = new Set<string>();

  record(tool: string, read: LazyCall): void {
    let parsed: Call | undefined;
    const call = (): Call => parsed ??= read();
    if (WRITING_TOOLS.includes(tool)) {
      this.hasEditsInRequest = this.#hasEverEdited = true;
      this.#commandsSinceEdit = [];
    }
    if (isShellTool(tool)) keep(this.#commandsSinceEdit, call);
    if (isShellTool(tool) || READING_TOOLS.includes(tool)) keep(this.#possibleReads, call);
  }

  hasRead(pattern: Pattern | undefined): Probe {
    for (const call of this.#possibleReads.splice(0)) {
      for (const path of call().files("reads").flatMap(({ spellings }) => spellings)) this.#pathsRead.add(path);
    }
    return pattern ? patternProbe(pattern, [...this.#pathsRead]) : knownProbe(this.#pathsRead.size > 0 && "");
  }

  editedSince(query: RunsQuery): Probe {
    const lastShellEdit = this.#commandsSinceEdit.findLastIndex((call) => editsProject(call()));
    if (lastShellEdit < 0 && !this.#hasEverEdited) return knownProbe(false);
    // The line that edits may also run the command, as in `sed -i … && npm test`.
    const searches = this.#commandsSinceEdit.slice(Math.max(0, lastShellEdit)).map((call) => call().runs(query));
    return {
      isQuick: !query.operand,
      search: () => !searches.some(({ find }) => find().length > 0) && "",
    };
  }
}
