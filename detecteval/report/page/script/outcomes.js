// What the present thresholds make of the predictions. Python has matched them; this only looks at which are called.

import { data, sceneOf } from "page/data.js";
import { onChange, stopOf } from "page/thresholds.js";

// As in kernels/twins/assign.py and analysis/units.py.
export const FALSE = 0;
export const HIT = 1;
export const NEGATIVE = 0;
export const POSITIVE = 1;
export const NONE = -1;

/** @type {Map<Model, Judged>} */
const known = new Map();
onChange(() => known.clear());
addEventListener("hashchange", () => known.clear());

/** @param {Model} model */
export function judge(model = sceneOf().models[0]) {
  const judged = known.get(model) ?? judgeAnew(model);
  known.set(model, judged);
  return judged;
}

/** By label: the level that a prediction must exceed. Without dials, the level says whether it is called. */
function leastLevels() {
  return data.classes.map((part, label) => {
    if (!part.dial) return 0;
    return stopOf(label) === NONE ? Infinity : stopOf(label);
  });
}

/**
 * @param {Model} model
 * @returns {Judged}
 */
function judgeAnew(model) {
  const { objects, confusable } = sceneOf();
  const least = leastLevels();
  const called = new Uint8Array(model.label.length);
  const finder = new Int32Array(objects.label.length).fill(NONE);
  for (let row = 0; row < called.length; row++) {
    if (model.level[row] > least[model.label[row]]) called[row] = 1;
    if (model.verdict[row] === HIT) finder[model.target[row]] = row;
  }
  const mistakenBy = new Int32Array(finder.length).fill(NONE);
  const mistakenFor = new Int32Array(called.length).fill(NONE);
  const judged = { model, called, finder, mistakenBy, mistakenFor };

  // A false alarm and a miss that overlap are one confusion. Each is used once, the closest first.
  confusable.row.forEach((row, pair) => {
    const object = confusable.object[pair];
    const areFree = mistakenFor[row] === NONE && mistakenBy[object] === NONE;
    const hasThreshold = least[objects.label[object]] !== Infinity;
    if (areFree && called[row] && hasThreshold && !isFound(judged, object)) {
      mistakenFor[row] = object;
      mistakenBy[object] = row;
    }
  });
  return judged;
}

/**
 * @param {Judged} judged
 * @param {number} object
 */
export function isFound({ finder, called }, object) {
  return finder[object] !== NONE && called[finder[object]] === 1;
}

/**
 * @param {Judged} judged
 * @param {number} object
 */
export function isMissed(judged, object) {
  return sceneOf().objects.counted[object] === 1 && !isFound(judged, object);
}

/**
 * The rows of one image.
 * @param {Drawn} side
 * @param {number} image
 */
export function rowsIn({ starts }, image) {
  return Array.from({ length: starts[image + 1] - starts[image] }, (_, offset) => starts[image] + offset);
}
