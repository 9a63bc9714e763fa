// Finding, digging, placing and using blocks.

/** @type {(member: import("../crew").Member) => void} */
const attach = () => {};
/** @type {(member: import("../crew").Member) => object[]} */
const landmarks = () => [];

module.exports = { attach, landmarks, operations: {} };
