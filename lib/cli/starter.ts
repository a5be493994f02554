import { DEFAULT_PRESETS, PRESET_NAMES } from "../config/presets.ts";

const list = (names: readonly string[]): string => `[${names.map((name) => `"${name}"`).join(", ")}]`;

/** The rules that are on suit any project. The one that would not is shown switched off. */
export function starter(schema: string | undefined, presets: readonly string[] | undefined): string {
  return `// Rules for pi-collie. A change takes effect by Pi's next request or tool call.
//   pi-collie check               finds faults
//   pi-collie test                runs the examples below
//   pi-collie explain 'COMMAND'   says what would happen to a command
//   pi-collie replay              tries the rules on this project's past sessions
{${schema ? `\n  "$schema": ${JSON.stringify(schema)},\n` : ""}
  // Shipped rule sets: ${PRESET_NAMES.join(", ")}.
  // A list here replaces the earlier one, and [] leaves none.
  ${presets ? "" : "// "}"presets": ${list(presets ?? DEFAULT_PRESETS)},

  // Single rules to switch off.
  // "disable": ["style-en/formulaic-caveats"],

  "rules": [
    // retry: stops the reply as it streams, and has the model answer again. Code and quotations are skipped.
    {
      "name": "no-apology",
      "action": "retry",
      "pattern": "\\\\bI apologi[sz]e\\\\b", // A JavaScript regex. JSON doubles each backslash.
      "reason": "Answer without apologising.",
      "examples": { "match": ["I apologize for that."], "noMatch": ["It printed \`I apologize\`."] }
    },

    // block: stops a tool call. \`runs\` sees through chains, wrappers and quoting.
    {
      "name": "no-publish",
      "action": "block",
      "runs": "npm publish",
      "without": ["--dry-run"],
      "reason": "Leave publishing to the user.",
      "examples": { "match": ["npm test && npm publish"], "noMatch": ["npm publish --dry-run", "echo npm publish"] }
    },

    // ask: waits for your yes. \`writes\` covers the file tools and shell lines.
    {
      "name": "ask-before-workflow-edits",
      "action": "ask",
      "writes": ".github/workflows/**",
      "reason": "Workflows run with the repository's secrets.",
      "examples": { "match": [".github/workflows/ci.yml", "rm .github/workflows/ci.yml"], "noMatch": ["src/ci.yml"] }
    },

    // rewrite: changes a call before it runs. Remove "enabled" if this project uses pnpm.
    {
      "name": "use-pnpm",
      "enabled": false,
      "action": "rewrite",
      "runs": "npm",
      "replacement": "pnpm",
      "reason": "This project uses pnpm.",
      "examples": { "match": ["cd web && npm install"], "noMatch": ["pnpm install"] }
    }
  ]
}
`;
}
