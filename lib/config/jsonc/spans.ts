/** The way from paths in a JSONC value back to places in its text. */
import { visit } from "jsonc-parser";
import type { Problem } from "../../base/problems.ts";
import { JSONC_OPTIONS } from "./document.ts";

export interface FileSpan {
  readonly offset: number;
  readonly length: number;
}

/** A step of the paths that are looked for. */
interface PathNode {
  readonly next: Map<string | number, PathNode>;
  key?: FileSpan;
  value?: FileSpan;
}

type Target = Pick<Problem, "path" | "atKey">;

function markSteps(text: string, root: PathNode): void {
  const open: { step: PathNode | undefined; index?: number }[] = [];
  let coming: PathNode | undefined = root;
  const reach = (offset: number, length: number): PathNode | undefined => {
    const parent = open.at(-1);
    const step = parent?.index === undefined ? coming : parent.step?.next.get(parent.index++);
    if (step) step.value = { offset, length };
    return step;
  };
  visit(text, {
    onObjectBegin: (offset) => void open.push({ step: reach(offset, 1) }),
    onArrayBegin: (offset) => void open.push({ step: reach(offset, 1), index: 0 }),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(key, offset, length): void {
      coming = open.at(-1)!.step?.next.get(key);
      if (coming) coming.key = { offset, length };
    },
    onLiteralValue: (_value, offset, length) => void reach(offset, length),
  }, JSONC_OPTIONS);
}

/** Each target's span, or that of as much of its path as exists. Of duplicate keys the last counts. */
export function spansOf(text: string, targets: readonly Target[]): FileSpan[] {
  const root: PathNode = { next: new Map() };
  for (const { path } of targets) {
    path.reduce(({ next }, key) => next.get(key) ?? next.set(key, { next: new Map() }).get(key)!, root);
  }
  if (targets.length > 0) markSteps(text, root);
  return targets.map(({ path, atKey }) => {
    let step = root;
    for (const key of path) {
      const child = step.next.get(key)!;
      // A child that stands before its parent belongs to an earlier duplicate.
      if (!child.value || child.value.offset < step.value!.offset) return step.value ?? { offset: 0, length: 1 };
      step = child;
    }
    return (atKey ? step.key : undefined) ?? step.value ?? { offset: 0, length: 1 };
  });
}
