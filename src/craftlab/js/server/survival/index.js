// Eating, hazards and mobs.

/** @type {import("../types").Plugin[]} */
module.exports = [];
