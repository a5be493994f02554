/** The inputs of Pi's built-in tools. Any other tool may carry anything. */
export const BUILT_IN_INPUTS: Readonly<Record<string, readonly string[]>> = {
  bash: ["command", "timeout"],
  powershell: ["command", "timeout"],
  read: ["path", "offset", "limit"],
  write: ["path", "content"],
  edit: ["path", "edits"],
  grep: ["pattern", "path", "glob", "ignoreCase", "literal", "context", "limit"],
  find: ["pattern", "path", "limit"],
  ls: ["path", "limit"],
};

export const BUILT_IN_TOOLS: readonly string[] = Object.keys(BUILT_IN_INPUTS);
export const WRITING_TOOLS: readonly string[] = ["write", "edit"];
export const READING_TOOLS: readonly string[] = ["read", "grep"];

export function isShellTool(tool: string): boolean {
  return tool === "bash" || tool === "powershell";
}

/** The input that the field `glob` stands for. */
export function globInputOf(tool: string): string {
  return tool === "find" ? "pattern" : "glob";
}

export type Input = Readonly<Record<string, unknown>>;

const isEdit = (value: unknown): boolean =>
  typeof (value as Input | null)?.oldText === "string" && typeof (value as Input).newText === "string";

/** Pi mends three other ways of writing `edits` before any rule sees them, and records them as the model wrote them. */
export function asPiRuns(tool: string, input: Input): Input {
  if (tool !== "edit") return input;
  const { oldText, newText, ...rest } = input;
  let { edits } = input;
  try {
    if (typeof edits === "string") edits = JSON.parse(edits);
  } catch {
    // Pi refuses such a call.
  }
  if (isEdit(edits)) edits = [edits];
  if (isEdit(input)) return { ...rest, edits: [...Array.isArray(edits) ? edits : [], { oldText, newText }] };
  return Array.isArray(edits) && edits !== input.edits ? { ...input, edits } : input;
}

export function mayCarry(tool: string, field: "command" | "path" | "glob"): boolean {
  const key = field === "glob" ? globInputOf(tool) : field;
  return !BUILT_IN_TOOLS.includes(tool) || BUILT_IN_INPUTS[tool].includes(key);
}

/** Greedy search for each piece in turn, which cannot backtrack as a regex could. */
export function matchesWildcard(pattern: string, name: string): boolean {
  if (pattern === "*") return true;
  if (!pattern.includes("*")) return pattern === name;
  const [first, ...pieces] = pattern.split("*");
  const last = pieces.pop()!;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}

export function isAmong(patterns: readonly string[], tool: string): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, tool));
}
