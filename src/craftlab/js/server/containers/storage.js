// What blocks hold, and the commands that set and read it. A block's stacks are made when they are first asked for.
const { Refusal, itemNamed, requireWithin } = require("../plugins/commands");
const { stackOf } = require("./stacks");

/** @typedef {import("vec3").Vec3} Vec3 */
/** @typedef {{at: Vec3, type: number, stacks: (import("./stacks").Stack | null)[]} & Record<string, any>} Container */

/** @type {Record<string, number>} */
const SIZES = { chest: 27, furnace: 3 };

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv) {
    const world = serv.overworld.sync;
    /** @type {Map<string, Container>} */
    const containers = new Map();

    /** @type {(at: Vec3) => Container | undefined} */
    serv.containerAt = (at) => {
      const { id, name } = serv.registry.blocksByStateId[world.getBlockStateId(at)];
      if (SIZES[name] && !containers.has(`${at}`)) {
        containers.set(`${at}`, { at, type: id, stacks: new Array(SIZES[name]).fill(null) });
      }
      return containers.get(`${at}`);
    };

    /** @type {Map<string, Container>} Whose block has gone in this tick. */
    const removed = new Map();
    serv.on("blockChanged", (/** @type {Vec3} */ at) => {
      const container = containers.size ? containers.get(`${at}`) : undefined;
      if (!container || container.type === serv.registry.blocksByStateId[world.getBlockStateId(at)].id) return;
      container.gone = true;
      containers.delete(`${at}`);
      removed.set(`${at}`, container);
    });
    serv.on("tickEnd", () => removed.clear());

    // A container that a command replaces spills nothing.
    serv.on("blockBroken", (/** @type {{position: Vec3, type: number}} */ { position, type }) => {
      const container = removed.get(`${position}`);
      if (container?.type !== type) return;
      removed.delete(`${position}`);
      for (const stack of container.stacks) if (stack) serv.dropStack(position.offset(0.5, 0.5, 0.5), stack);
    });

    /** @type {(at: Vec3, slot: number, name: string, count?: number) => string} */
    function replace(at, slot, name, count = 1) {
      const stack = stackOf(serv.registry, itemNamed(serv.registry, name).id, count);
      requireWithin(count, 1, 99);
      if (count > stack.stackSize) throw new Refusal(`minecraft:${name} can only stack up to ${stack.stackSize}`);
      serv.requireLoaded(at);
      const [container, where] = [serv.containerAt(at), at.toArray().join(", ")];
      if (!container) throw new Refusal(`Target position ${where} is not a container`);
      if (!(slot in container.stacks)) throw new Refusal(`The target does not have slot ${slot}`);
      container.stacks[slot] = name === "air" ? null : stack;
      serv.emit("stocked", container);
      return `Replaced a slot at ${where} with [${stack.displayName}]`;
    }
    serv.addCommand("item replace block <block> container.<int> with <id>", replace);
    serv.addCommand("item replace block <block> container.<int> with <id> <int>", replace);

    serv.addCommand("data get block <block> Items", (/** @type {Vec3} */ at) => {
      serv.requireLoaded(at);
      /** @type {Container | undefined} */
      const container = serv.containerAt(at);
      if (!container) throw new Refusal("The target block is not a block entity");
      const entries = container.stacks.flatMap((stack, slot) => {
        const components = stack?.wear ? `components: {"minecraft:damage": ${stack.wear}}, ` : "";
        return stack ? [`{${components}count: ${stack.count}, Slot: ${slot}b, id: "minecraft:${stack.name}"}`] : [];
      });
      return `${at.toArray().join(", ")} has the following block data: [${entries.join(", ")}]`;
    });
  },
};
