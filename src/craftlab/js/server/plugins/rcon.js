// RCON, with vanilla's limits: each read must be exactly one request of at most 1,460 bytes, or the connection is
// closed; replies are split every 4,096 characters.
const crypto = require("node:crypto");
const net = require("node:net");

const MAX_REQUEST_BYTES = 1460;
const MAX_REPLY = 4096;
const HEADER_BYTES = 12;
const [RESPONSE, COMMAND, AUTH_RESPONSE, LOGIN] = [0, 2, 2, 3];

/** @type {(id: number, type: number, text: string) => Buffer} */
function packet(id, type, text) {
  const data = Buffer.concat([Buffer.alloc(HEADER_BYTES), Buffer.from(`${text}\0\0`)]);
  data.writeInt32LE(data.length - 4, 0);
  data.writeInt32LE(id, 4);
  data.writeInt32LE(type, 8);
  return data;
}

/** @param {string} text */
const digest = (text) => crypto.createHash("sha256").update(text).digest();

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv, { properties, host }) {
    const password = properties["rcon.password"];
    if (properties["enable-rcon"] !== "true" || !password) return;

    const listener = net.createServer((socket) => {
      let signedIn = false;
      socket.on("error", () => socket.destroy());
      socket.on("data", (/** @type {Buffer} */ data) => {
        const fits = data.length >= HEADER_BYTES + 2 && data.length <= MAX_REQUEST_BYTES;
        if (!fits || data.readInt32LE(0) !== data.length - 4) return void socket.destroy();
        const [id, type] = [data.readInt32LE(4), data.readInt32LE(8)];
        const text = data.toString("utf8", HEADER_BYTES, data.length - 2);
        if (type === LOGIN) signedIn = crypto.timingSafeEqual(digest(text), digest(password));
        if (type === LOGIN || !signedIn) return void socket.write(packet(signedIn ? id : -1, AUTH_RESPONSE, ""));
        const reply = type === COMMAND ? serv.runCommand(text) : `Unknown request ${type.toString(16)}`;
        for (let at = 0; at === 0 || at < reply.length; at += MAX_REPLY) {
          socket.write(packet(id, RESPONSE, reply.slice(at, at + MAX_REPLY)));
        }
      });
    });
    listener.on("error", (error) => serv.emit("error", error));
    serv.once("ready", () => listener.listen(Number(properties["rcon.port"]), host));
  },
};
