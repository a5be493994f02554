/** The fields of a call that a pattern can test. */
import { stringsIn } from "../base/values.ts";
import type { Paths } from "./files/paths.ts";
import { type CallData, globInputOf, type Input, isShellTool } from "./tools.ts";

export type CallField = "command" | "path" | "text" | "glob" | "result" | `input.${string}`;

export interface FieldSource extends CallData {
  readonly paths: Paths;
}

/** What a pattern with no `field` tests. */
export const mainField = (tool: string): CallField => isShellTool(tool) ? "command" : "path";

/** Anything but a string is tried as JSON, and then each string in it without JSON's escapes. */
function asTexts(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  return typeof value === "string" ? [value] : [JSON.stringify(value), ...stringsIn(value)];
}

export function writtenPath({ tool, input: { path } }: CallData): string | undefined {
  if (typeof path === "string" && path !== "") return path;
  return ["grep", "find", "ls"].includes(tool) ? "." : undefined;
}

export function textsOf(call: FieldSource, field: CallField, root: string | undefined): string[] {
  const { tool, input, paths } = call;
  switch (field) {
    case "command":
      return asTexts(input.command);
    case "path": {
      const path = writtenPath(call);
      return path === undefined ? [] : paths.toolSpellings(path, paths.root(root));
    }
    case "glob":
      return asTexts(input[globInputOf(tool)]);
    case "result":
      return asTexts(call.result);
    case "text": {
      if (tool !== "edit") return asTexts(tool === "write" ? input.content : tool === "grep" ? input.pattern : input);
      const edits: (Input | null)[] = [...(Array.isArray(input.edits) ? input.edits : []), input];
      return [edits.flatMap((edit) => asTexts(edit?.newText).slice(0, 1)).join("\n")];
    }
    default:
      return asTexts(
        field.split(".").slice(1).reduce<unknown>(
          (value, key) =>
            value && typeof value === "object" && Object.hasOwn(value, key) ? (value as Input)[key] : undefined,
          input,
        ),
      );
  }
}
