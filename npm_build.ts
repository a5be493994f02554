/** `deno task build`: compiles the npm package into `npm/package`, and packs it as `npm/pi-collie-VERSION.tgz`. */
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import jsrManifest from "./deno.json" with { type: "json" };
import manifest from "./package.json" with { type: "json" };

const ROOT = import.meta.dirname!;
const OUT = join(ROOT, "npm");
const PACKAGE = join(OUT, "package");
const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

function tar(...args: string[]): void {
  // Without the variable, macOS adds a `._` file for each entry.
  execFileSync("tar", args, { cwd: OUT, env: { ...process.env, COPYFILE_DISABLE: "1" } });
}

function compile(): void {
  // The output is shown only on failure: it has a warning for each private module, as those get no types.
  execFileSync(Deno.execPath(), ["pack", "--no-source-maps", "--allow-dirty", "--output", join(OUT, TARBALL)], {
    cwd: ROOT,
    stdio: "pipe",
  });
  tar("-xzf", TARBALL);
}

/** The checkout's manifest serves git installs, so its paths lead into `npm/package`, and Pi is given the source. */
function packageManifest(): object {
  const { private: _private, files: _files, scripts: _scripts, devDependencies: _dev, ...shared } = manifest;
  return {
    ...JSON.parse(JSON.stringify(shared).replaceAll("npm/package/", "")),
    // Pi lends its modules only to a compiled file that imports them statically, which `mod.js` does not.
    pi: { extensions: ["./lib/pi/extension.js"] },
  };
}

function pack(): void {
  const files = readdirSync(PACKAGE, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(PACKAGE, name)).isFile())
    .map((name) => `package/${name.replaceAll("\\", "/")}`);
  // Files only, as `npm pack` writes them.
  tar("-czf", TARBALL, ...files.sort());
}

if (jsrManifest.version !== manifest.version) {
  throw new Error(`deno.json says ${jsrManifest.version} and package.json says ${manifest.version}. Make them equal.`);
}
rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT);
compile();
// `deno pack` leaves this file out, and the command reads its version from it.
cpSync(join(ROOT, "deno.json"), join(PACKAGE, "deno.json"));
writeFileSync(join(PACKAGE, "package.json"), `${JSON.stringify(packageManifest(), null, 2)}\n`);
chmodSync(join(ROOT, manifest.bin["pi-collie"]), 0o755);
pack();
console.log(`Built npm/${TARBALL}`);
