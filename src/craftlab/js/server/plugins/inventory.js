// A player's own inventory. As in vanilla, the client predicts its clicks and is told only where it is wrong.
const { Refusal } = require("./commands");

/** @typedef {import("../types").Player} Player */
/** @typedef {import("prismarine-item").Item} Item */

const [MAIN, HOTBAR, OFF_HAND] = [9, 36, 45];
const OUTSIDE = -999;
const [PICK_UP, THROW] = [0, 4];
const [DROP_STACK, DROP_ONE] = [3, 4];
/** @type {(from: number, to: number) => number[]} */
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const FILL_ORDER = [...range(HOTBAR, OFF_HAND), ...range(MAIN, HOTBAR)];

/** @param {Item | null | undefined} item */
const summary = (item) => (item ? `${item.type}x${item.count}` : "");

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.addCommand(
      "give <player> <id> <int>",
      (/** @type {Player} */ player, /** @type {string} */ name, /** @type {number} */ count) => {
        if (!Object.hasOwn(serv.registry.itemsByName, name)) throw new Refusal(`Unknown item 'minecraft:${name}'`);
        const { id, stackSize, displayName } = serv.registry.itemsByName[name];
        if (count < 1) throw new Refusal(`Integer must not be less than 1, found ${count}`);
        if (count > stackSize * 100) throw new Refusal(`Can't give more than ${stackSize * 100} of [${displayName}]`);
        for (let left = count - player.take(id, count); left > 0; left -= stackSize) {
          serv.throwItem(player, id, Math.min(left, stackSize));
        }
        return `Gave ${count} [${displayName}] to ${player.username}`;
      },
    );
    serv.addCommand("clear <player>", (/** @type {Player} */ player) => {
      const count = player.empty().reduce((/** @type {number} */ sum, /** @type {Item} */ item) => sum + item.count, 0);
      const name = player.username;
      return count ? `Removed ${count} item(s) from player ${name}` : `No items were found on player ${name}`;
    });
    serv.addCommand("clear <player> * 0", (/** @type {Player} */ { inventory, username }) => {
      const count = inventory.slots.reduce(
        (/** @type {number} */ sum, /** @type {Item} */ it) => sum + (it?.count ?? 0),
        0,
      );
      return count
        ? `Found ${count} matching item(s) on player ${username}`
        : `No items were found on player ${username}`;
    });
    serv.on("tickEnd", () => {
      for (const player of serv.players) player.correctInventory();
    });
  },

  player(player, serv) {
    const Item = /** @type {any} */ (require("prismarine-item"))(serv.registry);
    const windows = /** @type {any} */ (require("prismarine-windows"))(serv.registry);
    const window = windows.createWindow(0, "minecraft:inventory", "Inventory");
    const client = player._client;
    player.inventory = window;
    player.heldItemSlot = 0;
    let stateId = 0;
    /** @type {string[]} What the client believes is in each slot. */
    let believed = [];

    player.sendInventory = () => {
      believed = window.slots.map(summary);
      const items = window.slots.map((/** @type {Item} */ item) => Item.toNotch(item));
      client.write("window_items", {
        windowId: 0,
        stateId: ++stateId,
        items,
        carriedItem: Item.toNotch(window.selectedItem),
      });
    };

    player.correctInventory = () => {
      window.slots.forEach((/** @type {Item} */ item, /** @type {number} */ slot) => {
        if (believed[slot] === summary(item)) return;
        believed[slot] = summary(item);
        client.write("set_slot", { windowId: 0, stateId: ++stateId, slot, item: Item.toNotch(item) });
      });
    };

    /** @type {(type: number, count: number) => number} Put items in, and return how many fitted. */
    player.take = (type, count) => {
      const { stackSize } = serv.registry.items[type];
      const started = FILL_ORDER.filter((slot) => window.slots[slot]?.type === type);
      let left = count;
      for (const slot of [...started, ...FILL_ORDER.filter((slot) => !window.slots[slot])]) {
        const held = window.slots[slot]?.count ?? 0;
        const added = Math.min(left, stackSize - held);
        if (added > 0) window.updateSlot(slot, new Item(type, held + added));
        left -= added;
      }
      return count - left;
    };

    /** @returns {Item[]} What was there. */
    player.empty = () => {
      const items = window.slots.filter(Boolean);
      window.slots.fill(null);
      return items;
    };

    /** @type {(item: Item | null, whole: boolean) => void} */
    function throwFrom(item, whole) {
      if (item) serv.throwItem(player, item.type, whole ? item.count : 1);
    }

    client.on("window_click", (click) => {
      const item = window.slots[click.slot] ?? null;
      if (click.windowId !== 0) return;
      if (click.mode === PICK_UP && click.slot === OUTSIDE) throwFrom(window.selectedItem, click.mouseButton === 0);
      if (click.mode === THROW && !window.selectedItem) throwFrom(item, click.mouseButton === 1);
      // prismarine-windows has no dragging or double click; the client is corrected instead.
      if (click.mode > THROW) return player.sendInventory();
      window.acceptClick({ ...click, item });
      for (const changed of click.changedSlots) believed[changed.location] = summary(Item.fromNotch(changed.item));
      if (click.stateId !== stateId) player.sendInventory();
    });

    client.on("close_window", () => {
      const carried = window.selectedItem;
      window.selectedItem = null;
      const left = carried ? carried.count - player.take(carried.type, carried.count) : 0;
      if (left > 0) serv.throwItem(player, carried.type, left);
    });

    client.on("held_item_slot", ({ slotId }) => {
      if (slotId >= 0 && slotId < OFF_HAND - HOTBAR) player.heldItemSlot = slotId;
    });

    /** Use up one of what is in the main hand. */
    player.spendHeld = () => {
      const item = window.slots[HOTBAR + player.heldItemSlot];
      if (item) window.updateSlot(item.slot, item.count > 1 ? new Item(item.type, item.count - 1) : null);
    };

    /** @param {number} uses Of the tool in the main hand, which breaks at its durability. */
    player.wearHeld = (uses) => {
      const item = window.slots[HOTBAR + player.heldItemSlot];
      const most = item && serv.registry.items[item.type].maxDurability;
      if (!most) return;
      item.wear = (item.wear ?? 0) + uses;
      if (item.wear >= most) window.updateSlot(item.slot, null);
    };

    // The drop key comes in the digging packet.
    client.on("block_dig", (packet) => {
      if (packet.status !== DROP_STACK && packet.status !== DROP_ONE) return;
      const slot = HOTBAR + player.heldItemSlot;
      const item = window.slots[slot] ?? null;
      throwFrom(item, packet.status === DROP_STACK);
      window.acceptClick({ mode: THROW, slot, item, mouseButton: Number(packet.status === DROP_STACK) });
    });
  },
};
