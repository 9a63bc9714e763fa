// Crafting, chests and furnaces. Each operation opens a window, works in it and closes it.
const { visit } = require("./containers");
const { craft } = require("./crafting");

/** @type {(member: import("../crew").Member) => void} */
const attach = () => {};

module.exports = { attach, operations: { craft, visit } };
