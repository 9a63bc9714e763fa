// Prints how many player ticks a second prismarine-physics simulates on a walled floor. Usage: FILE SECONDS
// The world is as cheap as it can be: two block objects, reused, with no chunks behind them.
const { Physics, PlayerState } = require("prismarine-physics");
const { Vec3 } = require("vec3");

const VERSION = "1.21.8";
const HALF_SIZE = 12;
const data = require("minecraft-data")(VERSION);
const Block = require("prismarine-block")(VERSION);

const [air, stone] = ["air", "stone"].map((name) => Block.fromStateId(data.blocksByName[name].defaultState, 0));
const world = {
  getBlock(place) {
    const [x, y, z] = [Math.floor(place.x), Math.floor(place.y), Math.floor(place.z)];
    const block = y < 0 || Math.max(x, z, -1 - x, -1 - z) >= HALF_SIZE ? stone : air;
    block.position = new Vec3(x, y, z);
    return block;
  },
};

const physics = Physics(data, world);
const keys = { forward: true, back: false, left: false, right: false, jump: false, sprint: true, sneak: false };
const entity = {
  position: new Vec3(0, 0, 0),
  velocity: new Vec3(0, 0, 0),
  onGround: true,
  yaw: 0,
  pitch: 0,
  effects: {},
};
const player = new PlayerState({ version: VERSION, entity, jumpTicks: 0, inventory: { slots: [] } }, keys);

function ticksPerSecond(seconds) {
  const began = performance.now();
  let [ticks, travelled] = [0, 0];
  while (performance.now() - began < seconds * 1000) {
    for (let count = 0; count < 1000; count++, ticks++) {
      const { x, z } = player.pos;
      player.yaw += 0.05;
      keys.jump = ticks % 40 === 0;
      physics.simulatePlayer(player, world);
      travelled += Math.abs(player.pos.x - x) + Math.abs(player.pos.z - z);
    }
  }
  if (!(travelled > ticks * 0.1 && player.pos.y >= 0)) throw new Error("The player is not running on the floor.");
  return ticks / ((performance.now() - began) / 1000);
}

ticksPerSecond(1); // for the JIT
console.log(ticksPerSecond(Number(process.argv[2])));
