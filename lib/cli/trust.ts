import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Roots } from "../config/places.ts";
import { isObject } from "../config/raw.ts";
import { BadInput, unreadable } from "./invocation.ts";

/** True unless the user told Pi not to trust this folder, or the nearest one above it that Pi has an answer for. */
export function isTrusted({ cwd, agentDir }: Roots): boolean {
  const file = join(agentDir, "trust.json");
  if (!existsSync(file)) return true;
  let answers: unknown;
  try {
    answers = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw unreadable(file, thrown);
  }
  if (!isObject(answers)) throw new BadInput(`${file}: Pi's trust file is not a JSON object; mend it, or use --config`);
  for (let folder = realpathSync(cwd);; folder = dirname(folder)) {
    const answer = answers[folder];
    if (typeof answer === "boolean") return answer;
    if (dirname(folder) === folder) return true;
  }
}
