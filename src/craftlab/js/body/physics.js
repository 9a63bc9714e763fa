// A bot's physics: how many ticks it has really run.

/** @typedef {import("./crew").Member} Member */

/** @type {WeakMap<Member, {ticks: number, moving: number}>} */
const counts = new WeakMap();

/** @param {Member} member */
function attach(member) {
  const { bot } = member;
  const count = { ticks: 0, moving: 0 };
  counts.set(member, count);
  const before = bot.entity.position.clone();
  bot.on("physicsTick", () => {
    count.ticks++;
    if (before.xzDistanceTo(bot.entity.position) > 0.01) count.moving++;
    before.update(bot.entity.position);
  });
}

/** @param {Member} member The ticks since it joined, those of them in which it moved, and a clock to hold them to. */
const pace = (member) => ({ ...counts.get(member), seconds: performance.now() / 1000 });

module.exports = { attach, operations: { pace } };
