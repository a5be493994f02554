/** Writes a rule file so that other writers, a crash or a full disk cannot damage it. */
import { createHash } from "node:crypto";
import { copyFile, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { whyNotToCreate } from "../../config/load/sparse.ts";
import { localDisk } from "../../matcher/files/disk.ts";
import { refuse, TELL_USER } from "./request.ts";

/** About 15 seconds in all. A dead process's lock counts as stale after 10. */
const RETRIES = { retries: 150, minTimeout: 10, maxTimeout: 100, randomize: true };

/** @param file A real path, so that every link to the file shares one lock. */
export async function whileLocked<Result>(
  file: string,
  action: () => Promise<Result>,
): Promise<Result> {
  const why = whyNotToCreate(file);
  if (why) refuse(`${file} cannot be written, as ${why}.`, TELL_USER);
  let release: () => Promise<void>;
  try {
    await mkdir(dirname(file), { recursive: true });
    // The default handler throws from a timer, which would end the agent. `save` notices another
    // writer by itself.
    release = await lockfile.lock(file, {
      realpath: false,
      retries: RETRIES,
      onCompromised: () => {},
    });
  } catch (thrown) {
    const { code, message } = thrown as NodeJS.ErrnoException;
    if (code === "ELOCKED") refuse(`Another process is editing ${file}. Try again.`);
    refuse(`${file} cannot be written (${message}).`, TELL_USER);
  }
  try {
    return await action();
  } finally {
    await release().catch(() => {});
  }
}

async function writeChecked(file: string, text: string, mode: number | undefined): Promise<void> {
  // The library takes a short write, as on a full disk, for a whole one. `writeFile` fails in time.
  await writeFileAtomic(file, "", {
    mode,
    tmpfileCreated: (temporary) => writeFile(temporary, text),
  });
  if (await readFile(file, "utf8") !== text) throw new Error("it reads back differently");
}

/** In the agent directory, since `git add -A` would commit a backup in the project. */
export function backupOf(file: string, agentDir: string): string {
  if (dirname(file) === localDisk.realPath(agentDir)) return `${file}.bak`;
  const folder = createHash("sha256").update(dirname(file)).digest("hex").slice(0, 12);
  return join(agentDir, "collie-backups", `${folder}-${basename(file)}.bak`);
}

/** @param file A real path. */
export async function save(
  file: string,
  oldText: string | undefined,
  newText: string,
  agentDir: string,
): Promise<void> {
  const backup = backupOf(file, agentDir);
  const current = (): Promise<string | undefined> => readFile(file, "utf8").catch(() => undefined);
  const fail = (thrown: unknown): never =>
    refuse(`${file} cannot be written (${(thrown as Error).message}).`, TELL_USER);

  const mode = oldText === undefined ? undefined : (await stat(file).catch(fail)).mode;
  if (oldText !== undefined) {
    await mkdir(dirname(backup), { recursive: true }).catch(fail);
    // A link in the backup's place would lead the write to some other file.
    await rm(backup, { force: true }).then(() => writeChecked(backup, oldText, mode)).catch(fail);
  }
  // An editor takes no lock.
  if (await current() !== oldText) {
    refuse(`${file} has just changed. List the rules and try again.`);
  }
  try {
    await writeChecked(file, newText, mode);
  } catch (thrown) {
    if (await current() !== oldText) {
      await (oldText === undefined ? rm(file) : copyFile(backup, file));
    }
    fail(thrown);
  }
}
