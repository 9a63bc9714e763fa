// Game modes, other than creative. A spectator is shown to no other player, and can neither hit nor be hit.
const { Refusal } = require("./commands");

/** @typedef {import("../types").Player} Player */

const MODES = ["survival", "creative", "adventure", "spectator"];
const INVULNERABLE_AND_FLYING = 7;

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.addCommand("gamemode <word> <player>", (/** @type {string} */ mode, /** @type {Player} */ player) => {
      if (!MODES.includes(mode) || mode === "creative") throw new Refusal(`Unknown game mode: ${mode}`);
      if (MODES[player.gameMode] === mode) return ""; // as vanilla answers
      player.gameMode = MODES.indexOf(mode);
      player.sendGameMode();
      const data = [{ uuid: player.uuid, gamemode: player.gameMode }];
      serv._writeAll("player_info", { action: { update_game_mode: true }, data });
      return `Set ${player.username}'s game mode to ${mode[0].toUpperCase()}${mode.slice(1)} Mode`;
    });
  },

  player(player) {
    player.isSpectator = () => MODES[player.gameMode] === "spectator";
    player.sendGameMode = () => {
      const flags = player.isSpectator() ? INVULNERABLE_AND_FLYING : 0;
      player._client.write("game_state_change", { reason: "change_game_mode", gameMode: player.gameMode });
      player._client.write("abilities", { flags, flyingSpeed: 0.05, walkingSpeed: 0.1 });
    };
    player.on("respawned", player.sendGameMode);
  },
};
