// Making sure that the server has dealt with everything sent so far. A bot's own physics runs on without one.
const { until } = require("./crew");
const { Failure } = require("./wire");

const REQUEST_STATISTICS = 1;
const SECONDS = 8;

/**
 * The server answers a request for statistics in order, so any correction of a move arrives before the answer.
 * @param {import("./crew").Member} member
 */
async function roundTrip({ bot }) {
  let answered = false;
  const onAnswer = () => {
    answered = true;
  };
  bot._client.once("statistics", onAnswer);
  bot._client.write("client_command", { actionId: REQUEST_STATISTICS, payload: REQUEST_STATISTICS });
  if (await until(() => answered, SECONDS)) return;
  bot._client.off("statistics", onAnswer);
  throw new Failure("not_confirmed", `The server has not answered for ${SECONDS} s.`);
}

module.exports = { roundTrip, operations: { sync: roundTrip } };
