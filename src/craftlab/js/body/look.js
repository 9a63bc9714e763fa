// Turning the head.
const { ticks } = require("./crew");

/** @type {(member: import("./crew").Member, request: {yaw: number, pitch: number}) => Promise<void>} */
async function look({ bot }, { yaw, pitch }) {
  // The game's degrees (yaw 0 is south, pitch 90 is down) to Mineflayer's radians.
  await bot.look(Math.PI - (yaw * Math.PI) / 180, (-pitch * Math.PI) / 180, true);
  await ticks(2); // the next physics tick sends it
}

module.exports = { operations: { look } };
