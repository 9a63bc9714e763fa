// The clicks that move an exact number of items.

/** @typedef {[slot: number, button: number, mode: number]} Click */

/** @type {(slot: number) => Click} */
const left = (slot) => [slot, 0, 0];
/** @type {(slot: number) => Click} Lifts the larger half, or puts one down. */
const right = (slot) => [slot, 1, 0];
/** @type {(slot: number) => Click} */
const shift = (slot) => [slot, 0, 1];

/** @type {(from: number, held: number, to: number, count: number) => Click[]} The cursor is empty before and after. */
function carry(from, held, to, count) {
  const half = Math.ceil(held / 2);
  if (count === 0) return [];
  if (count === held) return [left(from), left(to)];
  if (count >= half) return [right(from), left(to), ...carry(from, held - half, to, count - half)];
  if (count <= half - count) return [right(from), ...new Array(count).fill(right(to)), left(from)];
  return [right(from), ...new Array(half - count).fill(right(from)), left(to)];
}

module.exports = { carry, shift };
