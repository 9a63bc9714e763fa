// Making sure that the server has dealt with everything sent so far. A bot's own physics runs on without one.
const { Failure } = require("./wire");

const REQUEST_STATISTICS = 1;
const SECONDS = 8;

/**
 * The server answers a request for statistics in order, so any correction of a move arrives before the answer.
 * @param {import("./crew").Member} member
 */
function roundTrip({ bot }) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      bot._client.off("statistics", onAnswer);
      reject(new Failure("not_confirmed", `The server has not answered for ${SECONDS} s.`));
    }, SECONDS * 1000);
    const onAnswer = () => resolve(clearTimeout(timer));
    bot._client.once("statistics", onAnswer);
    bot._client.write("client_command", { actionId: REQUEST_STATISTICS, payload: REQUEST_STATISTICS });
  });
}

module.exports = { roundTrip, operations: { sync: roundTrip } };
