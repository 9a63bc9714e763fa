// Single chests. All who look into one share its stacks, and each click is dealt with whole.
const { slotIn } = require("./stacks");

/** @typedef {import("../types").Player} Player */

const VIEWERS_ACTION = 1;

/** @param {any} block Glass, leaves, slabs and the like leave room for the lid. */
const keepsShut = (block) => block && !block.transparent && `${block.shapes}` === "0,0,0,1,1,1";

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    /** @type {(chest: import("./storage").Container, change: number) => void} The count moves the lid. */
    function countViewers(chest, change) {
      chest.viewers = (chest.viewers ?? 0) + change;
      const action = { location: chest.at, byte1: VIEWERS_ACTION, byte2: chest.viewers, blockId: chest.type };
      const near = serv.players.filter((player) => player.position.distanceTo(chest.at) < 64);
      if (!chest.gone) serv._writeArray("block_action", action, near);
    }

    serv.uses.set("chest", (/** @type {Player} */ player, /** @type {any} */ block) => {
      if (keepsShut(serv.overworld.sync.getBlock(block.position.offset(0, 1, 0)))) return;
      /** @type {import("./storage").Container} */
      const chest = serv.containerAt(block.position);
      const own = chest.stacks.map((_, index) => slotIn(chest.stacks, index));
      player.openWindow("generic_9x3", "container.chest", block, {
        slots: [...own, ...player.storage],
        shiftTargets: (/** @type {number} */ index) => (index < own.length ? [...player.storage].reverse() : own),
        isValid: () => !chest.gone,
        closed: () => countViewers(chest, -1),
      });
      countViewers(chest, 1);
    });
  },
};
