/** Seeded choices, so that every run measures the same input. */
export function chooser(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(state / 2 ** 32 * bound);
  };
  const pick = (list) => list[below(list.length)];
  const some = (least, most, make) =>
    Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index));
  return { below, pick, some };
}
