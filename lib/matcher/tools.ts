/** What Pi's built-in tools carry. Any other tool may carry anything. */
const BUILT_IN_FIELDS: Readonly<Record<string, readonly string[]>> = {
  bash: ["command"],
  powershell: ["command"],
  read: ["path"],
  write: ["path"],
  edit: ["path"],
  grep: ["path", "glob"],
  find: ["path", "glob"],
  ls: ["path"],
};

export const BUILT_IN_TOOLS: readonly string[] = Object.keys(BUILT_IN_FIELDS);
export const WRITING_TOOLS: readonly string[] = ["write", "edit"];
export const READING_TOOLS: readonly string[] = ["read", "grep"];

export function isShellTool(tool: string): boolean {
  return tool === "bash" || tool === "powershell";
}

export function mayCarry(tool: string, field: "command" | "path" | "glob"): boolean {
  return !BUILT_IN_TOOLS.includes(tool) || BUILT_IN_FIELDS[tool].includes(field);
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
