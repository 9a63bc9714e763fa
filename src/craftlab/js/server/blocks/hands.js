// What digging and placing have in common: reach, who may build, and the answers that end a client's prediction.

/** @typedef {import("../types").Player} Player */
/** @typedef {import("vec3").Vec3} Vec3 */

/** The client reaches 4.5 blocks, and the server allows one more. */
const REACH = 5.5;
const SURVIVAL = 0;

/** @param {Player} player */
const eyesOf = (player) => player.position.offset(0, player.sneaking ? 1.27 : 1.62, 0);

/** @type {(player: Player, at: Vec3) => boolean} */
function reaches(player, at) {
  const eyes = eyesOf(player);
  return player.health > 0 && eyes.distanceTo(eyes.max(at).min(at.offset(1, 1, 1))) < REACH;
}

/** @param {Player} player */
const mayBuild = (player) => player.gameMode === SURVIVAL;

/** @type {(serv: import("../types").Server, player: Player, at: Vec3) => void} */
function resend(serv, player, at) {
  if (!serv.blockAt(at)) return;
  player._client.write("block_change", { location: at, type: serv.overworld.sync.getBlockStateId(at) });
}

/** @type {(player: Player, sequence: number) => void} */
const acknowledge = (player, sequence) => player._client.write("acknowledge_player_digging", { sequenceId: sequence });

module.exports = { acknowledge, eyesOf, mayBuild, reaches, resend };
