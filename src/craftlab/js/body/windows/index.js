// Crafting, chests and furnaces.

/** @type {(member: import("../crew").Member) => void} */
const attach = () => {};

module.exports = { attach, operations: {} };
