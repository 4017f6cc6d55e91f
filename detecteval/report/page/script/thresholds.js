// The thresholds that the reader has chosen. Each is a stop of its class's dial.

import { data, labelOf, listed, nameOf } from "page/data.js";

/** @type {number | undefined} */
let shared;
/** @type {Map<number, number>} By label. These go before the shared one. */
const own = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {number | undefined} label Here and below, undefined stands for all classes. */
export function dialOf(label) {
  return label === undefined ? data.pooled : data.classes[label].dial;
}

/**
 * Null where the class has none, or the classes have different ones.
 * @param {number | undefined} label
 * @returns {number | null}
 */
export function thresholdOf(label) {
  if (label !== undefined) return own.get(label) ?? shared ?? dialOf(label)?.chosen ?? null;
  if (!isChanged()) return data.pooled?.chosen ?? null;
  const distinct = new Set(listed.map(thresholdOf));
  return distinct.size === 1 ? [...distinct][0] : null;
}

/**
 * One with the same counts. The other stops have few digits already.
 * @param {number | undefined} label
 */
export function shownThresholdOf(label) {
  const [threshold, dial] = [thresholdOf(label), dialOf(label)];
  return threshold === dial?.chosen ? dial.chosenAsShown : threshold;
}

/**
 * The threshold's place among the stops, or -1.
 * @param {number | undefined} label
 */
export function stopOf(label) {
  const threshold = thresholdOf(label);
  return threshold === null ? -1 : (dialOf(label)?.columns.threshold.indexOf(threshold) ?? -1);
}

/**
 * @param {number} label
 * @returns {Reading | null}
 */
export function readingOf(label) {
  const stop = stopOf(label);
  const columns = Object.entries(dialOf(label)?.columns ?? {});
  return stop < 0 ? null : Object.fromEntries(columns.map(([key, column]) => [key, column[stop]]));
}

/**
 * @param {number | undefined} label
 * @param {number} wanted
 */
function setNearest(label, wanted) {
  const stops = dialOf(label)?.columns.threshold;
  if (!stops || !Number.isFinite(wanted)) return;
  const nearest = [...stops].reduce((best, stop) => (Math.abs(stop - wanted) < Math.abs(best - wanted) ? stop : best));
  if (label === undefined) {
    shared = nearest;
    own.clear();
  } else {
    own.set(label, nearest);
  }
}

/**
 * @param {number | undefined} label
 * @param {number} threshold
 */
export function choose(label, threshold) {
  setNearest(label, threshold);
  listeners.forEach((listener) => listener());
}

export function reset() {
  adopt({});
  listeners.forEach((listener) => listener());
}

export function isChanged() {
  return listed.some((label) => thresholdOf(label) !== (dialOf(label)?.chosen ?? null));
}

/** @param {Filters} filters Those of an address. */
export function adopt(filters) {
  shared = undefined;
  own.clear();
  setNearest(undefined, parseFloat(filters.t ?? ""));
  for (const [key, value] of Object.entries(filters)) {
    const label = key === "t" ? undefined : labelOf(key.slice("t.".length));
    if (label !== undefined) setNearest(label, parseFloat(value ?? ""));
  }
}

/** @returns {Filters} */
export function asFilters() {
  const ofClasses = [...own].map(([label, threshold]) => [`t.${nameOf(label)}`, String(threshold)]);
  return { t: shared?.toString(), ...Object.fromEntries(ofClasses) };
}

/** In the form of thresholds.json. */
export function asFile() {
  const entries = data.classes.map((part, label) => [part.exactName, thresholdOf(label) ?? part.storedThreshold]);
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}
