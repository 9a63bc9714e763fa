// Chance that depends only on the seed and the place, so that chunks come out the same in any order.

/** @type {(seed: number, a: number, b: number) => number} 32 well-mixed bits. */
function hash(seed, a, b) {
  let bits = seed;
  bits = Math.imul(bits ^ a, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15) ^ b, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** @type {(levelSeed: string, purpose: string) => number} Any text is a seed, as in the game. */
const seedFor = (levelSeed, purpose) =>
  [...`${purpose} ${levelSeed}`].reduce((seed, letter) => hash(seed, letter.charCodeAt(0), 0), 1);

/** @type {(seed: number, x: number, z: number) => () => number} Numbers from 0 to below 1, of one place's own. */
function diceAt(seed, x, z) {
  const own = hash(seed, x, z);
  let throws = 0;
  return () => hash(own, throws++, 0) / 2 ** 32;
}

/** @type {(part: number) => number} From 0 to 1, level at both ends and beyond them. */
const ease = (part) => (part <= 0 ? 0 : part >= 1 ? 1 : part * part * (3 - 2 * part));

/** @type {(seed: number, blocks: number) => (x: number, z: number) => number} Smooth, from -1 to 1, in swells so wide. */
function swells(seed, blocks) {
  const corner = (/** @type {number} */ i, /** @type {number} */ j) => hash(seed, i, j) / 2 ** 31 - 1;
  return (x, z) => {
    // Turned, so that the land does not line up with the axes.
    const [u, v] = [(0.8 * x + 0.6 * z) / blocks, (0.8 * z - 0.6 * x) / blocks];
    const [i, j] = [Math.floor(u), Math.floor(v)];
    const [s, t] = [ease(u - i), ease(v - j)];
    const near = corner(i, j) * (1 - s) + corner(i + 1, j) * s;
    const far = corner(i, j + 1) * (1 - s) + corner(i + 1, j + 1) * s;
    return near * (1 - t) + far * t;
  };
}

module.exports = { diceAt, ease, seedFor, swells };
