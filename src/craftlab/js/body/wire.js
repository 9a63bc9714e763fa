// What goes back to Python.

/** A failure of the system or the connection. The game saying no is an ordinary result. */
class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {object} message */
function send(message) {
  // Half of a character, which another player can send, is not valid in the JSON that Python reads.
  const whole = (/** @type {string} */ _key, /** @type {unknown} */ v) =>
    typeof v === "string" ? v.toWellFormed() : v;
  process.stdout.write(`${JSON.stringify(message, whole)}\n`);
}

module.exports = { Failure, send };
