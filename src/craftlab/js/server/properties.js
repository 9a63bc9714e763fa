const fs = require("node:fs");

/**
 * @param {string} path A file of `key=value` lines, as craftlab writes it.
 * @returns {Record<string, string>}
 */
function readProperties(path) {
  const entries = fs.readFileSync(path, "utf8").matchAll(/^([\w.-]+)=(.*)$/gm);
  return Object.fromEntries([...entries].map(([, key, value]) => [key, value.replaceAll("\\:", ":")]));
}

module.exports = { readProperties };
