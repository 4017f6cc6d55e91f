// The marks' names, written into the picture.

import { svg } from "page/dom.js";
import { titleOf } from "page/marks.js";
import { boxOf, cornersOf, hasPoints } from "page/shapes.js";

const LINE = 1.1; // of the letters' size

/**
 * An object's name stands at its foot and a prediction's at its top, so that those of a pair do not collide.
 * @param {Mark} mark
 * @returns {Spot & {dx: number, dy: number, anchor: string}} The offsets are in letters' sizes.
 */
function placeOf({ side, index, role }) {
  const isAtTop = role === "prediction";
  const corners = cornersOf(side, index).sort((first, second) => first.y - second.y);
  if (hasPoints(side)) return { ...corners[0], dx: 0, dy: isAtTop ? -0.7 : 1.5, anchor: "middle" };
  const dy = isAtTop ? 1.1 : -0.4;
  if (corners.length > 0) return { ...corners[isAtTop ? 0 : corners.length - 1], dx: 0, dy, anchor: "middle" };
  const { x, y, height } = boxOf(side, index);
  return { x, y: isAtTop ? y : y + height, dx: 0.3, dy, anchor: "start" };
}

/**
 * Names of one place, as a box has that stands for several classes, get a line each.
 * @param {Judged} judged
 * @param {Mark[]} marks
 * @returns {(pixel: number) => SVGElement[]} For a pixel of this side, since browsers do not set tiny fonts well.
 */
export function lettering(judged, marks) {
  /** @type {Map<string, string[]>} */
  const written = new Map();
  const names = marks.flatMap((mark) => {
    const place = placeOf(mark);
    const title = titleOf(judged, mark);
    const key = JSON.stringify(place);
    const before = written.get(key) ?? [];
    if (before.includes(title)) return [];
    written.set(key, [...before, title]);
    return [{ ...place, dy: place.dy + Math.sign(place.dy) * LINE * before.length, title, look: mark.look }];
  });
  return (pixel) =>
    names.map(({ x, y, dx, dy, anchor, title, look }) => {
      const place = { transform: `translate(${x} ${y}) scale(${pixel})`, dx: `${dx}em`, dy: `${dy}em` };
      return svg("text", { class: look, "text-anchor": anchor, ...place }, title);
    });
}
