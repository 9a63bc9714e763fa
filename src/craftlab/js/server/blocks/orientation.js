// Which way a block lies when a player places it.
const { heading, opposite } = require("./states");

/**
 * @typedef {object} Click
 * @property {string} face Of the block that was clicked.
 * @property {number} height Of the cursor on that block, from 0 to 1.
 * @property {number} yaw The player's, in degrees.
 */

/** @type {Record<string, string>} */
const AXES = { down: "y", up: "y", north: "z", south: "z", west: "x", east: "x" };

/** @type {(name: string, click: Click) => Record<string, unknown>} Includes states that the block does not have. */
function orientation(name, { face, height, yaw }) {
  const [ahead, onWall] = [heading(yaw), AXES[face] !== "y"];
  const half = face === "down" || (onWall && height > 0.5) ? "top" : "bottom";
  if (name.endsWith("_slab")) return { type: half };
  if (/_(stairs|door|fence_gate)$/.test(name)) return { facing: ahead, half };
  if (name.endsWith("_trapdoor")) return { facing: onWall ? face : opposite(ahead), half };
  if (/^(lever|ladder|\w+_button|\w*wall_torch)$/.test(name)) {
    return { facing: onWall ? face : ahead, face: onWall ? "wall" : face === "up" ? "floor" : "ceiling" };
  }
  return { facing: opposite(ahead), axis: AXES[face], persistent: true };
}

module.exports = { orientation };
