// Putting together the parts of a view that follow the thresholds.

import { fill } from "page/dom.js";

/**
 * @param {HTMLElement} element
 * @param {(Panel | HTMLElement | null | false)[]} parts They are appended to it.
 * @returns {Panel}
 */
export function joined(element, ...parts) {
  /** @type {Panel[]} */
  const panels = parts.flatMap((part) => (part instanceof HTMLElement ? { element: part } : part || []));
  element.append(...panels.map((panel) => panel.element));
  return { element, update: () => panels.forEach((panel) => panel.update?.()) };
}

/**
 * A part that is made anew whenever a threshold moves.
 * @param {HTMLElement} element
 * @param {() => import("page/dom.js").Child[]} content
 * @returns {Panel}
 */
export function live(element, content) {
  return { element, update: () => fill(element, ...content()) };
}
