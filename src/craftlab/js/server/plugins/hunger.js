// Difficulty, food and natural regeneration. A player is told of its health at the end of a tick in which it changed.
const { FULL_FOOD, FULL_HEALTH } = require("../../game");
const { showDamage } = require("../survival/harm");
const { Refusal } = require("./commands");

/** @typedef {import("../types").Player} Player */

/** @type {Record<string, number>} The health at which starving stops. */
const STARVED = { peaceful: FULL_HEALTH, easy: 10, normal: 1, hard: 0 };
const EXHAUSTION = { sprintedBlock: 0.1, jump: 0.05, sprintJump: 0.2, most: 40 };

/** @param {string} word */
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {Player} player */
const vitalsOf = (player) => [player.health, player.food, player.foodSaturation === 0].join();

/** @type {import("../types").Plugin} */
module.exports = {
  server(serv, { properties }) {
    serv.difficultyName = properties.difficulty;
    serv.addCommand("difficulty", () => `The difficulty is ${capitalised(serv.difficultyName)}`);
    serv.addCommand("difficulty <word>", (/** @type {string} */ name) => {
      if (!Object.hasOwn(STARVED, name)) throw new Refusal(`Incorrect argument for commanddifficulty ${name}<--[HERE]`);
      if (name === serv.difficultyName)
        return `The difficulty did not change; it is already set to ${capitalised(name)}`;
      serv.difficultyName = name;
      return `The difficulty has been set to ${capitalised(name)}`;
    });

    /** @param {Player} player */
    function digest(player) {
      const difficulty = serv.difficultyName;
      /** @type {(ticks: number) => boolean} */
      const due = (ticks) => {
        player.foodTimer = player.foodTimer + 1 < ticks ? player.foodTimer + 1 : 0;
        return player.foodTimer === 0;
      };
      /** @param {number} exhaustion */
      const heal = (exhaustion) => {
        player.health = Math.min(player.health + exhaustion / 6, FULL_HEALTH);
        player.exhaust(exhaustion);
      };
      if (player.exhaustion > 4) {
        player.exhaustion -= 4;
        if (player.foodSaturation > 0) player.foodSaturation = Math.max(player.foodSaturation - 1, 0);
        else if (difficulty !== "peaceful") player.food = Math.max(player.food - 1, 0);
      }
      const healing = serv.rules.naturalRegeneration && player.health < FULL_HEALTH;
      if (healing && player.food === FULL_FOOD && player.foodSaturation > 0) {
        if (due(10)) heal(Math.min(player.foodSaturation, 6));
      } else if (healing && player.food >= 18) {
        if (due(80)) heal(6);
      } else if (player.food === 0) {
        if (due(80) && player.health > STARVED[difficulty]) {
          showDamage(serv, player, "starve");
          player.wound(1, "death.attack.starve");
        }
      } else player.foodTimer = 0;
      if (healing && difficulty === "peaceful" && serv.tickCount % 20 === 0) {
        player.health = Math.min(player.health + 1, FULL_HEALTH);
      }
      if (serv.rules.naturalRegeneration && difficulty === "peaceful" && serv.tickCount % 10 === 0) {
        player.food = Math.min(player.food + 1, FULL_FOOD);
      }
    }

    serv.on("tick", () => serv.players.filter((player) => player.health > 0).forEach(digest));
    serv.on("tickEnd", () => {
      for (const player of serv.players) if (vitalsOf(player) !== player.sentVitals) player.sendVitals();
    });
  },

  player(player) {
    const reset = () => Object.assign(player, { food: FULL_FOOD, foodSaturation: 5, exhaustion: 0, foodTimer: 0 });
    reset();
    player.on("respawned", reset);

    player.sendVitals = () => {
      player.sentVitals = vitalsOf(player);
      player.updateHealth(player.health);
    };

    /** @param {number} amount */
    player.exhaust = (amount) => {
      player.exhaustion = Math.min(player.exhaustion + amount, EXHAUSTION.most);
    };
    player.on("jumped", () => player.exhaust(player.sprinting ? EXHAUSTION.sprintJump : EXHAUSTION.jump));
    player.on("moving", (/** @type {import("vec3").Vec3} */ step, /** @type {boolean} */ onGround) => {
      if (player.sprinting && onGround) player.exhaust(EXHAUSTION.sprintedBlock * Math.hypot(step.x, step.z));
    });
  },
};
