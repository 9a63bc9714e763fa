// Where players are. As in vanilla, moves are ignored from a teleport until the client confirms it.
const { Vec3 } = require("vec3");

/** @typedef {import("../types").Player} Player */

/** @param {Vec3} at */
const coordinates = (at) => at.toArray().map((value) => value.toFixed(6));

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    /** @type {(player: Player, to: Vec3, yaw: number, pitch: number) => string} */
    function teleport(player, to, yaw, pitch) {
      Object.assign(player, { yaw, pitch });
      player.teleport(to);
      player.updateView();
      return `Teleported ${player.username} to ${coordinates(to).join(", ")}`;
    }
    serv.teleport = teleport;
    serv.addCommand("tp <player> <point> <number> <number>", teleport);
    serv.addCommand("execute in minecraft:overworld run tp <player> <point> <number> <number>", teleport);
  },

  player(player) {
    let teleportId = 0;
    let confirmed = true;

    /** @param {Vec3} to */
    player.teleport = (to) => {
      player.position = to.clone();
      confirmed = false;
      const { yaw, pitch } = player;
      player._client.write("position", { teleportId: ++teleportId, ...to, dx: 0, dy: 0, dz: 0, yaw, pitch, flags: {} });
    };
    player._client.on("teleport_confirm", (packet) => {
      confirmed ||= packet.teleportId === teleportId;
    });

    for (const name of ["position", "position_look", "look", "flying"]) {
      player._client.on(name, (packet) => {
        if (!confirmed) return;
        const { x, y, z, yaw, pitch } = { ...player.position, yaw: player.yaw, pitch: player.pitch, ...packet };
        if (![x, y, z, yaw, pitch].every(Number.isFinite)) {
          return player.kick("multiplayer.disconnect.invalid_player_movement");
        }
        player.emit("moving", new Vec3(x, y, z).minus(player.position), packet.flags.onGround);
        Object.assign(player, { position: new Vec3(x, y, z), yaw, pitch, onGround: packet.flags.onGround });
        player.updateView();
      });
    }
  },
};
