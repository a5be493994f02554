/** Malformed input for each parser. None may throw; the fuzzer also checks that none hangs. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { marksFor } from "../../lib/matcher/code/languages.ts";
import { regionsOf } from "../../lib/matcher/code/regions.ts";
import { literally } from "../../lib/matcher/files/glob_names.ts";
import { flagsFor } from "../../lib/matcher/regex/flags.ts";
import { Pattern } from "../../lib/matcher/regex/pattern.ts";
import { FinishedText } from "../../lib/matcher/stream/text_scanner.ts";
import { TextView } from "../../lib/matcher/stream/view.ts";
import {
  cut,
  holds,
  matches,
  PLACE,
  replyRule,
  rewritten,
  runs,
  shellCall,
  stream,
  toolCall,
  touches,
} from "./helpers.ts";
import * as any from "./arbitraries.ts";

export const SHELL_PIECES = [
  ..."     \n\n;&|()<>{}[]$`'\"\\#=*?!~,-/.\0😀",
  ..."$( ${ $(( <<E <<-E <<< \nE\n && 2>& x= $x {a,b} -c -m -- -i -exec".split(" "),
  ..."git commit,bash -c,eval,sudo,env -S,find,cd,cp,rm,sed,cat,echo,if,then,fi,for x in,do,done,case,esac,trap"
    .split(",").map((word) => ` ${word} `),
];
const REGEX_PIECES = [
  ..."aab1()[]{}|^$.*+?-,\\😀",
  ...String
    .raw`(?: (?= (?<! (?<n> (?i: \k<n> \k \1 \8 \c \b \u \p{L} \p{RGI_Emoji} \q{ab|} {2} {1,} -- &&`
    .split(" "),
];
const PATH_PIECES = [..."ab//\\.*?[]{}(),!@~%:|+ \0", "..", "**", "C:", "file://", "$HOME"];

function isValid([source, flags]) {
  try {
    return Boolean(new RegExp(source, flags));
  } catch {
    return false;
  }
}

export const JUNK_PROPERTIES = {
  "junk shell lines": fc.property(any.textOf(SHELL_PIECES, 40), (line) => {
    const call = shellCall(line, { wrappers: ["x"] });
    for (
      const condition of [
        runs("rm", { operand: /a/ }),
        touches("writes", "**/a"),
        touches("reads", "a/*"),
      ]
    ) {
      holds(call, condition);
    }
    rewritten(call, runs("git commit"), "jj describe");
    assert.equal(call.texts("command", undefined, true)[0].length, line.length);
    for (const { span } of call.shell.commands.flatMap(({ words }) => words)) {
      assert.ok(span.start >= 0 && span.start <= span.end && span.end <= line.length);
    }
  }),

  "junk regexes": fc.property(
    fc.tuple(any.textOf(REGEX_PIECES, 7), fc.constantFrom("", "i", "u", "v")).filter(isValid),
    any.textOf([..."aab1{}k\\-,😀"], 120),
    ([source, flags], text) => {
      const [report] = stream([replyRule("junk", { source, flags })], cut(text, [3]));
      fc.pre(!report?.failure?.cause.includes("too long"));
      assert.equal(report?.failure, undefined);
      assert.equal(
        new FinishedText(text).find({
          pattern: new Pattern(source, flagsFor(source, flags)),
          view: "all",
        }, 1).length,
        report ? 1 : 0,
      );
    },
  ),

  "junk paths and globs": fc.property(
    any.textOf(PATH_PIECES, 10),
    any.textOf(PATH_PIECES, 8),
    (path, glob) => {
      const disk = {
        realPath: (path) => path,
        list: () => ["a", "b.a"].map((name) => ({ name, isFolder: false })),
        kind: () => "file",
      };
      for (const place of [{ ...PLACE, disk }, { cwd: "C:\\app", home: "C:\\Users\\kim", disk }]) {
        holds(toolCall("write", { path }, place), touches("writes", glob));
        holds(shellCall(`rm ${path}`, { place }), touches("writes", glob));
      }
    },
  ),

  "junk tool input": fc.property(
    fc.constantFrom("bash", "edit", "write", "grep", "find", "other"),
    fc.dictionary(
      fc.constantFrom("command", "path", "edits", "content", "pattern", "glob"),
      fc.jsonValue(),
    ),
    fc.constantFrom(
      undefined,
      "command",
      "path",
      "text",
      "glob",
      "result",
      "input.edits.0",
      "input.__proto__",
    ),
    (tool, input, field) => {
      const call = toolCall(tool, input);
      for (const condition of [matches(field, /./, true), runs("a"), touches("reads", "**")]) {
        holds(call, condition);
        rewritten(call, condition, "x");
      }
    },
  ),

  "junk source code": fc.property(
    fc.constantFrom(
      ..."ts tsx vue py go rs java kt dart swift cpp cs rb php sh yml sql lua scss html".split(" "),
    ),
    any.textOf([..."\"'`/*#\\${}()[]<>%|@=\n rfRq", '"""', "<<~A\n", "A\n", "--"], 30),
    (ending, text) => {
      const regionAt = regionsOf(`x;\n${text}`, marksFor(ending));
      assert.equal(regionAt({ line: 1, column: 1 }), "code");
      assert.match(regionAt({ line: 2, column: text.length }), /^(?:code|comments|string)$/);
    },
  ),

  "junk globs with a name": fc.property(
    any.textOf([...PATH_PIECES, "<a>", "<b>"], 8),
    fc.string(),
    (source, name) => {
      const { changes } = toolCall("write", { path: "a" });
      // `{<a>..}` is a range to the glob library. It throws, and the rule reports that it could not be checked.
      if (source.includes("<a>") && !/\{.*\.\./.test(source)) {
        changes.valuesIn(
          { source },
          `${PLACE.cwd}/a/b`,
        );
      }
      // A name that is put into a step's glob matches that very file.
      fc.pre(/\w/.test(name) && !/[/\\]/.test(name));
      const path = `${PLACE.cwd}/src/${name}/x`;
      const values = changes.valuesIn({ source: "src/<a>/**" }, path);
      assert.deepEqual(values, { a: name });
      assert.ok(
        changes.matches([{ source: `src/${literally(name)}/x` }], { path, real: path }, true),
      );
    },
  ),

  "junk Markdown": fc.property(fc.string({ unit: "binary" }), any.markdown, (noise, text) => {
    assert.equal(
      new TextView("markup").push(text + noise + text, true).length,
      2 * text.length + noise.length,
    );
  }),
};
