// What the libraries and V8 waste at the start and on a crowd. Both programs load this before anything else.
const v8 = require("node:v8");

// On a large machine V8 lets a heap grow to four times what is alive before it collects.
v8.setFlagsFromString("--heap-growing-percent=25");

// minecraft-data goes through every version of the game at each call, and a bot's physics calls it every tick.
const lookUp = require("minecraft-data");
const byVersion = new Map();
/** @type {(version: string, preNetty?: boolean) => unknown} */
function remembered(version, preNetty) {
  if (preNetty) return /** @type {any} */ (lookUp)(version, preNetty);
  if (!byVersion.has(version)) byVersion.set(version, lookUp(version));
  return byVersion.get(version);
}
/** @type {NodeJS.Module} */ (require.cache[require.resolve("minecraft-data")]).exports = Object.assign(
  remembered,
  lookUp,
);

// protodef compiles all of the protocol's shared types for each state and direction, though most states use few.
const compiler = /** @type {any} */ (require("protodef")).Compiler.ProtoDefCompiler.prototype;
const addProtocol = compiler.addProtocol;
/** @type {(this: unknown, protocol: any, path: [state: string, direction: string]) => void} */
compiler.addProtocol = function (protocol, [state, direction]) {
  const types = Object.fromEntries(Object.entries(protocol.types).filter(([, type]) => type === "native"));
  /** @param {unknown} part */
  function takeNamedIn(part) {
    if (part && typeof part === "object") Object.values(part).forEach(takeNamedIn);
    else if (typeof part === "string" && Object.hasOwn(protocol.types, part) && !Object.hasOwn(types, part)) {
      types[part] = protocol.types[part];
      takeNamedIn(types[part]);
    }
  }
  takeNamedIn([protocol[state]?.types, protocol[state]?.[direction]]);
  addProtocol.call(this, { ...protocol, types }, [state, direction]);
};

// minecraft-protocol finds the end of what it has read by throwing an error, whose stack costs more than the packets.
// @ts-expect-error This file of the library has no types.
const splitter = Object.getPrototypeOf(require("minecraft-protocol/src/transforms/framing").createSplitter());
const split = splitter._transform;
/** @type {(this: any, chunk: Buffer, encoding: string, done: () => void) => void} */
splitter._transform = function (chunk, encoding, done) {
  let start = 0;
  // Most packets are so short that their length takes one byte. The rest, and a legacy ping, are left to the library.
  while (this.buffer.length === 0 && chunk[start] < 0x80 && start + 1 + chunk[start] <= chunk.length) {
    const end = start + 1 + chunk[start];
    this.push(chunk.subarray(start + 1, end));
    start = end;
  }
  if (start === chunk.length) done();
  else split.call(this, chunk.subarray(start), encoding, done);
};
