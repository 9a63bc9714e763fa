// Eating, hazards and mobs.

/** @type {import("../types").Plugin[]} */
module.exports = [require("./eating"), require("./hazards"), require("./mobs")];
