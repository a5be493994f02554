/** When a package manager runs a script without the word `run`, as `pnpm build` does and `pnpm install` does not. */

export const RUN_WORDS: readonly string[] = ["run", "run-script"];

const SHARED = "add audit create exec help i info init install link list ls outdated pack patch publish remove rm " +
  "run run-script uninstall unlink update upgrade why";

/** The commands of each, which win over a script of the same name. */
const OWN_COMMANDS: Readonly<Record<string, string>> = {
  pnpm: `${SHARED} approve-builds bin config dedupe deploy dlx doctor env fetch import licenses login logout prune ` +
    "rebuild root self-update setup store un unpublish up version view whoami",
  yarn:
    `${SHARED} bin cache check config constraints dedupe dlx explain global import licenses login logout node npm ` +
    "plugin rebuild set stage tag unplug up version workspace workspaces",
  bun: `${SHARED} a build c ci pm repl test x`,
};

/** npm runs only these without `run`. */
const NPM_SCRIPTS = ["test", "start", "stop", "restart"];

export const runsScripts = (program: string): boolean => program === "npm" || Object.hasOwn(OWN_COMMANDS, program);

export function isScriptName(program: string, word: string): boolean {
  return program === "npm" ? NPM_SCRIPTS.includes(word) : !OWN_COMMANDS[program].split(" ").includes(word);
}
