// Windows: crafting, chests and furnaces.

/** @type {import("../types").Plugin[]} */
module.exports = [];
