"use strict";

for (const explorer of document.querySelectorAll(".explorer")) {
  let texts;
  explorer.querySelector("input").addEventListener("input", (event) => {
    texts ??= JSON.parse(explorer.querySelector("script").textContent);
    for (const cell of explorer.querySelectorAll("[data-key]")) {
      cell.textContent = texts[cell.dataset.key][event.target.value];
    }
  });
}

const table = document.getElementById("class-table");
if (table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = (first, second) => {
        const texts = [first, second].map((row) => row.cells[column].textContent);
        if (column === 0) return sign * texts[0].localeCompare(texts[1], undefined, { numeric: true });
        const [a, b] = texts.map((text) => parseFloat(text.replaceAll(",", "")));
        return isNaN(a) - isNaN(b) || sign * (a - b) || 0; // undefined values go last, either way
      };
      body.append(...[...body.rows].sort(order));
    });
  });
  document.getElementById("search").addEventListener("input", (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    const misses = (name) => !name.toLowerCase().includes(wanted);
    for (const row of body.rows) row.hidden = misses(row.cells[0].textContent);
    for (const section of document.querySelectorAll("section")) section.hidden = misses(section.dataset.name);
  });
}
