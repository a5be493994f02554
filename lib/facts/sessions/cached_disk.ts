import type { Disk } from "../../matcher/paths.ts";

const MOST_PATHS = 10_000;

function remembering<Answer>(ask: (path: string) => Answer): (path: string) => Answer {
  const answers = new Map<string, Answer>();
  return (path) => {
    if (answers.size >= MOST_PATHS) answers.clear();
    if (!answers.has(path)) answers.set(path, ask(path));
    return answers.get(path)!;
  };
}

/** A replay changes no file, and its sessions name the same few again and again. Their past content is unknown. */
export function cachedDisk(disk: Disk): Disk {
  return { realPath: remembering(disk.realPath), list: remembering(disk.list), kind: remembering(disk.kind) };
}
