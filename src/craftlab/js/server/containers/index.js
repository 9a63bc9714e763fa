// Windows: crafting, chests and furnaces.

/** @type {import("../types").Plugin[]} */
module.exports = ["storage", "crafting", "windows", "chests", "furnaces"].map((name) => require(`./${name}`));
