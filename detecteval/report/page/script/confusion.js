// Which classes are taken for which, at the present thresholds.

import { countLink, countsOf } from "page/box_counts.js";
import { data, listed, nameOf, sceneOf } from "page/data.js";
import { caption, html, table } from "page/dom.js";
import { NONE, judge } from "page/outcomes.js";
import { thresholdOf } from "page/thresholds.js";
import { capitalised, counted } from "page/words.js";

const MOST_IN_A_MATRIX = 10;
const MOST_PAIRS = 10;
const BACKGROUND = "(background)";

/** The most frequent first. */
function confusedPairs() {
  const { objects, confusable } = sceneOf();
  const { model, mistakenBy } = judge();
  /** @type {Map<string, {truth: number, called: number, count: number}>} */
  const pairs = new Map();
  for (const object of new Set(confusable.object)) {
    if (mistakenBy[object] === NONE) continue;
    const [truth, called] = [objects.label[object], model.label[mistakenBy[object]]];
    const pair = pairs.get(`${truth} ${called}`) ?? { truth, called, count: 0 };
    pair.count++;
    pairs.set(`${truth} ${called}`, pair);
  }
  return [...pairs.values()].sort((first, second) => second.count - first.count);
}

/** @typedef {ReturnType<typeof confusedPairs>} Pairs */

/** @param {Pairs[0]} pair */
function pairLink({ truth, called, count }) {
  return countLink(count, { class: nameOf(truth), show: "confused", as: nameOf(called) });
}

/**
 * @param {Pairs} pairs
 * @param {number[]} labels
 */
function matrix(pairs, labels) {
  /** @type {(test: (pair: Pairs[0]) => boolean) => number} */
  const sum = (test) => pairs.filter(test).reduce((total, { count }) => total + count, 0);
  const rows = labels.map((truth) => {
    const { box_tp: found, box_fn: missed } = countsOf(truth);
    const cells = labels.map((called) =>
      called === truth
        ? html("b", {}, countLink(found, { class: nameOf(truth), show: "found" }))
        : pairLink({ truth, called, count: sum((pair) => pair.truth === truth && pair.called === called) }),
    );
    const overlooked = missed - sum((pair) => pair.truth === truth);
    return [nameOf(truth), ...cells, countLink(overlooked, { class: nameOf(truth), show: "overlooked" })];
  });
  const strays = labels.map((called) => {
    const count = countsOf(called).box_fp - sum((pair) => pair.called === called);
    return countLink(count, { class: nameOf(called), show: "stray" });
  });
  const header = ["", ...labels.map(nameOf), BACKGROUND];
  const title = `${capitalised(data.words.plural)}, by true class (down) and called class (across)`;
  return table(title, header, [...rows, [BACKGROUND, ...strays, ""]], { class: "matrix", id: "confusion" });
}

/**
 * @param {number | undefined} label Undefined stands for all classes.
 * @returns {HTMLElement[]}
 */
export function confusionTables(label) {
  if (!data.scene?.isWhole) return [];
  const all = confusedPairs();
  if (label === undefined && listed.length <= MOST_IN_A_MATRIX) {
    return [
      matrix(
        all,
        listed.filter((one) => thresholdOf(one) !== null),
      ),
    ];
  }
  const pairs = all.filter(({ truth, called }) => label === undefined || truth === label || called === label);
  if (pairs.length === 0) return [];
  const rows = pairs.slice(0, MOST_PAIRS).map((pair) => [nameOf(pair.truth), nameOf(pair.called), pairLink(pair)]);
  const list = table("Most confused classes", ["True class", "Called", "Objects"], rows, { id: "confusion" });
  if (pairs.length > MOST_PAIRS) list.append(caption(`And ${counted(pairs.length - MOST_PAIRS, "more pair")}.`));
  return [list];
}
