// Addresses have the form #view?filter=value. The thresholds' own filters begin with "t".

import { html } from "page/dom.js";

/**
 * @param {string} view
 * @param {Filters} filters
 */
export function addressOf(view, filters = {}) {
  const given = /** @type {string[][]} */ (Object.entries(filters).filter(([, value]) => value !== undefined));
  const query = new URLSearchParams(given).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

/** @returns {Route & {thresholds: Filters}} */
export function routeOf(address = location.hash) {
  const [view, ...query] = address.slice(1).split("?");
  const entries = [...new URLSearchParams(query.join("?"))];
  const isThreshold = (/** @type {string[]} */ [key]) => key === "t" || key.startsWith("t.");
  return {
    view: view || "overview",
    filters: Object.fromEntries(entries.filter((entry) => !isThreshold(entry))),
    thresholds: Object.fromEntries(entries.filter(isThreshold)),
  };
}

/**
 * @param {string} view
 * @param {Filters} filters
 */
export function go(view, filters) {
  location.hash = addressOf(view, filters);
}

/**
 * @param {import("page/dom.js").Child} content
 * @param {string} view
 * @param {Filters} filters
 */
export function link(content, view, filters = {}) {
  return html("a", { href: addressOf(view, filters) }, content);
}
