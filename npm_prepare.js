/** npm runs this in a git checkout. Node will not run TypeScript from `node_modules`, so the package is built here. */
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// npm adds the dev dependencies when it prepares a git dependency. Pi's git install omits them, and loads the source.
if (existsSync("node_modules/@earendil-works/pi-coding-agent")) {
  execSync("npx --yes deno@2.9.6 task build", { stdio: "inherit" });
}
