import { RANKS } from "../condition.ts";
import { CALL_HOOKS } from "../hooks.ts";
import type { Key } from "../key.ts";
import { ON_FILE, shownPath } from "./paths.ts";

export const writesRules: Key = {
  ...ON_FILE,
  name: "writes_rules",
  summary: "the call changes, moves or removes a loaded rule file, or a folder that holds one",
  fields: {},
  hooks: CALL_HOOKS,
  compile: (_, { root }) => ({
    text: "writes_rules",
    field: "path",
    test({ call, file, ruleFiles }) {
      if (!file?.writes) return false;
      const { paths } = call!;
      const touches = (target: string): boolean =>
        [file.path, file.real].some((path) => {
          const below = paths.within(path, target);
          // A copy into the project or the home is not about their rule files.
          return below === "." ||
            (below !== undefined && (file.removes || (file.isTree && path !== paths.cwd && path !== paths.home)));
        });
      const isHit = ruleFiles.map((each) => paths.root(each)).some((each) =>
        touches(each) || touches(paths.real(each))
      );
      return isHit && { text: shownPath(call!, file.path, root), rank: RANKS.path };
    },
  }),
};
