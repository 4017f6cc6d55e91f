// Which mark a click means.

import { boxOf, centreOf, covers, hasPoints } from "page/shapes.js";

const NEAR = 12; // pixels from a point

/**
 * The points near a place, the nearest first; then the shapes around it, the smallest first.
 * @param {Mark[]} marks
 * @param {Spot} place
 * @param {number} pixel Its side, in the image's units.
 */
function marksAt(marks, place, pixel) {
  const measured = marks.map((mark) => {
    const { x, y } = centreOf(mark.side, mark.index);
    const { width, height } = boxOf(mark.side, mark.index);
    return { mark, pixels: Math.hypot(x - place.x, y - place.y) / pixel, area: width * height };
  });
  const near = measured.filter(({ mark, pixels }) => hasPoints(mark.side) && pixels <= NEAR);
  const around = measured.filter(({ mark }) => covers(mark, place));
  near.sort((first, second) => first.pixels - second.pixels);
  around.sort((first, second) => first.area - second.area);
  return [...new Set([...near, ...around].map(({ mark }) => mark))];
}

/** Marks may lie on each other, so another click on the same ones means the next of them. */
export function pointer() {
  /** @type {Mark[]} */
  let last = [];
  let turn = 0;
  /** @type {(...given: Parameters<typeof marksAt>) => Mark | undefined} */
  return (marks, place, pixel) => {
    const meant = marksAt(marks, place, pixel);
    const isSame = meant.length === last.length && meant.every((mark, at) => mark === last[at]);
    turn = isSame ? turn + 1 : 0;
    last = meant;
    return meant[turn % meant.length];
  };
}
