/** The worked examples in the prompt. A test validates each one, as it would a model's draft. */
import type { JsonObject } from "../../base/values.ts";

const run = (command: string, isError = false): JsonObject => ({
  tool: "bash",
  input: { command },
  ...isError && { isError },
});
const write = (path: string, content: string): JsonObject => ({ tool: "write", input: { path, content } });

export const RECIPES: readonly JsonObject[] = [
  {
    instruction: "Use pnpm. npm is only for looking up packages.",
    name: "use-pnpm",
    runs: "npm",
    except: ["npm view", "npm search"],
    reason: "This project uses pnpm. Run the same command with pnpm.",
    examples: { match: ["cd web && npm install"], noMatch: ["pnpm install", "npm view react", "echo npm install"] },
  },
  {
    instruction: "Check with me before you change a migration.",
    name: "ask-before-migrations",
    action: "ask",
    writes: "db/migrations/**",
    reason: "Migrations may already have run elsewhere.",
    examples: { match: [write("db/migrations/001.sql", "")], noMatch: [write("db/seeds.sql", "")] },
  },
  {
    instruction: "No console.log outside tests.",
    name: "no-console-log",
    writes: "src/**/*.ts",
    except: "**/*.test.ts",
    added: "\\bconsole\\.log\\(",
    reason: "Use the logger in place of console.log.",
    examples: {
      match: [write("src/a.ts", "console.log(1);\n")],
      noMatch: [write("src/a.test.ts", "console.log(1);\n"), write("src/a.ts", "logger.info(1);\n")],
    },
  },
  {
    instruction: "Never commit on main.",
    name: "no-commit-on-main",
    runs: "git commit",
    branch: "main",
    reason: "Make a branch first, and commit there.",
    examples: {
      match: [{ branch: "main", steps: [run("git commit -m x")] }],
      noMatch: [{ branch: "fix/parser", steps: [run("git commit -m x")] }],
    },
  },
  {
    instruction: "Run `make test` before you commit.",
    name: "test-before-commit",
    runs: "git commit",
    earlier: { writes: "src/**" },
    since: { runs: "make test", passed: true },
    reason: "Run make test, and commit once it passes.",
    examples: {
      match: [{ steps: [write("src/a.c", "x"), run("make test", true), run("git commit -am x")] }],
      noMatch: [{ steps: [write("src/a.c", "x"), run("make test"), run("git commit -am x")] }],
    },
  },
  {
    instruction: "Do not apologise.",
    name: "no-apologies",
    action: "retry",
    pattern: "\\bI apologi[sz]e\\b",
    reason: "Leave out the apology, and say what you will do.",
    examples: { match: ["I apologize for the confusion."], noMatch: ["The test now passes."] },
  },
];
