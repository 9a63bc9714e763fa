// Walking. The pathfinder's own promise can resolve with no path or never settle, so this loop measures arrival itself.
const { Movements, goals } = require("mineflayer-pathfinder");
const { Vec3 } = require("vec3");
const { playerInView, ticks } = require("./crew");
const { roundTrip } = require("./sync");

/** @typedef {import("./crew").Member} Member */
/**
 * @typedef {object} WalkRequest One of player, entity and position is set.
 * @property {string | null} player
 * @property {number | null} entity
 * @property {[number, number, number][] | null} positions
 * @property {number} within
 * @property {boolean} away Walk until at least `within` away along x or z, instead.
 * @property {number} seconds
 */

const DETOUR_BLOCKS = 48;
const STEER_BLOCKS = 3;
const STUCK_MS = 5000;
const PULLED_BACK = 0.3;
const HALF_WIDTH = 0.3;

/** @type {(a: Vec3, b: Vec3) => number} */
const sideways = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.z - b.z));

/** A cell from which the last step to a point (or away from it) can be steered by hand. */
class Approach extends goals.Goal {
  /**
   * @param {Vec3} point
   * @param {WalkRequest} request
   */
  constructor(point, { within, away }) {
    super();
    this.point = point.clone();
    this.within = within;
    this.away = away;
  }

  /** @param {{x: number, y: number, z: number}} cell */
  heuristic({ x, y, z }) {
    const centre = new Vec3(x + 0.5, y, z + 0.5);
    return this.away ? Math.max(0, this.within - sideways(centre, this.point)) : centre.distanceTo(this.point);
  }

  /** @param {{x: number, y: number, z: number}} cell */
  isEnd({ x, y, z }) {
    const centre = new Vec3(x + 0.5, y, z + 0.5);
    if (this.away) return sideways(centre, this.point) >= this.within + 0.5;
    const near = centre.xzDistanceTo(this.point) < 0.75 && Math.abs(y - this.point.y) < 1;
    return near || centre.distanceTo(this.point) <= this.within - 0.3;
  }
}

/** @param {Member} member */
function attach({ bot }) {
  const movements = new Movements(bot);
  Object.assign(movements, { canDig: false, allow1by1towers: false, scafoldingBlocks: [], allowParkour: false });
  bot.pathfinder.setMovements(movements);
  // Unbounded, the search for a walled-in target on an endless plain can only time out.
  Object.assign(bot.pathfinder, { searchRadius: DETOUR_BLOCKS, thinkTimeout: 3000, tickTimeout: 15 });
}

/** @type {(bot: import("./crew").Bot, to: Vec3) => boolean} Whether the way is level, open and has a floor. */
function canWalkStraight(bot, to) {
  const from = bot.entity.position;
  if (Math.abs(to.y - from.y) > 0.1 || from.distanceTo(to) > STEER_BLOCKS) return false;
  const { blocksToAvoid } = bot.pathfinder.movements;
  const open = (/** @type {Vec3} */ at) => {
    const block = bot.blockAt(at);
    return block?.boundingBox === "empty" && !blocksToAvoid.has(block.type);
  };
  for (let part = 0; part <= 1; part += 1 / 8) {
    const at = from.plus(to.minus(from).scale(part));
    if (bot.blockAt(at.offset(0, -0.5, 0))?.boundingBox !== "block") return false;
    for (const dx of [-HALF_WIDTH, HALF_WIDTH]) {
      for (const dz of [-HALF_WIDTH, HALF_WIDTH]) {
        if (!open(at.offset(dx, 0.1, dz)) || !open(at.offset(dx, 1.7, dz))) return false;
      }
    }
  }
  return true;
}

/** @param {Member} member */
function halt(member) {
  const { bot } = member;
  member.walks++;
  bot.pathfinder.setGoal(null);
  bot.entity.velocity.x = bot.entity.velocity.z = 0;
}

/** @type {(member: Member, request: WalkRequest) => Promise<{code: string, before: number | null, after: number | null}>} */
async function walk(member, request) {
  const { bot } = member;
  const { player, entity, positions, within, away } = request;
  const points = positions?.map((at) => new Vec3(...at));
  const far = (/** @type {Vec3} */ at) => at.distanceTo(bot.entity.position);
  const locate = () =>
    points
      ? points.reduce((a, b) => (far(b) < far(a) ? b : a))
      : (player ? playerInView(bot, player) : bot.entities[Number(entity)])?.position;
  const measure = () => {
    const point = locate();
    return point ? (away ? sideways(point, bot.entity.position) : point.distanceTo(bot.entity.position)) : null;
  };

  halt(member);
  let mine = member.walks;
  const before = measure();
  const deadline = performance.now() + request.seconds * 1000;
  let lastProgress = { at: bot.entity.position.clone(), time: performance.now() };
  /** @type {Approach | null} */
  let goal = null;
  let plannedFrom = bot.entity.position.clone();
  let search = "partial";
  const onSearch = (/** @type {{status: string}} */ result) => {
    search = result.status;
  };

  /** @returns {string | undefined} How the walk has ended, if it has. */
  function tick() {
    const [point, distance, here, now] = [locate(), measure(), bot.entity.position, performance.now()];
    if (!point || distance === null) return "lost";
    if (away ? distance >= within : distance <= within) return "arrived";
    if (now >= deadline) return "timed_out";
    if (here.xzDistanceTo(lastProgress.at) > 0.5) lastProgress = { at: here.clone(), time: now };
    if (now - lastProgress.time > STUCK_MS) return "no_path";

    const idle = !bot.pathfinder.isMoving();
    if (!away && (canWalkStraight(bot, point) || (idle && new Approach(point, request).isEnd(here.floored())))) {
      if (goal) bot.pathfinder.setGoal(null);
      goal = null;
      bot.lookAt(new Vec3(point.x, here.y + bot.entity.height * 0.9, point.z), true);
      bot.setControlState("forward", true);
      bot.setControlState("sprint", distance > within + 0.6);
      return undefined;
    }
    // A failed search still leads as near as it can get, which may load more of the world. Give up when it leads nowhere.
    const finished = goal !== null && idle && search !== "partial";
    if (finished && search !== "success" && here.distanceTo(plannedFrom) < 1) return "no_path";
    if (!goal || finished || goal.point.distanceTo(point) > Math.max(1, distance / 4)) {
      [goal, plannedFrom, search] = [new Approach(point, request), here.clone(), "partial"];
      bot.pathfinder.setGoal(points ? new goals.GoalCompositeAny(points.map((at) => new Approach(at, request))) : goal);
    }
    return undefined;
  }

  bot.on("path_update", onSearch);
  try {
    while (member.walks === mine) {
      const code = tick();
      if (code) {
        const after = measure();
        halt(member);
        const [stopped, halted] = [bot.entity.position.clone(), member.walks];
        await ticks(3); // until the server has told the others where the bot stopped
        await roundTrip(member);
        if (code !== "arrived" || member.walks !== halted || stopped.xzDistanceTo(bot.entity.position) < PULLED_BACK) {
          return { code, before, after };
        }
        [mine, goal] = [halted, null]; // the server put the bot back, so it has not arrived
      }
      await ticks(0.5);
    }
    return { code: "halted", before, after: measure() };
  } finally {
    bot.off("path_update", onSearch);
  }
}

module.exports = { attach, operations: { walk, halt } };
