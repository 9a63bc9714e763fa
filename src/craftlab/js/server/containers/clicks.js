// What each kind of click does in a window.
const { add, alike, remove, resized, roomIn, spread } = require("./stacks");

/** @typedef {import("./stacks").Stack} Stack */
/** @typedef {import("./stacks").Slot} Slot */
/** @typedef {InstanceType<typeof import("./window").Window>} Window */
/** @typedef {(window: Window, index: number, button: number) => void} Click */

const OUTSIDE = -999;
const [LEFT, RIGHT] = [0, 1];
const [HOTBAR, OFF_HAND, OFF_HAND_KEY] = [36, 45, 40];
const [DRAG_START, DRAG_ADD] = [0, 1];
const DRAG = 5;

/** @type {Click} */
function pickUp(window, index, button) {
  const { cursor } = window;
  const slot = window.slots[index];
  if (button !== LEFT && button !== RIGHT) return;
  if (index === OUTSIDE && cursor) {
    const count = button === LEFT ? cursor.count : 1;
    window.cursor = resized(cursor, cursor.count - count);
    window.drop(resized(cursor, count));
  }
  if (!slot) return;
  const there = slot.get();
  if (!cursor) {
    if (there) window.cursor = remove(slot, button === LEFT ? there.count : Math.ceil(there.count / 2));
  } else if (!slot.holds(cursor)) {
    const room = cursor.stackSize - cursor.count;
    if (!there || !alike(there, cursor) || there.count > room) return;
    window.cursor = resized(cursor, cursor.count + (remove(slot, room)?.count ?? 0));
  } else if (!there || alike(there, cursor)) {
    window.cursor = resized(cursor, cursor.count - add(slot, cursor, button === LEFT ? cursor.count : 1));
  } else if (cursor.count <= slot.holds(cursor)) {
    slot.set(cursor);
    window.cursor = there;
  }
}

/** @type {Click} On a crafting result it repeats, and what fits only in part of the last one is thrown. */
function shift(window, index) {
  const slot = window.slots[index];
  const first = slot?.get() ?? null;
  for (let stack = first; stack && alike(stack, first); stack = slot.get()) {
    const moved = spread(window.shiftTargets(index, stack), stack);
    if (moved === 0) return;
    remove(slot, moved);
    if (slot.taken) window.drop(resized(stack, stack.count - moved));
  }
}

/** @type {Click} A number key, or the key for the off hand. */
function swap(window, index, button) {
  if (button !== OFF_HAND_KEY && (button < 0 || button > 8)) return;
  const [slot, other] = [
    window.slots[index],
    window.player.slots[button === OFF_HAND_KEY ? OFF_HAND : HOTBAR + button],
  ];
  const held = other.get();
  if (!slot || slot === other || (held && !slot.holds(held))) return;
  const there = remove(slot, Number.POSITIVE_INFINITY);
  const left = held && resized(held, held.count - add(slot, held, held.count));
  other.set(left ?? there);
  if (left) window.player.giveBack(there);
}

/** @type {Click} */
function throwOut(window, index, button) {
  const slot = window.slots[index];
  if (slot && !window.cursor) window.drop(remove(slot, button === LEFT ? 1 : Number.POSITIVE_INFINITY));
}

/** @type {Click} The button's low two bits are the stage, and the next says one each instead of even shares. */
function drag(window, index, button) {
  const { cursor, dragged } = window;
  const [stage, slot] = [button & 3, window.slots[index]];
  if (cursor && dragged && stage === DRAG_ADD) {
    if (slot && roomIn(slot, cursor) && dragged.size < cursor.count) dragged.add(slot);
    return;
  }
  window.dragged = cursor && stage === DRAG_START && button >> 2 <= RIGHT ? new Set() : null;
  if (!cursor || !dragged || stage === DRAG_START) return;
  const share = button >> 2 === LEFT ? Math.floor(cursor.count / dragged.size) : 1;
  let left = cursor.count;
  for (const each of dragged) left -= add(each, cursor, share);
  window.cursor = resized(cursor, left);
}

/** @type {Click} A double click fills the cursor, from started stacks first. */
function gather(window, index) {
  const { cursor } = window;
  if (!cursor || !window.slots[index] || window.slots[index].get()) return;
  const sources = window.slots.filter((slot) => !slot.taken && alike(slot.get(), cursor));
  const isFull = (/** @type {Slot} */ slot) => Number(slot.get()?.count === cursor.stackSize);
  let count = cursor.count;
  for (const slot of sources.sort((a, b) => isFull(a) - isFull(b))) {
    count += remove(slot, cursor.stackSize - count)?.count ?? 0;
  }
  window.cursor = resized(cursor, count);
}

/** By the packet's mode. The middle click is for creative players only. */
const MODES = [pickUp, shift, swap, () => {}, throwOut, drag, gather];

/** @type {(window: Window, click: {mode: number, slot: number, mouseButton: number}) => void} */
function click(window, { mode, slot, mouseButton }) {
  if (mode !== DRAG && window.dragged) window.dragged = null;
  else MODES[mode](window, slot, mouseButton);
}

module.exports = { click };
