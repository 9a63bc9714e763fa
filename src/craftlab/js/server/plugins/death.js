// Being hurt, dying and respawning. As in vanilla, a player hears of its health only at the end of the tick.
// The packet that asks to respawn also asks for statistics, of which there are none.
const { STATUS } = require("../../game");
const { showDamage } = require("../survival/harm");
const { translated } = require("../text");

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.addCommand("kill <player>", (/** @type {import("../types").Player} */ player) => {
      if (player.health > 0) showDamage(serv, player, "generic_kill");
      player.wound(Number.POSITIVE_INFINITY, "death.attack.genericKill");
      return `Killed ${player.username}`;
    });
  },

  player(player, serv) {
    /** @type {(damage: number, obituary: string, ...names: string[]) => void} A translation key, and any killer. */
    player.wound = (damage, obituary, ...names) => {
      if (player.health <= 0) return;
      player.health = Math.max(player.health - damage, 0);
      if (player.health > 0) return;
      serv.count("deathCount", player.username);
      if (obituary === "death.attack.player") serv.count("playerKillCount", names[0]);
      const message = translated(obituary, player.username, ...names);
      player._client.write("death_combat_event", { playerId: player.id, message });
      serv.tellViewers(player, "entity_status", { entityId: player.id, entityStatus: STATUS.death });
      serv.tellAll(message);
      for (const item of serv.rules.keepInventory ? [] : player.empty()) player.throwStack(item);
    };

    player._client.on("client_command", ({ actionId }) => {
      if (actionId === "request_stats") player._client.write("statistics", { entries: [] });
      if (actionId !== "perform_respawn" || player.health > 0) return;
      player._client.write("respawn", { worldState: serv.registry.loginPacket.worldState, copyMetadata: 0 });
      player.position = serv.spawnPoint.clone();
      serv.retrack(player);
      player.emit("respawned");
      player.enterWorld();
    });
  },
};
