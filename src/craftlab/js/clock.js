// The game's tick. A timer that is merely repeated runs a little slow, which would cost a fighter's swings their charge.
const { setTimeout: sleep } = require("node:timers/promises");

const TICK_MS = 50;
const MOST_BEHIND_MS = 2000;

/** @param {number} time On the clock of `performance.now`. */
const sleepUntil = (time) => sleep(Math.max(time - performance.now(), 0));

/**
 * Call `tick` 20 times a second, for ever. Like the official server, it catches up on 2 s at most.
 * @param {() => void} tick
 */
async function everyTick(tick) {
  for (let due = performance.now(); ; due += TICK_MS) {
    await sleepUntil(due);
    if (performance.now() - due > MOST_BEHIND_MS) due = performance.now();
    tick();
  }
}

module.exports = { TICK_MS, everyTick, sleepUntil };
