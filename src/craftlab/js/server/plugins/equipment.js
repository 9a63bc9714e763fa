// What a player holds and wears: the command that sets it, and what others are shown.
const { SLOT } = require("../../game");
const { stackOf, toWire } = require("../containers/stacks");
const { Refusal, itemNamed } = require("./commands");

/** @typedef {import("../types").Player} Player */

/** In the order of the packet's numbers. The main hand's slot is the first of the hotbar's. */
const SLOTS = new Map([
  ["weapon.mainhand", SLOT.hotbar],
  ["weapon.offhand", SLOT.offHand],
  ["armor.feet", 8],
  ["armor.legs", 7],
  ["armor.chest", 6],
  ["armor.head", 5],
]);
const NAMES = [...SLOTS.keys()];
const MORE_FOLLOW = -128;

/** @type {(player: Player, name: string) => number} */
const slotOf = (player, name) => Number(SLOTS.get(name)) + (name === "weapon.mainhand" ? player.heldItemSlot : 0);

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    /** @type {(player: Player, slot: string, name: string, enchantments?: string) => string} */
    function replace(player, slot, name, enchantments = "") {
      if (!SLOTS.has(slot)) throw new Refusal(`Unknown slot '${slot}'`);
      const item = stackOf(serv.registry, itemNamed(serv.registry, name).id, 1);
      const levels = [...enchantments.matchAll(/(\w+):(\d+)/g)].map(([, kind, level]) => [kind, Number(level)]);
      item.levels = Object.fromEntries(levels);
      player.inventory.updateSlot(slotOf(player, slot), item);
      return `Replaced a slot on ${player.username} with [${item.displayName}]`;
    }
    serv.addCommand("item replace entity <player> <slot> with <id>", replace);
    serv.addCommand("item replace entity <player> <slot> with <id>[enchantments=<compound>]", replace);

    /** @param {Player} player */
    function packet(player) {
      const equipments = NAMES.map((name, slot) => ({ slot, item: toWire(player.equipped(name)) }));
      for (const entry of equipments.slice(0, -1)) entry.slot |= MORE_FOLLOW;
      return { entityId: player.id, equipments };
    }
    serv.on("comeIntoView", (entity, viewers) => {
      if (entity.type === "player") serv._writeArray("entity_equipment", packet(entity), viewers);
    });
    serv.on("tickEnd", () => {
      for (const player of serv.players) {
        if (NAMES.every((name, i) => player.equipped(name)?.type === player.shownEquipment?.[i])) continue;
        player.shownEquipment = NAMES.map((name) => player.equipped(name)?.type);
        serv.tellViewers(player, "entity_equipment", packet(player));
      }
    });
  },

  player(player) {
    /** @param {string} name As in the command, such as `armor.head`. */
    player.equipped = (name) => player.inventory.slots[slotOf(player, name)];
  },
};
