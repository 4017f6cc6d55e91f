// The objects and predictions of one image: how each looks, and what is said of it.

import { data, nameOf, sceneOf } from "page/data.js";
import { FALSE, HIT, NONE, isFound, rowsIn } from "page/outcomes.js";
import { scoreText } from "page/words.js";

/**
 * Predictions under the threshold are left out, unless they are picked, explain a picked object, or `all` are asked for.
 * @param {Pane} pane
 * @param {number} image
 * @returns {Mark[]}
 */
export function marksOf({ judged, objects: pickedObjects, rows: pickedRows }, image, all = false) {
  const { objects } = sceneOf();
  const { model, called } = judged;
  const rows = rowsIn(model, image).sort((first, second) => model.score[second] - model.score[first]);
  const reasons = new Set(rowsIn(objects, image).map((object) => reasonOf(judged, object, rows)));
  const aims = new Set(rows.filter((row) => pickedRows[row]).map((row) => aimOf(judged, row)));
  /** @type {Mark[]} */
  const marks = rowsIn(objects, image).map((index) => {
    const look = !objects.counted[index] ? "ignored" : isFound(judged, index) ? "found" : "missed";
    return { side: objects, index, look, isObject: true, isPicked: pickedObjects[index] === 1 || aims.has(index) };
  });
  for (const index of rows) {
    const isPartner = pickedObjects[aimOf(judged, index)] === 1 && (called[index] === 1 || reasons.has(index));
    const isPicked = pickedRows[index] === 1 || isPartner;
    if (called[index] || isPicked || all) {
      marks.push({ side: model, index, look: lookOfRow(judged, index), isObject: false, isPicked });
    }
  }
  return marks;
}

/**
 * The prediction that finds an object at any score, or else the best that would but for its class or its place.
 * @param {Judged} judged
 * @param {number} object
 * @param {number[]} rows Those of its image, the best first.
 */
function reasonOf({ model, finder }, object, rows) {
  if (finder[object] !== NONE) return finder[object];
  const kind = sceneOf().objects.kind[object];
  return rows.find((row) => model.target[row] === object && model.kind[row] === kind);
}

/**
 * The object that a prediction hit, was mistaken for, or came closest to.
 * @param {Judged} judged
 * @param {number} row
 */
export function aimOf({ model, mistakenFor }, row) {
  return mistakenFor[row] === NONE ? model.target[row] : mistakenFor[row];
}

/**
 * @param {Judged} judged
 * @param {number} row
 * @returns {Mark["look"]}
 */
function lookOfRow({ model, called }, row) {
  if (!called[row]) return "uncalled";
  if (model.verdict[row] === HIT) return "hit";
  return model.verdict[row] === FALSE ? "false" : "ignored";
}

/**
 * @param {Side} side
 * @param {number} index
 * @returns {Frame}
 */
export function boxOf({ box }, index) {
  const [x, y, width, height] = box?.subarray(4 * index, 4 * index + 4) ?? [0, 0, 0, 0];
  return { x, y, width, height };
}

/**
 * Its class, and a prediction's score.
 * @param {Judged} judged
 * @param {Mark} mark
 */
export function titleOf({ model }, { side, index, isObject }) {
  const name = nameOf(side.label[index]);
  return isObject || !data.isScored ? name : `${name} ${scoreText(model.score[index])}`;
}

/**
 * @param {Judged} judged
 * @param {Mark} mark
 */
export function outcomeOf(judged, mark) {
  return mark.isObject ? outcomeOfObject(judged, mark) : outcomeOfRow(judged, mark);
}

/**
 * @param {Judged} judged
 * @param {Mark} mark
 */
function outcomeOfObject({ model, finder, mistakenBy }, { index, look }) {
  if (look === "ignored") return "Ignored object: it counts neither way";
  if (look === "found") return "Found object";
  const parts = ["Missed object"];
  if (finder[index] !== NONE) parts.push(`found only at ${scoreText(model.score[finder[index]])}`);
  if (mistakenBy[index] !== NONE) parts.push(`called ${nameOf(model.label[mistakenBy[index]])}`);
  return parts.join("; ");
}

/**
 * @param {Judged} judged
 * @param {Mark} mark
 */
function outcomeOfRow({ model, called }, { index }) {
  const cause = data.causes[model.kind[index]]?.[1];
  const verdicts = [cause ? `False alarm: ${cause}` : "False alarm", "Hit", "Ignored prediction"];
  const parts = [verdicts[model.verdict[index]]];
  if (model.iou[index] !== NONE) {
    const target = nameOf(sceneOf().objects.label[model.target[index]]);
    parts.push(`${data.similarity} ${(model.iou[index] / 100).toFixed(2)} with ${target}`);
  }
  if (!called[index]) parts.push("under the threshold");
  return parts.join("; ");
}
