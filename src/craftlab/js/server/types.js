// flying-squid has no types, and each plugin adds its own members to these objects.

/** @typedef {import("node:events").EventEmitter & Record<string, any>} Extensible */
/** @typedef {Extensible & {players: Player[], entities: Record<number, Entity>}} Server */
/** @typedef {Extensible & {id: number, position: import("vec3").Vec3}} Entity */
/** @typedef {Entity & {username: string, uuid: string, _client: Extensible}} Player */
/** @typedef {{properties: Record<string, string>, "view-distance": number, host: string}} Settings */
/**
 * @typedef {object} Plugin
 * @property {(serv: Server, settings: Settings) => void} [server] Runs once.
 * @property {(player: Player, serv: Server, settings: Settings) => void} [player] Runs for each player who joins.
 */

module.exports = {};
