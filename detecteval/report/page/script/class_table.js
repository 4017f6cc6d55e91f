// Sorting and searching the table of classes, which the template has written.

import { addressOf } from "page/address.js";
import { button, fill, set } from "page/dom.js";
import { whole } from "page/words.js";

const table = /** @type {HTMLTableElement | null} */ (document.getElementById("class-table"));
const search = /** @type {HTMLInputElement | null} */ (document.getElementById("search"));
const searchResult = document.getElementById("search-result");
const rows = [...(table?.tBodies[0].rows ?? [])];
const headings = [...(table?.tHead?.rows[0].cells ?? [])];
const titles = headings.map((heading) => heading.textContent ?? "");
const textOf = (/** @type {HTMLTableRowElement} */ row, column = 0) => row.cells[column].textContent ?? "";

/**
 * @param {number} column
 * @param {number} sign
 */
function sorted(column, sign) {
  const collator = new Intl.Collator(undefined, { numeric: true });
  return [...rows].sort((first, second) => {
    const texts = [first, second].map((row) => textOf(row, column));
    if (column === 0) return sign * collator.compare(texts[0], texts[1]);
    const [a, b] = texts.map((text) => parseFloat(text.replaceAll(",", "")));
    return Number(isNaN(a)) - Number(isNaN(b)) || sign * (a - b) || 0; // undefined values go last, either way
  });
}

/**
 * Typing and sorting change the address in place, so that Back leaves the view in one step.
 * @param {Filters} filters
 * @param {(address: string) => void} rewrite
 */
export function arrangeClasses(filters, rewrite) {
  if (!table || !search) return;
  const state = { ...filters };

  function arrange() {
    const column = titles.indexOf(state.sort ?? "");
    const order = state.order === "descending" ? "descending" : "ascending";
    headings.forEach((heading, index) => set(heading, { "aria-sort": index === column && order }));
    table?.tBodies[0].append(...(column < 0 ? rows : sorted(column, order === "ascending" ? 1 : -1)));
    const wanted = (state.search ?? "").trim().toLowerCase();
    const shown = rows.filter((row) => !row.classList.toggle("unwanted", !textOf(row).toLowerCase().includes(wanted)));
    if (searchResult) fill(searchResult, wanted && `${whole(shown.length)} of ${whole(rows.length)} match.`);
  }

  /** @param {Filters} changes */
  function change(changes) {
    rewrite(addressOf("overview", Object.assign(state, changes)));
    arrange();
  }

  headings.forEach((heading, column) => {
    const order = () => (heading.getAttribute("aria-sort") === "ascending" ? "descending" : undefined);
    fill(
      heading,
      button(titles[column], () => change({ sort: titles[column], order: order() })),
    );
  });
  search.value = filters.search ?? "";
  search.oninput = () => change({ search: search.value || undefined });
  arrange();
}
