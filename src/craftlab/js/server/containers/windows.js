// Which window a player has open. Only that one is kept up to date, and only its clicks count.
const { SLOT } = require("../../game");
const { distanceToBlock } = require("../survival/space");
const { translated } = require("../text");
const { Window } = require("./window");

/** @typedef {import("./stacks").Stack} Stack */
/** @typedef {import("./window").Layout} Layout */

const MOST_ID = 100;
/** From the eyes to the block's box: the reach of 4.5 blocks, and 4 of grace. */
const MOST_DISTANCE = 8.5;

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.on("tickEnd", () => {
      for (const player of serv.players) {
        if (player.health <= 0 || player.window.layout.isValid?.() === false) player.closeWindow();
        player.window.correct();
      }
    });
  },

  player(player, serv) {
    const { windows } = /** @type {any} */ (require("prismarine-windows"))(serv.registry);
    const client = player._client;
    /** @type {import("./stacks").Slot[]} */
    const slots = player.slots;
    const [result, ...grid] = serv.craftingGrid(player, slots.slice(SLOT.grid, SLOT.armour));
    const own = new Window(player, 0, {
      slots: [result, ...grid, ...slots.slice(SLOT.armour)],
      grid,
      shiftTargets(index, stack) {
        if (index < SLOT.main) return index === 0 ? [...player.storage].reverse() : player.storage;
        const places = stack.name === "shield" ? [slots[SLOT.offHand]] : slots.slice(SLOT.armour, SLOT.main);
        const worn = places.filter((slot) => !slot.get() && slot.holds(stack));
        return worn.length ? worn : index === SLOT.offHand ? player.storage : player.otherRows(index - SLOT.main);
      },
    });
    player.window = own;
    let lastId = 0;

    /** @param {any} block */
    function isAtHand({ position, type }) {
      return serv.overworld.sync.getBlockType(position) === type && distanceToBlock(player, position) < MOST_DISTANCE;
    }

    function release() {
      const closing = player.window;
      player.window = own;
      // A client keeps what it saw of its inventory in the window that closes.
      if (closing !== own) {
        const seen = closing.believed.slots.slice(-player.storage.length);
        own.believed.slots.splice(SLOT.main, seen.length, ...seen);
      }
      closing.release();
    }

    player.closeWindow = () => {
      if (player.window !== own) client.write("close_window", { windowId: player.window.id });
      release();
    };

    /** @type {(kind: string, title: string, block: any, layout: Layout) => void} */
    player.openWindow = (kind, title, block, layout) => {
      player.closeWindow();
      lastId = (lastId % MOST_ID) + 1;
      const isValid = () => isAtHand(block) && layout.isValid?.() !== false;
      player.window = new Window(player, lastId, { ...layout, isValid });
      const inventoryType = windows[`minecraft:${kind}`].type;
      client.write("open_window", { windowId: lastId, inventoryType, windowTitle: translated(title) });
      player.window.sendAll();
    };

    player.sendInventory = () => {
      player.closeWindow();
      own.sendAll();
    };

    client.on("window_click", (click) => click.windowId === player.window.id && player.window.onClick(click));
    client.on("close_window", release);
    client.prependListener("end", release);
  },
};
