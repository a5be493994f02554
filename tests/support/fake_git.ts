import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";

/** Puts a `git` first on a sandbox's PATH, which runs these shell lines and then the real git. */
export function wrapGit(box, lines) {
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  box.write("~/bin/git", `#!/bin/sh\n${lines}\nexec ${real} "$@"\n`);
  chmodSync(box.path("~/bin/git"), 0o755);
  box.env.PATH = `${box.path("~/bin")}:${box.env.PATH}`;
}
