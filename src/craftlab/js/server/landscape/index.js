// The shape of the world.

/** @type {import("../types").Plugin[]} */
module.exports = [require("./surface")];
