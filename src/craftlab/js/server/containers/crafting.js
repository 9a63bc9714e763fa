// Crafting grids: the player's own, and the table's.
const { recipeBook } = require("./recipes");
const { add, remove, slotIn, stackOf } = require("./stacks");

/** @typedef {import("./stacks").Slot} Slot */
/** @typedef {import("../types").Player} Player */

/** @type {Record<string, string>} What an ingredient leaves behind. */
const REMAINDERS = {
  milk_bucket: "bucket",
  water_bucket: "bucket",
  lava_bucket: "bucket",
  honey_bottle: "glass_bottle",
};

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    /** @type {ReturnType<typeof recipeBook> | undefined} */
    let match;

    /** @type {(player: Player, cells: Slot[]) => Slot[]} The result's slot, then the cells. */
    serv.craftingGrid = (player, cells) => {
      const side = Math.sqrt(cells.length);
      /** @type {import("./stacks").Stack | null} */
      let made = null;

      // Vanilla sends the result after every change to the grid, and Mineflayer waits for it.
      function changed() {
        const ids = cells.map((cell) => cell.get()?.type ?? null);
        match ??= recipeBook(serv.registry);
        const found = match(Array.from({ length: side }, (_, y) => ids.slice(y * side, (y + 1) * side)));
        made = found ? stackOf(serv.registry, found.id, found.count) : null;
        if (player.window.slots[0] === result) player.window.sendSlot(0);
      }

      function taken() {
        for (const cell of cells) {
          const name = REMAINDERS[remove(cell, 1)?.name ?? ""];
          const left = name && stackOf(serv.registry, serv.registry.itemsByName[name].id, 1);
          if (left && !add(cell, left, 1)) player.giveBack(left);
        }
        changed();
      }

      /** @type {Slot} */
      const result = { get: () => made, set: () => {}, holds: () => 0, taken };
      /** @type {(cell: Slot) => Slot} */
      const watched = (cell) => ({
        ...cell,
        set(stack) {
          cell.set(stack);
          changed();
        },
      });
      return [result, ...cells.map(watched)];
    };

    serv.uses.set("crafting_table", (/** @type {Player} */ player, /** @type {any} */ block) => {
      const stacks = new Array(9).fill(null);
      const cells = stacks.map((_, index) => slotIn(stacks, index));
      const [result, ...grid] = serv.craftingGrid(player, cells);
      player.openWindow("crafting", "container.crafting", block, {
        slots: [result, ...grid, ...player.storage],
        grid,
        shiftTargets: (/** @type {number} */ index) =>
          index === 0 ? [...player.storage].reverse() : index <= grid.length ? player.storage : grid,
      });
    });
  },
};
