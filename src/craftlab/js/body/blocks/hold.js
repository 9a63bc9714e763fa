// Taking an item into the main hand.
const { roundTrip } = require("../sync");

const [MAIN, HOTBAR, HOTBAR_SIZE] = [9, 36, 9];
const SWAP = 2;

/**
 * Mineflayer's `unequip` throws the held stack away when the inventory is full; this fails instead.
 * @param {import("../crew").Member} member
 * @param {{item: string | null}} request Null empties the hand.
 * @returns {Promise<boolean>} Whether it is in the hand now.
 */
async function hold(member, { item }) {
  const { bot } = member;
  const fits = (/** @type {number} */ slot) => (bot.inventory.slots[slot]?.name ?? null) === item;
  if (fits(HOTBAR + bot.quickBarSlot)) return true;
  const slots = Array.from({ length: HOTBAR + HOTBAR_SIZE - MAIN }, (_, i) => MAIN + i);
  const slot = slots.findLast(fits);
  if (slot === undefined) return false;
  if (slot >= HOTBAR) bot.setQuickBarSlot(slot - HOTBAR);
  else {
    if (bot.currentWindow) await bot.closeWindow(bot.currentWindow);
    await bot.clickWindow(slot, bot.quickBarSlot, SWAP);
  }
  await roundTrip(member);
  return fits(HOTBAR + bot.quickBarSlot);
}

module.exports = { hold, operations: { hold } };
