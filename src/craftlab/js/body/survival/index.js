// Eating, equipment, mobs and dangers.

/** @type {(member: import("../crew").Member) => void} */
const attach = () => {};
/** @type {(member: import("../crew").Member) => object} */
const condition = () => ({});

module.exports = { attach, condition, operations: {} };
