/** The lists of words that builtins go by. The presets hold them, and the setting `lists` adds to them. */
import { remembered } from "../base/values.ts";
import { matchesWildcard } from "../matcher/tools.ts";

export const LIST_SUMMARIES = {
  buildOutput:
    "Names of folders and files that a build makes again, so that removing them loses nothing.",
  alsoSource:
    "Names in buildOutput that people also give to source, and that count only where git ignores them.",
  notCopied:
    "Names of other folders and files of which no copy is kept, such as logs and dependencies.",
  notCopiedIfIgnored:
    "Names that may hold source, and of which no copy is kept only where git ignores them.",
  consentVerbs: "Words with which a message asks to remove, revert or replace a file.",
  consentFillers: "Words that may stand between such a verb and the file's name.",
  consentEndings: "Words that may follow the file's name in such a request.",
  consentRefusals: "Words after which the rest of a sentence is no such request.",
  secretNames:
    "Words of a name, or two of them joined, under which even a chosen password is hidden.",
  keyNames: "Words of a name under which only a random value is hidden.",
  publicWords: "Words that, before such a word, make the name no secret's, as in publicKey.",
  settingWords: "Words that, after such a word, make the name a setting's, as in PASSWORD_FILE.",
  stageWords: "Words that may follow such a word and leave it a secret's name, as in tokenProd.",
  dummyWords: "Words that make a value a dummy, unless it is random.",
  smallWords: "Words that unprompted passes over, as they say nothing of a topic.",
  vagueWords: "Words that unprompted counts only where a phrase has nothing more exact.",
} as const;

export type ListName = keyof typeof LIST_SUMMARIES;
export type Lists = Readonly<Record<ListName, readonly string[]>>;

/** A name that a later layer calls build output is no longer also source, or it would not count. */
export function joinedLists(all: readonly (Partial<Lists> | undefined)[]): Partial<Lists> {
  const joined: Record<string, readonly string[]> = {};
  for (const lists of all) {
    const built = lists?.buildOutput;
    if (built && joined.alsoSource) {
      joined.alsoSource = joined.alsoSource.filter((name) => !isListed(built, name));
    }
    for (const [name, words] of Object.entries(lists ?? {})) {
      joined[name] = [...joined[name] ?? [], ...words];
    }
  }
  return joined;
}

const TESTS = new WeakMap<readonly string[], (word: string) => boolean>();

/** `*` in an entry is a wildcard. */
export function isListed(list: readonly string[], word: string): boolean {
  return remembered(TESTS, list, () => {
    const plain = new Set(list);
    const wild = list.filter((entry) => entry.includes("*"));
    return (each: string) => plain.has(each) || wild.some((entry) => matchesWildcard(entry, each));
  })(word);
}

/** The start of a relative path, up to its first listed name: `web/dist` for `web/dist/a.js`. */
export function listedPart(list: readonly string[], path: string): string | undefined {
  const names = path.split("/");
  const index = names.findIndex((name) => isListed(list, name));
  return index < 0 ? undefined : names.slice(0, index + 1).join("/");
}
