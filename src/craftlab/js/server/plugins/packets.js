// Sending. minecraft-protocol serialises in a stream that one error silently stops for good; here the error is thrown
// where it is made, and ends the server. A packet for many players is serialised once.

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    /** @type {(name: string, params: object, players: import("../types").Player[]) => void} */
    serv._writeArray = (name, params, players) => {
      if (players.length === 0) return;
      const packet = serv._server.serializer.createPacketBuffer({ name, params });
      for (const player of players) player._client.writeRaw(packet);
    };
    /** @type {(name: string, params: object) => void} */
    serv._writeAll = (name, params) => serv._writeArray(name, params, serv.players);

    // What a client sends wrongly costs only that client its connection.
    serv.on("clientError", (client, error) => {
      console.log(`Dropping ${client.username ?? "a client"}: ${error.message}`);
      client.socket.destroy();
    });
    serv._server.on("connection", (/** @type {any} */ client) => {
      const emit = client.emit.bind(client);
      client.emit = (/** @type {string} */ name, /** @type {any[]} */ ...args) => {
        try {
          return emit(name, ...args);
        } catch (error) {
          return serv.emit("clientError", client, error);
        }
      };
    });
  },

  player(player, serv) {
    /** @type {(name: string, params: object) => void} */
    player._client.write = (name, params) => serv._writeArray(name, params, [player]);
  },
};
