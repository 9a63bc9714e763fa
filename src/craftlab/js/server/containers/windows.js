// Which window a player has open. Only that one is kept up to date, and only its clicks count.
const { translated } = require("../text");
const { Window } = require("./window");

/** @typedef {import("./stacks").Stack} Stack */
/** @typedef {import("./window").Layout} Layout */

const [GRID, ARMOUR, MAIN, OFF_HAND] = [1, 5, 9, 45];
const MOST_ID = 100;
const EYE_HEIGHT = 1.62;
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
    const [result, ...grid] = serv.craftingGrid(player, slots.slice(GRID, ARMOUR));
    const own = new Window(player, 0, {
      slots: [result, ...grid, ...slots.slice(ARMOUR)],
      grid,
      shiftTargets(index, stack) {
        if (index < MAIN) return index === 0 ? [...player.storage].reverse() : player.storage;
        const places = stack.name === "shield" ? [slots[OFF_HAND]] : slots.slice(ARMOUR, MAIN);
        const worn = places.filter((slot) => !slot.get() && slot.holds(stack));
        return worn.length ? worn : index === OFF_HAND ? player.storage : player.otherRows(index - MAIN);
      },
    });
    player.window = own;
    let lastId = 0;

    /** @param {any} block */
    function isAtHand({ position, type }) {
      const eyes = player.position.offset(0, EYE_HEIGHT, 0);
      const nearest = eyes.max(position).min(position.offset(1, 1, 1));
      return serv.overworld.sync.getBlockType(position) === type && eyes.distanceTo(nearest) < MOST_DISTANCE;
    }

    function release() {
      const closing = player.window;
      player.window = own;
      // A client keeps what it saw of its inventory in the window that closes.
      if (closing !== own) {
        const seen = closing.believed.slots.slice(-player.storage.length);
        own.believed.slots.splice(MAIN, seen.length, ...seen);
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
