import { lstatSync, readFileSync, statSync } from "node:fs";
import { unlessFails } from "../../base/failure.ts";
import { LIMITS } from "../../base/limits.ts";

export const TOO_LARGE: string = `the file is larger than the limit of ${
  LIMITS.fileBytes / 2 ** 20
} MiB; split or shorten it`;

export type FileContent =
  | { readonly text: string; readonly fault?: undefined }
  | {
    readonly text?: undefined;
    readonly fault: string;
    readonly isMissing?: boolean;
    /** A commit was asked and not the disk, so a sparse checkout is not why it is missing. */
    readonly isOfCommit?: boolean;
  };

export const MISSING: FileContent & { readonly fault: string } = {
  fault: "there is no such file; check the path",
  isMissing: true,
};

export const NOT_UTF8 = "the file is not valid UTF-8; save it with that encoding";

/** @param keepsMark A rule file keeps its byte-order mark, so that an edit can write it back. */
export function decoded(bytes: Uint8Array, keepsMark = true): FileContent {
  const text = unlessFails(() =>
    new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepsMark }).decode(bytes)
  );
  return text === undefined ? { fault: NOT_UTF8 } : { text };
}

/** Never throws. */
export function readRuleFile(file: string): FileContent {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats && lstatSync(file, { throwIfNoEntry: false })) {
      return { fault: "this links to a file that is not there; mend or remove the link" };
    }
    if (!stats) return MISSING;
    if (!stats.isFile()) return { fault: "this is not a regular file; name a rule file" };
    if (stats.size > LIMITS.fileBytes) return { fault: TOO_LARGE };
    return decoded(readFileSync(file));
  } catch (thrown) {
    const { code, message } = thrown as NodeJS.ErrnoException;
    return {
      fault: `the file cannot be read (${message}); check its path and permissions`,
      isMissing: code === "ENOTDIR",
    };
  }
}
