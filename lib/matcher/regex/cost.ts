import { childrenOf, isAtom, isLookaround, type RegexNode } from "./syntax.ts";

/** A search that provably stays under this many steps ends within tens of milliseconds, and usually far sooner. */
const STEP_BUDGET = 1e7;

interface Cost {
  /** Work to try every path through the node from one position. */
  readonly steps: number;
  /** How many of those paths can succeed, each of which tries whatever follows. */
  readonly exits: number;
}

function costOf(node: RegexNode, length: number): Cost {
  if (isAtom(node)) {
    const holdsStrings = /\\q\{|Emoji/.test(node.raw);
    return holdsStrings ? { steps: Infinity, exits: Infinity } : { steps: 1, exits: 1 };
  }
  // The regexes derived for streaming match a backreference at any length.
  if (node.type === "Backreference") return { steps: length + 1, exits: length + 1 };
  if (node.type === "Quantifier") {
    const body = costOf(node.element, length);
    const rounds = Math.min(node.max, node.min + length);
    const paths = body.exits ** rounds;
    return { steps: 1 + (rounds * body.steps * paths || 0), exits: (rounds - node.min + 1) * paths };
  }
  const parts = childrenOf(node).map((child) => costOf(child, length));
  if (node.type === "Alternative") {
    return parts.reduce(
      (sofar, part) => ({ steps: sofar.steps + sofar.exits * part.steps, exits: sofar.exits * part.exits }),
      { steps: 0, exits: 1 },
    );
  }
  const steps = parts.reduce((sum, part) => sum + part.steps, 1);
  if (isLookaround(node)) return { steps: 2 * steps, exits: 1 };
  return { steps, exits: parts.reduce((sum, part) => sum + part.exits, 0) || 1 };
}

/** The longest text on which backtracking is provably cheap, to within a factor of two; -1 when there is none. */
export function quickLength(tree: RegexNode): number {
  let proven = -1;
  for (let length = 8; (length + 1) * costOf(tree, length).steps <= STEP_BUDGET; length *= 2) proven = length;
  return proven;
}
