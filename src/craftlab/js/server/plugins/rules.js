// Game rules and the time of day. The names are those of 1.21.4, so the later ones are refused as they would be there.

const TIMES = { day: 1000, noon: 6000, night: 13000, midnight: 18000 };

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    serv.rules = { doDaylightCycle: true, doWeatherCycle: true, doMobSpawning: true, keepInventory: false };
    Object.assign(serv.rules, { naturalRegeneration: true, doImmediateRespawn: false });
    serv.time = 0;

    serv.sendTime = (players = serv.players) => {
      const time = { age: BigInt(serv.tickCount), time: BigInt(serv.time), tickDayTime: serv.rules.doDaylightCycle };
      serv._writeArray("update_time", time, players);
    };
    serv.on("tick", (_seconds, count) => {
      if (serv.rules.doDaylightCycle) serv.time++;
      if (count % 20 === 0) serv.sendTime();
    });

    serv.addCommand("gamerule <word> <word>", (/** @type {string} */ rule, /** @type {string} */ value) => {
      if (!Object.hasOwn(serv.rules, rule) || !["true", "false"].includes(value)) {
        return `Incorrect argument for commandgamerule ${rule} ${value}<--[HERE]`;
      }
      serv.rules[rule] = value === "true";
      // The server respawns no one: it tells the clients to ask at once, without a death screen.
      if (rule === "doImmediateRespawn") {
        serv._writeAll("game_state_change", { reason: "immediate_respawn", gameMode: Number(serv.rules[rule]) });
      }
      return `Gamerule ${rule} is now set to: ${value}`;
    });
    serv.addCommand("gamerule <word>", (/** @type {string} */ rule) => {
      if (!Object.hasOwn(serv.rules, rule)) return `Incorrect argument for commandgamerule ${rule}<--[HERE]`;
      return `Gamerule ${rule} is currently set to: ${serv.rules[rule]}`;
    });
    for (const [name, time] of Object.entries(TIMES)) {
      serv.addCommand(`time set ${name}`, () => {
        serv.time = time;
        serv.sendTime();
        return `Set the time to ${time}`;
      });
    }
  },
};
