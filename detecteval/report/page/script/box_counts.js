// The boxes' numbers at the present thresholds, of one class or of all.

import { link } from "page/address.js";
import { data, listed, nameOf } from "page/data.js";
import { html, table } from "page/dom.js";
import { dialOf, stopOf, thresholdOf } from "page/thresholds.js";
import { capitalised, figure, whole } from "page/words.js";

const COUNTS = ["box_tp", "box_fp", "box_fn", "never", ...data.causes.map(([kind]) => kind)];

/**
 * A class without a threshold calls nothing.
 * @param {number} label
 * @returns {Reading}
 */
export function countsOf(label) {
  const columns = dialOf(label)?.columns ?? {};
  const stop = stopOf(label);
  const counts = Object.fromEntries(COUNTS.map((key) => [key, columns[key]?.[stop] ?? 0]));
  counts.never = columns.box_fn[0]; // the first stop calls every prediction
  counts.box_fn = columns.box_tp[0] + counts.never - counts.box_tp;
  return counts;
}

/**
 * No dial can hold the pooled rates, since each class may stand at another stop. So they are divided here.
 * @param {number | undefined} label
 * @returns {Reading}
 */
export function boxReading(label) {
  const parts = (label === undefined ? listed : [label]).map(countsOf);
  const sums = Object.fromEntries(COUNTS.map((key) => [key, parts.reduce((sum, part) => sum + part[key], 0)]));
  const { box_tp: tp, box_fp: fp, box_fn: fn } = sums;
  const rates = Object.entries(data.places).map(([place, count]) => [`false_alarms_per_${place}`, fp / count]);
  return {
    ...sums,
    ...Object.fromEntries(rates),
    threshold: thresholdOf(label) ?? NaN,
    box_precision: tp / (tp + fp),
    box_recall: tp / (tp + fn),
    box_f1: (2 * tp) / (2 * tp + fp + fn),
  };
}

/**
 * A count that leads to its images, where the page has them.
 * @param {number} count
 * @param {Filters} filters
 * @param {string} [key]
 */
export function countLink(count, filters, key) {
  const text = html("span", { "data-key": key }, whole(count));
  return count > 0 && data.scene ? link(text, "images", filters) : text;
}

/** @param {number | undefined} label */
export function boxTable(label) {
  const reading = boxReading(label);
  const name = label === undefined ? undefined : nameOf(label);
  /** @type {(title: string, key: string, show: string, count?: number) => (Node | string)[]} */
  const row = (title, key, show, count = reading[key]) => [title, countLink(count, { class: name, show }, key)];
  /** @type {(...parts: Parameters<typeof row>) => (Node | string)[]} */
  const subRow = (title, ...rest) => [html("span", { class: "part" }, title), row(title, ...rest)[1]];
  /** @type {(title: string, key: string) => (Node | string)[]} */
  const rate = (title, key) => [title, html("span", { "data-key": key }, figure(reading[key]))];

  const counts = [
    row("Objects found", "box_tp", "found"),
    row("Objects missed", "box_fn", "missed"),
    subRow("Found under the threshold", "under", "under", reading.box_fn - reading.never),
    subRow("Never found", "never", "never"),
    row("False alarms", "box_fp", "false"),
    ...(data.scene ? data.causes.map(([kind, meaning]) => subRow(capitalised(meaning), kind, kind)) : []),
  ];
  const rates = [
    rate("Precision", "box_precision"),
    rate("Recall", "box_recall"),
    rate("F1", "box_f1"),
    ...Object.keys(data.places).map((place) => rate(`False alarms per ${place}`, `false_alarms_per_${place}`)),
  ];
  return table("", [], [...rates, ...counts]);
}
