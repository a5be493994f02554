/** Spares a search the ways from a fork that the next character rules out, which in a list of words is most. */
import * as Op from "./program.ts";

export const [NEXT, OTHER, BOTH] = [1, 2, 3];
/** This work is not counted as steps, so it is kept short. */
const MOST_LOOKED_AT = 48;

function mayTake(steps: readonly Op.Step[], first: number, character: string): boolean {
  const open = [first];
  for (let count = 0; open.length > 0; count++) {
    const { op, next, other, regex, isBackward } = steps[open.pop()!];
    if (count === MOST_LOOKED_AT || isBackward || op === Op.DONE || op === Op.BACKREFERENCE || op === Op.STRINGS) {
      return true;
    }
    // What `$` says depends on the next character alone, as with an atom.
    if (op === Op.ATOM || (op === Op.ANCHOR && regex!.source === "$")) {
      regex!.lastIndex = 0;
      if (regex!.test(character)) return true;
    } else open.push(...op === Op.FORK ? [other, next] : [next]);
  }
  return false;
}

/** @param code Of the next character. Only ASCII is looked into. */
export function waysFrom(steps: readonly Op.Step[], fork: Op.Step, code: number): number {
  if (!(code < 128)) return BOTH;
  const known = fork.known ??= new Uint8Array(128);
  if (known[code]) return known[code];
  const character = String.fromCharCode(code);
  return known[code] = !mayTake(steps, fork.next, character)
    ? OTHER
    : mayTake(steps, fork.other, character)
    ? BOTH
    : NEXT;
}
