// Digging, placing and using blocks.

/** @type {import("../types").Plugin[]} */
module.exports = [];
