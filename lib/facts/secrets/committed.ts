/** Asks git which committed files hold a value. Only that tells a recorded test token from a secret. */
import { posix } from "node:path";
import { remembered } from "../../base/values.ts";
import { gitBytes, literally } from "../git/run.ts";

/**
 * For each value that was found, the files that hold it. The values go to git on its standard input, as arguments
 * would show in the list of processes.
 *
 * @param names The files to search. None means all.
 */
export async function committedFilesWith(
  root: string,
  commit: string,
  values: readonly string[],
  names: readonly string[],
): Promise<Map<string, string[]>> {
  const args = ["grep", "--no-color", "--no-line-number", "--no-column", "-z", "-I", "-o", "-F", "-f", "-", commit];
  const output = await gitBytes(root, [...args, "--", ...names.map(literally)], {
    input: values.join("\n"),
    allowsExitOne: true,
  });
  const found = new Map<string, string[]>();
  for (const [, name, match] of `${output}`.matchAll(/^[^:\0]*:([^\0]*)\0(.*)$/gm)) {
    for (const value of values.filter((each) => match.includes(each))) {
      remembered(found, value, () => []).push(posix.join(root, name));
    }
  }
  return found;
}
