/** Reads Pi's own files, without loading Pi. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { BadInput, unreadable } from "../../cli/invocation.ts";
import type { Roots } from "../../config/load/places.ts";
import { isObject, type JsonObject } from "../../language/raw.ts";

/** Undefined when there is no such file. */
export function piFile(file: string, remedy: string): JsonObject | undefined {
  if (!existsSync(file)) return undefined;
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw unreadable(file, thrown);
  }
  if (!isObject(content)) throw new BadInput(`${file}: this file of Pi's is not a JSON object; mend it, or ${remedy}`);
  return content;
}

/** True unless the user told Pi not to trust this folder, or the nearest one above it that Pi has an answer for. */
export function isTrusted({ cwd, agentDir }: Roots): boolean {
  const answers = piFile(join(agentDir, "trust.json"), "use --config");
  if (!answers) return true;
  for (let folder = realpathSync(cwd);; folder = dirname(folder)) {
    const answer = answers[folder];
    if (typeof answer === "boolean") return answer;
    if (dirname(folder) === folder) return true;
  }
}
