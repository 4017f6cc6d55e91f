// The objects and predictions of one image: how each looks, and what is said of it.

import { data, nameOf, sceneOf } from "page/data.js";
import { FALSE, HIT, NONE, isFound, rowsIn } from "page/outcomes.js";
import { lengthText, scoreText } from "page/words.js";

/**
 * Predictions under the threshold are left out, unless they are picked, explain a picked object, or `all` are asked for.
 * @param {Pane} pane
 * @param {number} image
 * @returns {Mark[]}
 */
export function marksOf({ judged, objects: pickedObjects, rows: pickedRows }, image, all = false) {
  const { objects, regions } = sceneOf();
  const { model, called } = judged;
  const rows = rowsIn(model, image).sort((first, second) => model.score[second] - model.score[first]);
  const reasons = new Set(rowsIn(objects, image).map((object) => reasonOf(judged, object, rows)));
  const aims = new Set(rows.filter((row) => pickedRows[row]).map((row) => aimOf(judged, row)));
  /** @type {Mark[]} */
  const marks = rowsIn(objects, image).map((index) => {
    const look = !objects.counted[index] ? "ignored" : isFound(judged, index) ? "found" : "missed";
    return { side: objects, index, look, role: "object", isPicked: pickedObjects[index] === 1 || aims.has(index) };
  });
  for (const index of rows) {
    const isPartner = pickedObjects[aimOf(judged, index)] === 1 && (called[index] === 1 || reasons.has(index));
    const isPicked = pickedRows[index] === 1 || isPartner;
    if (called[index] || isPicked || all) {
      marks.push({ side: model, index, look: lookOfRow(judged, index), role: "prediction", isPicked });
    }
  }
  if (regions) {
    for (const index of rowsIn(regions, image)) {
      marks.push({ side: regions, index, look: "ignored", role: "region", isPicked: false });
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
 * Its class, and a prediction's score.
 * @param {Judged} judged
 * @param {Mark} mark
 */
export function titleOf({ model }, { index, role }) {
  if (role === "region") return "Region to ignore";
  if (role === "object") return nameOfObject(index);
  const name = nameOf(model.label[index]);
  return data.isScored ? `${name} ${scoreText(model.score[index])}` : name;
}

/** @param {number} object */
function nameOfObject(object) {
  const { label, isGroup } = sceneOf().objects;
  return nameOf(label[object]) + (isGroup?.[object] ? " (group)" : "");
}

/**
 * Its outcome, and what the picture does not tell of its shape.
 * @param {Judged} judged
 * @param {Mark} mark
 */
export function detailsOf(judged, mark) {
  const { side, index, role } = mark;
  const outcomes = {
    object: outcomeOfObject,
    prediction: outcomeOfRow,
    region: () => "Predictions here are not false",
  };
  const parts = [outcomes[role](judged, mark)];
  if (side.reach && data.words.inRadii) parts.push(`radius ${lengthText(side.reach[index])}`);
  if (side.depth) {
    const ends = new Set([...side.depth.subarray(2 * index, 2 * index + 2)].map(lengthText));
    parts.push(`z ${[...ends].join(" to ")}`);
  }
  return parts.join("; ");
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
  if (model.closeness[index] !== NONE) parts.push(closenessText(model.closeness[index], model.target[index]));
  if (!called[index]) parts.push("under the threshold");
  return parts.join("; ");
}

/**
 * @param {number} closeness As in `Model`.
 * @param {number} object
 */
function closenessText(closeness, object) {
  const { isGroup, reach } = sceneOf().objects;
  const { closeness: name, inRadii } = data.words;
  const target = nameOfObject(object);
  if (isGroup?.[object]) return `${closeness}% inside ${target}`;
  if (!reach) return `${name} ${(closeness / 100).toFixed(2)} with ${target}`;
  if (!inRadii) return `${name} ${lengthText(closeness)} from ${target}`;
  return `${name} ${lengthText(closeness * reach[object])} (${closeness.toFixed(2)} radii) from ${target}`;
}
