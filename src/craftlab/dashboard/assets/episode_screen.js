// One instance's picture, with the keys and the mouse under it.

import { frameAt, part } from "./episode_track.js";

/** @typedef {import("./episode_track.js").Track} Track */

const HALF_REACH_COUNTS = 30; // the motion whose line goes half way to the pad's rim
const EDGE_MS = 250; // instances start and stop a little apart, which is no pause
const COARSE_BELOW = 320; // frames narrower than this are enlarged without smoothing

/** @param {number} count */
const signed = (count) => (count > 0 ? `+${count}` : String(count).replace("-", "−"));

/**
 * Whether `time` falls in a pause beside that frame.
 * @param {Track} track
 * @param {number} at
 * @param {number} time
 */
const isPaused = (track, at, time) =>
  time < track.t[at] - EDGE_MS || time > track.until[at] + (at === track.t.length - 1 ? EDGE_MS : 0);

export class Screen {
  /** The place of the frame on the canvas. */
  shown = -1;
  time = 0;
  loading = false;

  /**
   * @param {HTMLElement} root
   * @param {Track} track
   * @param {string[]} controls
   */
  constructor(root, track, controls) {
    this.root = root;
    this.track = track;
    this.controls = controls;
    this.canvas = /** @type {HTMLCanvasElement} */ (part(root, "canvas"));
    this.unreadable = false;
  }

  /**
   * One picture is fetched at a time, and the keys change with it. So a slow link skips frames, and never lags.
   * @param {number} time
   */
  async show(time) {
    this.time = time;
    if (this.loading) return;
    this.loading = true;
    for (let at = this.wanted(); at !== this.shown; at = this.wanted()) {
      this.paint(await this.load(at).catch(() => null));
      this.shown = at;
      this.describe();
    }
    this.loading = false;
    this.describe();
  }

  wanted() {
    return this.track.t.length ? Math.max(0, frameAt(this.track, this.time)) : -1;
  }

  /** @param {number} at */
  async load(at) {
    const answer = await fetch(`${this.root.dataset.frames}&frame=${this.track.frame[at]}`);
    return createImageBitmap(await answer.blob());
  }

  /** @param {ImageBitmap | null} picture */
  paint(picture) {
    this.unreadable = !picture;
    const { width, height } = picture ?? this.canvas;
    if (!picture || width !== this.canvas.width || height !== this.canvas.height) {
      Object.assign(this.canvas, { width, height }); // which clears it
    }
    this.canvas.classList.toggle("coarse", width < COARSE_BELOW);
    if (picture) this.canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture?.close();
  }

  describe() {
    const { track, shown: at, root } = this;
    if (at < 0) {
      part(root, ".caption").textContent = "No frames";
      return;
    }
    const paused = at === this.wanted() && isPaused(track, at, this.time);
    const held = paused ? [] : this.controls.filter((_, bit) => (track.held[at] >> bit) & 1);
    const [dx, dy, scroll] = paused ? [0, 0, 0] : [track.dx[at], track.dy[at], track.scroll[at]];
    const keys = [...root.querySelectorAll("kbd")];
    for (const key of keys) key.classList.toggle("down", held.includes(key.dataset.control ?? ""));
    const others = held.filter((it) => !keys.some((key) => key.dataset.control === it));
    if (scroll) others.push(`scroll ${signed(scroll)}`);
    const reach = 1 / (Math.hypot(dx, dy) + HALF_REACH_COUNTS);
    part(root, ".pad path").setAttribute("d", `M0 0L${dx * reach} ${dy * reach}`);
    part(root, ".motion").textContent = `x ${signed(dx)}, y ${signed(dy)}`;
    part(root, ".others").textContent = others.join(", ").replaceAll("_", " ");
    part(root, ".number").textContent = `frame ${track.frame[at]}`;
    root.classList.toggle("paused", paused);
    const remarks = [
      this.unreadable && `Frame ${track.frame[at]} cannot be read`,
      paused && "Paused",
      track.menu[at] && "In a menu",
      track.lost[at] && "Input was lost here",
    ];
    part(root, ".caption").textContent = remarks.find(Boolean) || "";
  }
}
