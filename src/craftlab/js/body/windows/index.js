// Crafting, chests and furnaces. Each operation opens a window, works in it and closes it.
const { visit } = require("./containers");
const { craft } = require("./crafting");

module.exports = { operations: { craft, visit } };
