// What a seed decides above ground: the height, the soil, the trees and the spawn point.
const { diceAt, ease, seedFor, swells } = require("./noise");

/** @typedef {{x: number, y: number, z: number, wood: "oak" | "birch", height: number}} Tree y is its lowest log. */

const WATER_LEVEL = 62;
const CLIFF_HEIGHT = 7;
/** Each square of this side holds at most one tree, set so that trunks are never side by side. */
const PLOT = 6;
const CLEARING = 6;
const SPAWN = { dryWithin: 12, unevenness: 3, trees: 6, treesWithin: 16 };

class Land {
  /** @param {string} levelSeed */
  constructor(levelSeed) {
    const field = (/** @type {string} */ purpose, /** @type {number} */ blocks) =>
      swells(seedFor(levelSeed, purpose), blocks);
    this.basins = field("basins", 90);
    this.hills = field("hills", 34);
    this.bumps = field("bumps", 11);
    this.uplands = field("uplands", 60);
    this.steepness = field("steepness", 28);
    this.rock = field("rock", 22);
    this.woods = field("woods", 50);
    this.treeSeed = seedFor(levelSeed, "trees");
    this.spawn = this.findSpawn();
  }

  /** @type {(x: number, z: number) => number} The y of the highest block of the ground, also under water. */
  height(x, z) {
    // An upland's rim is a cliff in some places and a ramp in others.
    const rim = 0.02 + 0.6 * ease(this.steepness(x, z) + 0.5);
    const upland = CLIFF_HEIGHT * ease((this.uplands(x, z) - 0.3) / rim + 0.5);
    return Math.round(66 + 9 * this.basins(x, z) + 7 * this.hills(x, z) + 1.5 * this.bumps(x, z) + upland);
  }

  /** @type {(x: number, z: number, height: number) => "sand" | "stone" | "grass_block"} */
  cover(x, z, height) {
    if (height <= WATER_LEVEL + (this.bumps(x, z) > 0 ? 1 : 0)) return "sand";
    const slope = Math.max(
      Math.abs(this.height(x + 1, z) - this.height(x - 1, z)),
      Math.abs(this.height(x, z + 1) - this.height(x, z - 1)),
    );
    return slope >= 4 || this.rock(x, z) > 0.68 ? "stone" : "grass_block";
  }

  /** @type {(x: number, z: number, radius: number) => Tree[]} Those in a square, before the spawn point is cleared. */
  wildTrees(x, z, radius) {
    /** @type {Tree[]} */
    const trees = [];
    for (let i = Math.floor((x - radius) / PLOT); i * PLOT <= x + radius; i++) {
      for (let j = Math.floor((z - radius) / PLOT); j * PLOT <= z + radius; j++) {
        const dice = diceAt(this.treeSeed, i, j);
        const [tx, tz] = [i, j].map((plot) => plot * PLOT + Math.floor(dice() * (PLOT - 2)));
        if (Math.max(Math.abs(tx - x), Math.abs(tz - z)) > radius) continue;
        if (dice() > 0.08 + 0.6 * ease(this.woods(tx, tz) + 0.3)) continue;
        const ground = this.height(tx, tz);
        if (this.cover(tx, tz, ground) !== "grass_block") continue;
        const wood = dice() < 0.7 ? "oak" : "birch";
        trees.push({ x: tx, y: ground + 1, z: tz, wood, height: (wood === "oak" ? 4 : 5) + Math.floor(dice() * 3) });
      }
    }
    return trees;
  }

  /** @type {(x: number, z: number, radius: number, spawn?: {x: number, z: number}) => Tree[]} */
  trees(x, z, radius, spawn = this.spawn) {
    return this.wildTrees(x, z, radius).filter((tree) => Math.hypot(tree.x - spawn.x, tree.z - spawn.z) > CLEARING);
  }

  /** @type {(x: number, z: number) => boolean} */
  suitsSpawn(x, z) {
    const height = this.height(x, z);
    if (this.cover(x, z, height) !== "grass_block") return false;
    for (let dx = -SPAWN.dryWithin; dx <= SPAWN.dryWithin; dx++) {
      for (let dz = -SPAWN.dryWithin; dz <= SPAWN.dryWithin; dz++) {
        const there = this.height(x + dx, z + dz);
        const allowed = SPAWN.unevenness * Math.max(1, Math.hypot(dx, dz) / CLEARING);
        if (there < WATER_LEVEL || Math.abs(there - height) > allowed) return false;
      }
    }
    const oaks = this.trees(x, z, SPAWN.treesWithin, { x, z }).filter((tree) => tree.wood === "oak");
    return oaks.length >= SPAWN.trees;
  }

  /** @returns {{x: number, y: number, z: number}} The first cell that suits, on a spiral from the world's middle. */
  findSpawn() {
    for (let turn = 0; ; turn++) {
      const [x, z] = [Math.cos, Math.sin].map((wave) => Math.round(4 * Math.sqrt(turn) * wave(2.4 * turn)) + 0);
      if (this.suitsSpawn(x, z)) return { x, y: this.height(x, z) + 1, z };
    }
  }
}

module.exports = { Land, WATER_LEVEL };
