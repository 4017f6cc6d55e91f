// Controls that change one filter of the address. They have ids, so that each keeps the focus when the view is redrawn.

import { go, link } from "page/address.js";
import { listed, nameOf } from "page/data.js";
import { html } from "page/dom.js";
import { whole } from "page/words.js";

/**
 * @param {Route} route
 * @param {string} key
 * @param {string | undefined} value
 */
function change({ view, filters }, key, value) {
  go(view, { ...filters, page: undefined, from: undefined, [key]: value });
}

/**
 * @param {Route} route
 * @param {string} key
 * @param {string} title
 * @param {[string | undefined, string][]} choices Each value with its text. Undefined lifts the filter.
 */
export function menu(route, key, title, choices, chosen = route.filters[key]) {
  const options = choices.map(([value, text]) => html("option", { selected: value === chosen }, text));
  const select = html("select", { id: `filter-${key}` }, ...options);
  select.addEventListener("change", () => change(route, key, choices[select.selectedIndex][0]));
  return html("label", {}, html("span", {}, title), select);
}

/**
 * @param {Route} route
 * @param {string} key
 * @param {string} title
 * @param {string[]} values
 */
export function menuOfValues(route, key, title, values) {
  const choices = values.map((value) => /** @type {[string, string]} */ ([value, value]));
  return menu(route, key, title, [[undefined, "All"], ...choices]);
}

/** @param {Route} route */
export function classMenu(route, key = "class", title = "Class") {
  return menuOfValues(route, key, title, listed.map(nameOf));
}

/**
 * @param {Route} route
 * @param {string} key
 * @param {string} title
 */
export function checkbox(route, key, title) {
  const input = html("input", { type: "checkbox", id: `filter-${key}`, checked: route.filters[key] === "1" });
  input.addEventListener("change", () => change(route, key, input.checked ? "1" : undefined));
  return html("label", { class: "check" }, input, title);
}

/**
 * @param {Route} route
 * @param {string} key
 * @param {string} title
 */
export function searchBox(route, key, title) {
  const input = html("input", { type: "search", id: `filter-${key}`, value: route.filters[key] });
  input.addEventListener("change", () => change(route, key, input.value.trim() || undefined));
  return html("label", {}, html("span", {}, title), input);
}

/**
 * The items of the address's page, and the links to the pages beside it.
 * @template T
 * @param {Route} route
 * @param {T[]} items
 * @param {number} perPage
 */
export function paged({ view, filters }, items, perPage) {
  const pages = Math.max(1, Math.ceil(items.length / perPage));
  const page = Math.min(Math.max(1, parseInt(filters.page ?? "") || 1), pages);
  const to = (/** @type {string} */ text, /** @type {number} */ other) =>
    link(text, view, { ...filters, page: String(other) });
  const pager = html(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    page > 1 && to("← Previous", page - 1),
    html("span", {}, `Page ${whole(page)} of ${whole(pages)}`),
    page < pages && to("Next →", page + 1),
  );
  return { items: items.slice((page - 1) * perPage, page * perPage), pager: pages > 1 && pager };
}
