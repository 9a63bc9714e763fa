// Text components, as the play state sends them.
const nbt = require("prismarine-nbt");

/** @param {string} words */
function literal(words) {
  return nbt.comp({ text: nbt.string(words) });
}

/**
 * @param {string} key
 * @param {...string} values
 */
function translated(key, ...values) {
  const parts = { type: "list", value: { type: "string", value: values } };
  return nbt.comp({ translate: nbt.string(key), ...(values.length ? { with: parts } : {}) });
}

module.exports = { literal, translated };
