// mineflayer-pvp with its defaults, as the arena's challenger. Usage: rival.js PORT NAME OPPONENT
// It attacks from "Fight!" until the next title. It stops when its standard input closes.
const mineflayer = require("mineflayer");
const { pathfinder } = require("mineflayer-pathfinder");
const { plugin: pvp } = require("mineflayer-pvp");

const [port, username, opponent] = process.argv.slice(2);
const bot = mineflayer.createBot({ host: "127.0.0.1", port: Number(port), username, version: "1.21.4" });
bot.loadPlugins([pathfinder, pvp]);
bot._client.on("set_title_text", ({ text }) => {
  if (JSON.stringify(text).includes("Fight!")) bot.pvp.attack(bot.players[opponent].entity);
  else bot.pvp.forceStop();
});
bot.on("end", () => process.exit(0));
process.stdin.on("end", () => process.exit(0)).resume();
