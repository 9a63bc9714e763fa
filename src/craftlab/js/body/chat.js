// Saying one line, and reporting every line that arrives.
const { nameOf, playerInView } = require("./crew");
const { seenPlayer } = require("./view");
const { Failure, send } = require("./wire");

/** @typedef {import("./crew").Member} Member */

const MAX_LENGTH = 256;
// "<Ada> hello" or "Ada: hello", after at most three short tags such as "[Admin] ".
const AS_SYSTEM_MESSAGE = /^(?:\[[^\]]{0,32}\] ?){0,3}(?:<(\w{1,16})>|(\w{1,16}):) (.*)$/s;

/** @param {Member} member */
function attach({ name, bot }) {
  /** @type {(username: string | undefined, text: string) => void} */
  function report(username, text) {
    if (!username || !Object.hasOwn(bot.players, username)) return;
    const speaker = nameOf(username);
    const entity = playerInView(bot, speaker);
    const here = bot.entity.position;
    const [seen, distance] = entity ? [seenPlayer(entity), entity.position.distanceTo(here)] : [null, null];
    send({ event: "chat", bot: name, speaker, text, seen, distance, position: here.toArray() });
  }

  // Kept only for reporting a player to Mojang, and by each bot: a thousand lines.
  Object.assign(/** @type {any} */ (bot._client)._lastChatHistory ?? {}, { capacity: 0 });
  bot._client.on("playerChat", ({ sender, plainMessage }) => {
    if (typeof plainMessage === "string") report(/** @type {any} */ (bot).uuidToUsername[sender], plainMessage);
  });
  bot.on("messagestr", (text, kind) => {
    const signed = kind === "chat" && bot.supportFeature("signedChat");
    const match = signed || kind === "game_info" ? null : AS_SYSTEM_MESSAGE.exec(text);
    if (match) report(match[1] ?? match[2], match[3]);
  });
}

/** @type {(member: Member, request: {line: string}) => void} */
function chat({ bot }, { line }) {
  // Python has cleaned the line. This is the last place to make sure, since bot.chat checks nothing.
  if (line.length > MAX_LENGTH || /^\s*(\/|$)|[\p{Cc}§]/u.test(line)) {
    throw new Failure("body_error", "that line is not safe to send as chat");
  }
  bot.chat(line);
}

module.exports = { attach, operations: { chat } };
