// Keeps the names on the map clear of each other, of the dots, and of the places and chests.

const GAP = 2; // pixels
const MOST_ROWS = 16; // as many as there are names, so that all can stand on one spot

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

/**
 * Where a name could go, nearest first: above or below its dot, beside it, and then in rows further off.
 * @param {DOMRect} dot
 * @param {DOMRect} name
 * @param {DOMRect} frame
 */
function placesFor(dot, { width, height }, frame) {
  const centred = Math.max(frame.left, Math.min(frame.right - width, dot.left + (dot.width - width) / 2));
  const middle = dot.top + (dot.height - height) / 2;
  /** @type {[number, number][]} */
  const places = [];
  for (let row = 0; row < MOST_ROWS; row++) {
    const off = row * (height + GAP);
    places.push([centred, dot.top - GAP - height - off], [centred, dot.bottom + GAP + off]);
    for (const y of [middle - off, middle + off])
      places.push([dot.right + 2 * GAP, y], [dot.left - 2 * GAP - width, y]);
  }
  return places
    .map(([x, y]) => new DOMRect(x, y, width, height))
    .filter(
      (it) => it.left >= frame.left && it.right <= frame.right && it.top >= frame.top && it.bottom <= frame.bottom,
    );
}

/** @param {Element} world the map's SVG */
export function spreadNames(world) {
  /** @param {Element} element */
  const boxOf = (element) => element.getBoundingClientRect();
  const shown = '.person:not([visibility="hidden"])';
  const names = [...world.querySelectorAll(`${shown} text`)].filter((it) => it instanceof SVGTextElement);
  for (const name of names) name.removeAttribute("transform");
  const taken = [...world.querySelectorAll(`${shown} circle, .place, .chest`)].map(boxOf);
  for (const name of names) {
    const [box, dot] = [name, name.previousElementSibling ?? name].map(boxOf);
    const places = placesFor(dot, box, boxOf(world));
    const place = places.find((it) => !taken.some((other) => overlap(it, other))) ?? places[0] ?? box;
    const scale = name.getScreenCTM()?.a || 1;
    name.setAttribute("transform", `translate(${(place.x - box.x) / scale} ${(place.y - box.y) / scale})`);
    taken.push(place);
  }
}
