// For each version given, the types that the compiled protocol calls and lacks, and the size of its login state.

const [thrift, ...versions] = process.argv.slice(2);
if (thrift) require(thrift);
const { createSerializer } = require("minecraft-protocol");

const found = {};
for (const version of versions) {
  const lacking = new Set();
  const sizes = {};
  for (const state of ["handshaking", "status", "login", "configuration", "play"]) {
    for (const isServer of [true, false]) {
      const { proto } = createSerializer({ state, isServer, version });
      for (const types of [proto.readCtx, proto.writeCtx, proto.sizeOfCtx]) {
        const code = Object.values(types).join();
        for (const [, name] of code.matchAll(/\bctx\.(\w+)/g)) {
          if (!(name in types)) lacking.add(name);
        }
      }
      sizes[state] = Object.keys(proto.readCtx).length;
    }
  }
  found[version] = { lacking: [...lacking].sort(), login: sizes.login };
}
console.log(JSON.stringify(found));
