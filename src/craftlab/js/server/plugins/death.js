// Dying and respawning. The packet that asks to respawn also asks for statistics, of which there are none.
const { translated } = require("../text");

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.addCommand("kill <player>", (/** @type {import("../types").Player} */ player) => {
      const message = translated("death.attack.genericKill", player.username);
      player._client.write("death_combat_event", { playerId: player.id, message });
      player.updateHealth(0);
      serv.tellAll(message);
      for (const item of serv.rules.keepInventory ? [] : player.empty()) serv.throwItem(player, item.type, item.count);
      return `Killed ${player.username}`;
    });
  },

  player(player, serv) {
    player._client.on("client_command", ({ actionId }) => {
      if (actionId === "request_stats") player._client.write("statistics", { entries: [] });
      if (actionId !== "perform_respawn" || player.health > 0) return;
      player._client.write("respawn", { worldState: serv.registry.loginPacket.worldState, copyMetadata: 0 });
      player.position = serv.spawnPoint.clone();
      serv.retrack(player);
      player.enterWorld();
    });
  },
};
