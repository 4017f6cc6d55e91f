// What the filter "show" can pick. Each count in the page leads to one of these.

import { data, labelOf, sceneOf } from "page/data.js";
import { FALSE, NEGATIVE, NONE, POSITIVE, isFound, isMissed } from "page/outcomes.js";

/** @typedef {(judged: Judged, index: number) => boolean} Test */
/**
 * `row` is asked only of the called predictions, unless the reader includes the others.
 * @typedef {{title: string, noun: string, object?: Test, row?: Test, countsUnits?: boolean}} Show
 */

/** @type {Test} */
const isFalse = ({ model }, row) => model.verdict[row] === FALSE;
/** @type {Test} */
const isUnder = (judged, object) => isMissed(judged, object) && judged.finder[object] !== NONE;
/** @type {Test} */
const isNeverFound = (judged, object) => isMissed(judged, object) && judged.finder[object] === NONE;

/**
 * @param {string} title
 * @param {number} kind Of error; as in analysis/errors.py, "missed" follows those of predictions.
 * @returns {Show}
 */
function neverFound(title, kind) {
  const { objects } = sceneOf();
  return { title: `Missed: ${title}`, noun: "missed object", object: (_, index) => objects.kind[index] === kind };
}

/** @param {string} key */
const kindOf = (key) => data.causes.findIndex(([name]) => name === key);

/**
 * The image or group that an image belongs to.
 * @param {number} image
 */
export function unitOf(image) {
  return data.unit === "group" ? sceneOf().images.cluster[image] : image;
}

/**
 * @param {Filters} filters
 * @param {Judged} judged
 * @returns {Record<string, Show>}
 */
export function showsFor(filters, judged) {
  const label = labelOf(filters.class);
  return {
    errors: { title: "Misses and false alarms", noun: "error", object: isMissed, row: isFalse },
    all: { title: "Everything", noun: data.words.singular, object: () => true, row: () => true },
    found: { title: "Found objects", noun: "found object", object: isFound },
    missed: { title: "Missed objects", noun: "missed object", object: isMissed },
    ...(data.isScored && {
      under: { title: "Missed: found under the threshold", noun: "missed object", object: isUnder },
      never: { title: "Missed: never found", noun: "missed object", object: isNeverFound },
    }),
    "never-missed": neverFound(`given no ${data.words.singular}`, data.causes.length),
    "never-classification": neverFound("seen only as another class", kindOf("classification")),
    "never-localization": neverFound(data.words.tooLoose, kindOf("localization")),
    ...confusions(labelOf(filters.as)),
    false: { title: "False alarms", noun: "false alarm", row: isFalse },
    ...Object.fromEntries(data.causes.map(kindOfError)),
    ...(label !== undefined && data.unit !== "object" && ofUnits(label, judged)),
  };
}

/**
 * @param {[string, string]} cause
 * @param {number} kind
 * @returns {[string, Show]}
 */
function kindOfError([key, meaning], kind) {
  /** @type {Test} */
  const row = ({ model }, index) => model.kind[index] === kind;
  return [key, { title: `False alarms: ${meaning}`, noun: "false alarm", row }];
}

/**
 * The cells of the confusion matrix.
 * @param {number | undefined} calledAs
 * @returns {Record<string, Show>}
 */
function confusions(calledAs) {
  return {
    confused: {
      title: "Confusion: called another class",
      noun: "confused object",
      object: ({ model, mistakenBy }, object) =>
        mistakenBy[object] !== NONE && (calledAs === undefined || model.label[mistakenBy[object]] === calledAs),
    },
    overlooked: {
      title: "Confusion: object called background",
      noun: "missed object",
      object: (judged, object) => isMissed(judged, object) && judged.mistakenBy[object] === NONE,
    },
    stray: {
      title: "Confusion: background called an object",
      noun: "false alarm",
      row: (judged, row) => isFalse(judged, row) && judged.mistakenFor[row] === NONE,
    },
  };
}

/**
 * The cells of one class's table against the rest.
 * @param {number} label
 * @param {Judged} judged
 * @returns {Record<string, Show>}
 */
function ofUnits(label, { model, called }) {
  const { objects, images } = sceneOf();
  const calledUnits = new Set();
  const inUncalledUnit = new Uint8Array(objects.label.length);
  for (const image of images.name.keys()) {
    for (let row = model.starts[image]; row < model.starts[image + 1]; row++) {
      if (called[row] && model.label[row] === label && model.unitState[row] === POSITIVE)
        calledUnits.add(unitOf(image));
    }
  }
  for (const image of images.name.keys()) {
    if (!calledUnits.has(unitOf(image))) inUncalledUnit.fill(1, objects.starts[image], objects.starts[image + 1]);
  }
  /** @type {(outcome: string, test: Partial<Show>) => Show} */
  const show = (outcome, test) => {
    return { title: `By ${data.unit}: ${outcome}`, noun: `${outcome} ${data.unit}`, countsUnits: true, ...test };
  };
  return {
    "unit-tp": show("true positive", { row: (_, row) => model.unitState[row] === POSITIVE }),
    "unit-fp": show("false positive", { row: (_, row) => model.unitState[row] === NEGATIVE }),
    "unit-fn": show("false negative", {
      object: (_, object) => inUncalledUnit[object] === 1 && objects.counted[object] === 1,
    }),
  };
}

/**
 * For a comparison, in which the tests are given the other model's outcomes.
 * @param {Judged} baseline
 * @returns {Record<string, Show>}
 */
export function changesSince(baseline) {
  /** @type {Test} */
  const isLost = (judged, object) => isFound(baseline, object) && !isFound(judged, object);
  /** @type {Test} */
  const isGained = (judged, object) => !isFound(baseline, object) && isFound(judged, object);
  /** @type {Test} */
  const isChanged = (judged, object) => isLost(judged, object) || isGained(judged, object);
  return {
    lost: { title: "Objects lost", noun: "lost object", object: isLost },
    gained: { title: "Objects gained", noun: "gained object", object: isGained },
    changed: { title: "Both", noun: "changed object", object: isChanged },
  };
}
