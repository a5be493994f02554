/** Which options of common programs take a value, so that `-m "-f"` or `-bfeature` is not read as the flag `-f`. */
const GREP = "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir --context " +
  "--after-context --before-context";
const COPY = "-t -S --target-directory --suffix";
const HEAD = "-n -c --lines --bytes";
const AWK = "-F -v -f -i --field-separator --assign --file --include";
const CONTAINER = "-H -c -l --host --context --config --log-level";
const MAKE = "-C -f -I -o -W --directory --file";
const GRADLE = "-x -p --exclude-task --project-dir --task --tests";
const SHELL = "-o -O --rcfile --init-file";

const VALUED: Readonly<Record<string, string>> = {
  "git": "-C -c --git-dir --work-tree --namespace --config-env",
  "git branch": "-u --set-upstream-to --sort --format --points-at",
  "git checkout": "-b -B --orphan --conflict --pathspec-from-file",
  "git clean": "-e --exclude",
  "git commit": "-m -F -C -c -t --message --file --author --date --template --trailer --fixup --squash",
  "git log": "-n -S -G -L --grep --author --since --until",
  "git merge": "-m -F -s -X --message --strategy --strategy-option",
  "git push": "-o --push-option --repo --receive-pack --exec",
  "git restore": "-s --source --pathspec-from-file",
  "git stash": "-m --message",
  "git switch": "-c -C --create --force-create --orphan --conflict",
  "git tag": "-m -F -u --message --file",
  "npm": "-w -C --workspace --prefix --registry --tag --loglevel --userconfig --cache",
  "pnpm": "-C -F --dir --filter",
  "yarn": "--cwd",
  "docker": CONTAINER,
  "podman": CONTAINER,
  "kubectl": "-n -s -o -l --namespace --context --cluster --kubeconfig --server --output --selector",
  "make": MAKE,
  "gmake": MAKE,
  "gradle": GRADLE,
  "gradlew": GRADLE,
  "curl": "-o -X -H -d -u -F -T -A -b -c -e -m -w -x --output --request --header --data --user --upload-file",
  "wget": "-O -o -P --output-document",
  "grep": GREP,
  "egrep": GREP,
  "fgrep": GREP,
  "rg": "-e -f -g -t -T -m -A -B -C -r -j -M -E --regexp --file --glob --iglob --type --type-not --max-count " +
    "--context --replace --max-depth",
  "ag": "-A -B -C -G -g -m --ignore",
  "sed": "-e -f -l --expression --file",
  "perl": "-e -E -I -M",
  "awk": AWK,
  "gawk": AWK,
  "jq": "-f --from-file --indent --arg --argjson",
  "head": HEAD,
  "tail": HEAD,
  "cut": "-d -f -c -b --delimiter --fields",
  "sort": "-o -k -t -S -T --output --key",
  "cp": COPY,
  "mv": COPY,
  "ln": COPY,
  "install": `${COPY} -m -o -g --mode --owner --group`,
  "rsync": "-e --rsh --exclude --include",
  "scp": "-P -i -o -F",
  "touch": "-d -t -r --date --reference",
  "truncate": "-s -r --size --reference",
  "shred": "-n -s --iterations --size",
  "sudo": "-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --close-from --role --type",
  "doas": "-u -C",
  "su": "-c -s -g -G --command --shell --group",
  "runuser": "-c -u -s -g -G --command --user --shell --group",
  "env": "-u -C -P -S -a --unset --chdir --split-string --argv0",
  "timeout": "-s -k --signal --kill-after",
  "xargs": "-I -n -P -d -L -s -E -a -J --max-args --max-procs --delimiter --max-chars --arg-file",
  "parallel": "-j -n -I --jobs",
  "nice": "-n --adjustment",
  "ionice": "-c -n --class --classdata",
  "stdbuf": "-i -o -e --input --output --error",
  "time": "-f -o --format --output",
  "exec": "-a",
  "flock": "-w -E -c --timeout --conflict-exit-code --command",
  "script": "-c --command",
  "watch": "-n --interval",
  "strace": "-e -o -p -s -u",
  "caffeinate": "-t -w",
  "sh": SHELL,
  "bash": SHELL,
  "zsh": SHELL,
  "dash": SHELL,
  "ksh": SHELL,
};

const VALUED_OPTIONS: ReadonlyMap<string, ReadonlySet<string>> = new Map(
  Object.entries(VALUED).map(([program, options]) => [program, new Set(options.split(" "))]),
);

/** Options that take no value and often stand before a subcommand, as in `npm -s run publish`. */
const SWITCHES: ReadonlySet<string> = new Set(
  "--silent --quiet --verbose --debug --global --recursive --force --yes --json --offline --help --dry-run".split(" "),
);
const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn"];

/** Their long options have one dash, so `-name` is not `-n -a -m -e`. */
const UNCLUSTERED = new Set(["find", "go", "java", "gcc", "clang", "terraform", "ffmpeg", "openssl", "xcodebuild"]);

export interface OptionWord {
  /** One entry for each flag of a cluster. */
  readonly flags: readonly string[];
  /** The last flag's value, when it is part of the same word. */
  readonly value?: string;
  readonly takesNextWord: boolean;
}

/** For an option that is not listed above. Only git's list is whole, as far as subcommands go. */
export function mayTakeValue(program: string, flag: string): boolean {
  if (program === "git" || SWITCHES.has(flag) || flag.startsWith("--no-")) return false;
  return flag.startsWith("--") || !PACKAGE_MANAGERS.includes(program);
}

export function clustersFlags(program: string): boolean {
  return !UNCLUSTERED.has(program);
}

export function isOption(word: string): boolean {
  return word.length > 1 && word.startsWith("-") && word !== "--";
}

/** @param program A program, or a program and its subcommand. */
export function readOption(program: string, word: string): OptionWord {
  const valued = VALUED_OPTIONS.get(program);
  if (word.startsWith("--") || !clustersFlags(program)) {
    const equals = word.indexOf("=");
    if (equals > 0) return { flags: [word.slice(0, equals)], value: word.slice(equals + 1), takesNextWord: false };
    return { flags: [word], takesNextWord: valued?.has(word) ?? false };
  }
  const flags: string[] = [];
  for (let at = 1; at < word.length; at++) {
    if (!/[A-Za-z0-9]/.test(word[at])) return { flags, value: word.slice(at).replace(/^=/, ""), takesNextWord: false };
    flags.push(`-${word[at]}`);
    if (valued?.has(`-${word[at]}`)) {
      return { flags, value: word.slice(at + 1) || undefined, takesNextWord: at === word.length - 1 };
    }
  }
  return { flags, takesNextWord: false };
}
