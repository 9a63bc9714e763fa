// Which chunks each player is sent.

/** @param {{x: number, z: number}} at */
const chunkOf = (at) => `${Math.floor(at.x / 16)},${Math.floor(at.z / 16)}`;

/** @type {import("../types").Plugin & {chunkOf: typeof chunkOf}} */
module.exports = {
  chunkOf,

  player(player, serv, settings) {
    const radius = settings["view-distance"];
    /** @type {string | undefined} */
    let centre;
    player.loadedChunks = {};

    /** Send the chunks that have come into view, nearest first, and drop those that have left it. */
    player.updateView = async () => {
      if (centre === chunkOf(player.position)) return;
      const mine = chunkOf(player.position);
      centre = mine;
      const [cx, cz] = mine.split(",").map(Number);
      player._client.write("update_view_position", { chunkX: cx, chunkZ: cz });
      for (const [x, z] of Object.keys(player.loadedChunks).map((key) => key.split(",").map(Number))) {
        if (Math.hypot(x - cx, z - cz) > radius + 1) player._unloadChunk(x, z);
      }
      const steps = Array.from({ length: 2 * radius + 1 }, (_, i) => i - radius);
      const offsets = steps.flatMap((dx) => steps.map((dz) => ({ dx, dz, far: Math.hypot(dx, dz) })));
      for (const { dx, dz, far } of offsets.filter((o) => o.far <= radius).sort((a, b) => a.far - b.far)) {
        // Beyond the nearest ring, let ticks and other players' packets in between.
        if (far >= 2) await new Promise(setImmediate);
        const [x, z] = [cx + dx, cz + dz];
        const column = await serv.overworld.getColumn(x, z);
        if (centre !== mine || player.gone) return;
        if (player.loadedChunks[`${x},${z}`]) continue;
        serv._worldLoadPlayerChunk(x, z, player);
        await player.sendChunk(x, z, column);
      }
    };

    player.resendView = () => {
      player._unloadAllChunks(true);
      centre = undefined;
      return player.updateView();
    };
  },
};
