// What digging and placing have in common: reach, who may build, and the answers that end a client's prediction.
const { distanceToBlock } = require("../survival/space");

/** @typedef {import("../types").Player} Player */
/** @typedef {import("vec3").Vec3} Vec3 */

/** The client reaches 4.5 blocks, and the server allows one more. */
const REACH = 5.5;
const SURVIVAL = 0;

/** @type {(player: Player, at: Vec3) => boolean} */
const reaches = (player, at) => player.health > 0 && distanceToBlock(player, at) < REACH;

/** @param {Player} player */
const mayBuild = (player) => player.gameMode === SURVIVAL;

/** @type {(serv: import("../types").Server, player: Player, at: Vec3) => void} */
function resend(serv, player, at) {
  if (!serv.blockAt(at)) return;
  player._client.write("block_change", { location: at, type: serv.overworld.sync.getBlockStateId(at) });
}

/** @type {(player: Player, sequence: number) => void} */
const acknowledge = (player, sequence) => player._client.write("acknowledge_player_digging", { sequenceId: sequence });

module.exports = { acknowledge, mayBuild, reaches, resend };
