// Blocks in bulk, and one block in full.
const { setImmediate: yieldTurn } = require("node:timers/promises");
const { Vec3 } = require("vec3");
const { stateAt } = require("./sections");

/** @typedef {import("../crew").Member} Member */
/** @typedef {import("./sections").Cell} Cell */

/**
 * A box as indexes into a list of names, in the order x, z, y. The first name is empty, for what is not loaded.
 * @type {(member: Member, request: {low: Cell, high: Cell}) => Promise<{names: string[], cells: number[]}>}
 */
async function region({ bot }, { low, high }) {
  const indexes = new Map([["", 0]]);
  const cells = [];
  for (let x = low[0]; x <= high[0]; x++) {
    for (let z = low[2]; z <= high[2]; z++) {
      for (let y = low[1]; y <= high[1]; y++) {
        const name = bot.registry.blocksByStateId[stateAt(bot, x, y, z)]?.name ?? "";
        if (!indexes.has(name)) indexes.set(name, indexes.size);
        cells.push(Number(indexes.get(name)));
      }
    }
    if (x % 8 === 0) await yieldTurn();
  }
  return { names: [...indexes.keys()], cells };
}

/** @type {(member: Member, request: {at: Cell}) => {block: string, state: Record<string, string>}} */
function inspect({ bot }, { at }) {
  const block = bot.blockAt(new Vec3(...at));
  const state = Object.entries(block?.getProperties() ?? {}).map(([key, value]) => [key, String(value)]);
  return { block: block?.name ?? "", state: Object.fromEntries(state) };
}

module.exports = { inspect, operations: { region, inspect } };
