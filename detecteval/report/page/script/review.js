// The reader's marks on suspected labels. The browser keeps them for this report, where it allows that.

import { data } from "page/data.js";

export const MARKS = { label: "wrong label", model: "wrong model" };
const STORE = `detecteval marks ${data.key}`;

/** @type {Map<number, string>} By the suspect's rank. */
const marks = new Map();
export let areKept = true;

function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    marks.clear();
    for (const [suspect, mark] of stored) marks.set(suspect, mark);
  } catch {
    areKept = false;
  }
}
load();

/** @param {number} suspect */
export function markOf(suspect) {
  return marks.get(suspect);
}

export function markCount() {
  return marks.size;
}

/**
 * Giving the same mark again takes it back.
 * @param {number} suspect
 * @param {string} mark
 */
export function toggle(suspect, mark) {
  if (areKept) load(); // another tab may have added some
  if (marks.get(suspect) === mark) marks.delete(suspect);
  else marks.set(suspect, mark);
  try {
    localStorage.setItem(STORE, JSON.stringify([...marks]));
  } catch {
    areKept = false;
  }
}

/**
 * The marked rows of label-suspects.csv, each with its mark before it.
 * @param {Suspects} suspects
 */
export function marksAsCsv({ header, lines }) {
  const ranks = [...marks.keys()].sort((first, second) => first - second);
  const rows = ranks.map((suspect) => `${marks.get(suspect)},${lines[suspect]}`);
  return `\ufeffmark,${header}${rows.join("")}`;
}
