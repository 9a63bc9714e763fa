// The scrubber under an NPC run's map, and links to a step.

import { spreadNames } from "./map_names.js";

/** @typedef {{seq: number, caption: string, places: Record<string, number[]>, items: [number, number, string][]}} Moment */

/** @param {HTMLElement} map */
function scrub(map) {
  const slider = /** @type {HTMLInputElement} */ (map.querySelector("input"));
  const caption = /** @type {HTMLAnchorElement} */ (map.querySelector(".moment"));
  /** @type {Moment[]} */
  let moments = [];

  function draw() {
    const moment = moments[slider.valueAsNumber];
    if (moment) place(moment);
    spreadNames(/** @type {Element} */ (map.querySelector(".world")));
  }

  /** @param {Moment} moment */
  function place(moment) {
    for (const person of map.querySelectorAll(".person")) {
      const spot = moment.places[person.getAttribute("data-name") ?? ""];
      person.setAttribute("visibility", Array.isArray(spot) ? "visible" : "hidden");
      if (Array.isArray(spot)) person.setAttribute("transform", `translate(${spot.join(" ")})`);
    }
    map.querySelector(".items")?.setAttribute("d", moment.items.map(([x, z]) => `M${x} ${z}h0`).join(""));
    caption.textContent = moment.caption;
    caption.href = `#e${moment.seq}`;
  }

  /** @param {number} seq */
  const indexOf = (seq) => moments.findIndex((moment) => moment.seq === seq);

  function load() {
    const held = slider.value === slider.max ? undefined : moments[slider.valueAsNumber];
    moments = JSON.parse(map.dataset.moments ?? "[]");
    slider.max = String(Math.max(0, moments.length - 1));
    slider.value = held ? String(indexOf(held.seq)) : slider.max;
    draw();
  }

  /** @param {Event} event */
  function showOpenedStep({ target }) {
    const at = target instanceof HTMLDetailsElement && target.open ? indexOf(Number(target.id.slice(1))) : -1;
    if (at < 0) return;
    slider.value = String(at);
    draw();
  }

  slider.addEventListener("input", draw);
  addEventListener("resize", draw);
  document.addEventListener("toggle", showOpenedStep, true);
  document.addEventListener("refreshed", load);
  load();
}

function openLinkedStep() {
  const step = document.getElementById(location.hash.slice(1));
  if (step instanceof HTMLDetailsElement) step.open = true;
}

/** @type {HTMLElement | null} */
let attached = null;

function attach() {
  const map = document.getElementById("map");
  if (!map || map === attached) return;
  attached = map;
  scrub(map);
  openLinkedStep();
}

addEventListener("hashchange", openLinkedStep);
document.addEventListener("refreshed", attach);
attach();
