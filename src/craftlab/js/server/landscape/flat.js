// The game's default flat world: players stand at y = -60.
const { Vec3 } = require("vec3");
const { MIN_Y } = require("../../game");

const LAYERS = ["bedrock", "dirt", "dirt", "grass_block"];
// A client takes everything above the highest lit section as open sky, so one section of light is enough.
const LIT_HEIGHT = 16;

/** @param {{registry: any}} options */
module.exports = ({ registry }) => {
  const Chunk = /** @type {any} */ (require("prismarine-chunk"))(registry);
  const template = new Chunk();
  const at = new Vec3(0, 0, 0);
  for (at.x = 0; at.x < 16; at.x++) {
    for (at.z = 0; at.z < 16; at.z++) {
      for (at.y = MIN_Y; at.y < MIN_Y + LIT_HEIGHT; at.y++) {
        const layer = LAYERS[at.y - MIN_Y];
        if (layer) template.setBlockStateId(at, registry.blocksByName[layer].defaultState);
        template.setSkyLight(at, 15);
        template.setBiome(at, registry.biomesByName.plains.id);
      }
    }
  }
  const json = template.toJson();
  return () => Chunk.fromJson(json);
};
