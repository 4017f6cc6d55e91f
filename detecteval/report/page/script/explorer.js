// A slider with all that follows it: the boxes' numbers and curves in one section, and the units' in another.

import { boxReading, boxTable, countLink } from "page/box_counts.js";
import { byThreshold, lineChart } from "page/chart.js";
import { confusionTables } from "page/confusion.js";
import { data, listed, nameOf } from "page/data.js";
import { caption, html, table } from "page/dom.js";
import { joined, live } from "page/panels.js";
import { slider } from "page/slider.js";
import { dialOf, readingOf, thresholdOf } from "page/thresholds.js";
import { counted, figure, whole } from "page/words.js";

/** @typedef {{rates: Chart, read: () => Reading | null, tables: () => HTMLElement[], below?: () => HTMLElement[]}} Following */

const NO_THRESHOLD = "The report has no threshold for it. Move the slider to try one.";

/** @param {number | undefined} label */
function boxTables(label) {
  if (label !== undefined) return [thresholdOf(label) === null ? caption(NO_THRESHOLD) : boxTable(label)];
  const without = listed.filter((one) => thresholdOf(one) === null).length;
  const note = `For ${counted(without, "class")} without a threshold, every object counts as missed here, and not among the confusions.`;
  return without > 0 ? [boxTable(label), caption(note)] : [boxTable(label)];
}

/** @param {number} label */
function unitTables(label) {
  const reading = readingOf(label);
  if (!reading) return [caption(NO_THRESHOLD)];
  const cell = (/** @type {string} */ key) => {
    const isLinked = key !== "tn" && data.unit !== "object";
    const plain = html("span", { "data-key": key }, whole(reading[key]));
    const count = isLinked ? countLink(reading[key], { class: nameOf(label), show: `unit-${key}` }, key) : plain;
    return html("span", {}, html("small", {}, `${key.toUpperCase()} `), count);
  };
  const cells = [
    ["Positive", cell("tp"), cell("fn")],
    ["Negative", cell("fp"), cell("tn")],
  ];
  const statistics = data.unitStatistics.map(([key, title]) => [
    title,
    html("span", { "data-key": key }, figure(reading[key])),
  ]);
  return [table("", ["Truly", "Called +", "Called −"], cells), table("", [], statistics)];
}

/**
 * @param {number | undefined} label
 * @returns {Following | null}
 */
function ofBoxes(label) {
  const dial = dialOf(label);
  if (!dial?.columns.box_recall) return null;
  return {
    rates: byThreshold(dial, "boxes", { box_precision: "Precision", box_recall: "Recall", box_f1: "F1" }),
    read: () => boxReading(label),
    tables: () => boxTables(label),
    below: () => confusionTables(label),
  };
}

/**
 * @param {number | undefined} label
 * @returns {Following | null}
 */
function ofUnits(label) {
  const dial = dialOf(label);
  if (label === undefined || !dial?.columns.tp) return null;
  return {
    rates: byThreshold(dial, "units", { sensitivity: "Sensitivity", specificity: "Specificity" }),
    read: () => readingOf(label),
    tables: () => unitTables(label),
  };
}

/**
 * @param {Chart["counts"]} counts
 * @param {Chart[]} all
 * @param {Following | null} following What follows the slider, if there is one.
 */
function section(counts, all, following) {
  const charts = all.filter((chart) => chart.counts === counts);
  if (following) charts.splice(1, 0, following.rates);
  if (charts.length === 0) return null;
  const [title, meaning] =
    counts === "boxes"
      ? [`Counting ${data.words.plural}`, "Each object and each prediction counts once."]
      : [`Counting ${data.unit}s`, `Each ${data.unit} counts once, as positive or negative.`];
  const drawn = charts.map((chart) => lineChart(chart, following?.read));
  const below = following?.below ? live(html("div", { class: "wide" }), following.below) : null;
  const body = joined(
    html("div", { class: "panel-body" }),
    following && live(html("div", { class: "numbers" }), following.tables),
    joined(html("div", { class: "charts" }), ...drawn, below),
  );
  const heading = html("h3", {}, `${title} `, html("small", {}, meaning));
  return joined(html("section", { class: `panel ${counts}` }, heading), body);
}

/**
 * @param {number | undefined} label Undefined stands for all classes.
 * @param {Chart[]} charts
 */
export function explorer(label, charts) {
  const sections = [section("boxes", charts, ofBoxes(label)), section("units", charts, ofUnits(label))];
  return joined(html("div", { class: "explorer" }), slider(label), ...sections);
}
