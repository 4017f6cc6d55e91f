// The part of the plane that a picture shows.

import { sceneOf } from "page/data.js";
import { rowsIn } from "page/outcomes.js";
import { boxAround, boxOf, hasPoints, hasShapes } from "page/shapes.js";

const ASPECT = 4 / 3; // that of a picture, in the style
const MARGIN = 0.05;
const LEAST_CROP = 0.2; // of the whole
const CLOSEST = 1 / 64; // likewise
const REACHES_AROUND_A_POINT = 10;

/** @type {Map<number, number[]>} The sizes of the embedded files, and of the linked ones that have loaded, by image. */
export const fileSizes = new Map();

/** @type {Map<number, Frame>} */
const extents = new Map();
/** @type {number | undefined} */
let usualReach;

/**
 * The truth's size comes first, since the file may be a scaled copy. Without any, the marks' extent serves.
 * @param {number} image
 * @returns {Frame}
 */
export function frameOf(image) {
  const { images, inPixels } = sceneOf();
  const stated = [...images.size.subarray(2 * image, 2 * image + 2)];
  const size = stated.every((side) => side > 0) ? stated : inPixels && fileSizes.get(image);
  if (size) return { x: 0, y: 0, width: size[0], height: size[1] };
  const extent = extents.get(image) ?? extentOf(image);
  extents.set(image, extent);
  return extent;
}

/**
 * Fractions lie in a square. Plain boxes are measured from an image's corner, so that is shown too. Other shapes may lie anywhere.
 * @param {number} image
 * @returns {Frame}
 */
function extentOf(image) {
  const { objects, models, regions, inPixels } = sceneOf();
  const sides = [objects, ...models, ...(regions ? [regions] : [])].filter(hasShapes);
  const boxes = sides.flatMap((side) => rowsIn(side, image).map((index) => boxOf(side, index)));
  const corner = { x: 0, y: 0, width: 0, height: 0 };
  if (!inPixels) return boxAround([{ ...corner, width: 1, height: 1 }, ...boxes]);
  if (objects.corners || objects.depth) {
    const all = boxAround(boxes.length > 0 ? boxes : [corner]);
    const height = Math.max((1 + 4 * MARGIN) * Math.max(all.height, all.width / ASPECT), sideAroundAPoint()) || 1;
    return centred(all, ASPECT * height, height);
  }
  const { x, y, width, height } = boxAround([corner, ...boxes]);
  const grown = 1 + MARGIN;
  return { x: grown * x, y: grown * y, width: grown * width || 1, height: grown * height || 1 };
}

/** A point has no size, so the objects' median reach says how much to show around it. For other shapes, 0. */
function sideAroundAPoint() {
  const { reach } = sceneOf().objects;
  usualReach ??= reach?.slice().sort()[reach.length >> 1] ?? 0;
  return REACHES_AROUND_A_POINT * usualReach;
}

/**
 * @param {Frame} box
 * @param {number} width
 * @param {number} height
 * @returns {Frame}
 */
function centred(box, width, height) {
  return { x: box.x + (box.width - width) / 2, y: box.y + (box.height - height) / 2, width, height };
}

/**
 * The least share of an image that a zoom may show.
 * @param {number} image
 */
export function closestShare(image) {
  return Math.min(CLOSEST, sideAroundAPoint() / frameOf(image).width / 2 || CLOSEST);
}

/**
 * @param {Drawn} side
 * @param {number} index
 * @param {number} image
 * @returns {Frame} A part of the image that shows the row in its surroundings.
 */
export function frameAround(side, index, image) {
  const whole = frameOf(image);
  const box = boxOf(side, index);
  const least = (hasPoints(side) && sideAroundAPoint() / Math.min(whole.width, whole.height)) || LEAST_CROP;
  const share = Math.min(1, Math.max(least, (2.2 * box.width) / whole.width, (2.2 * box.height) / whole.height));
  return within(centred(box, share * whole.width, share * whole.height), whole);
}

/**
 * @param {Frame} part
 * @param {Frame} whole
 * @returns {Frame}
 */
export function within(part, whole) {
  const x = Math.max(whole.x, Math.min(part.x, whole.x + whole.width - part.width));
  const y = Math.max(whole.y, Math.min(part.y, whole.y + whole.height - part.height));
  return { ...part, x, y };
}
