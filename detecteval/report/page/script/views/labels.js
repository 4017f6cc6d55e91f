// The suspected labels, the likeliest first, for the reader to mark.

import { link } from "page/address.js";
import { classMenu, menu, menuOfValues } from "page/controls.js";
import { data, labelOf, sceneOf } from "page/data.js";
import { button, caption, download, html, set } from "page/dom.js";
import { frameAround } from "page/frames.js";
import { legend } from "page/legend.js";
import { marksOf } from "page/marks.js";
import { NONE, judge } from "page/outcomes.js";
import { picture } from "page/picture.js";
import { MARKS, areKept, markCount, markOf, marksAsCsv, toggle } from "page/review.js";
import { capitalised, counted, whole } from "page/words.js";

const PER_PAGE = 12;
const UNMARKED = "none";

/**
 * The suspect in its surroundings, with the prediction that speaks against it.
 * @param {Suspects} suspects
 * @param {number} suspect
 */
function closeUp(suspects, suspect) {
  const { objects, images } = sceneOf();
  const judged = judge();
  const [image, object, row] = [suspects.image[suspect], suspects.object[suspect], suspects.row[suspect]];
  const pane = { judged, objects: new Uint8Array(objects.label.length), rows: new Uint8Array(judged.called.length) };
  if (object !== NONE) pane.objects[object] = 1;
  if (row !== NONE) pane.rows[row] = 1;
  const crop = () => (object === NONE ? frameAround(judged.model, row, image) : frameAround(objects, object, image));
  const shown = picture(image, () => shown.show(crop()));
  shown.show(crop());
  shown.draw(judged, marksOf(pane, image));
  const isDrawn = object !== NONE || judged.called[row] === 1;
  const mark = object === NONE ? `p${row}` : `o${object}`;
  return link(shown.element, "image", {
    name: images.name[image],
    show: "all",
    mark,
    under: isDrawn ? undefined : "1",
  });
}

/**
 * @param {Suspects} suspects
 * @param {number} suspect
 * @param {() => void} onMarked
 */
function card(suspects, suspect, onMarked) {
  const buttons = Object.values(MARKS).map((mark) => {
    const toggleMark = () => {
      toggle(suspect, mark);
      showMark();
      onMarked();
    };
    return button(capitalised(mark), toggleMark, { value: mark });
  });
  const showMark = () => buttons.forEach((one) => set(one, { "aria-pressed": String(markOf(suspect) === one.value) }));
  showMark();
  const kind = suspects.kind[suspect].replace("_", " ").replace("box", data.words.singular);
  const id = suspects.id[suspect];
  const where = sceneOf().images.name[suspects.image[suspect]] + (id ? `, object ${id}` : "");
  return html(
    "article",
    { class: "card suspect" },
    closeUp(suspects, suspect),
    html(
      "h3",
      {},
      `${whole(suspect + 1)}. ${capitalised(kind)} `,
      html("small", {}, `suspicion ${suspects.suspicion[suspect].toFixed(2)}`),
    ),
    html("p", {}, suspects.reason[suspect]),
    caption(where),
    html("div", { class: "choices", role: "group", "aria-label": `Suspect ${suspect + 1}` }, ...buttons),
  );
}

/**
 * A page starts at a rank, not at a number of pages: marking shortens a filtered list, and must not skip any of it.
 * @param {Route} route
 * @param {number[]} wanted
 */
function pageOf({ filters }, wanted) {
  const start = wanted.filter((suspect) => suspect + 1 < Number(filters.from)).length;
  const to = (/** @type {string} */ text, /** @type {number} */ place) =>
    link(text, "labels", { ...filters, from: String(wanted[place] + 1) });
  const pager = html(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    start > 0 && to("← Previous", Math.max(0, start - PER_PAGE)),
    start + PER_PAGE < wanted.length && to("Next →", start + PER_PAGE),
  );
  return { items: wanted.slice(start, start + PER_PAGE), pager };
}

/**
 * @param {Route} route
 * @returns {View}
 */
export function labelsView(route) {
  const suspects = /** @type {Suspects} */ (data.suspects);
  const { kind, mark } = route.filters;
  const label = labelOf(route.filters.class);
  const wanted = [...suspects.kind.keys()].filter(
    (suspect) =>
      (kind === undefined || suspects.kind[suspect] === kind) &&
      (label === undefined || suspects.label[suspect] === label) &&
      (mark === undefined || (markOf(suspect) ?? UNMARKED) === mark),
  );
  const { items, pager } = pageOf(route, wanted);

  const save = button("", () => download("label-marks.csv", marksAsCsv(suspects), "text/csv"), { id: "export" });
  const keeping = caption();
  function showProgress() {
    save.textContent = `Export ${counted(markCount(), "mark")}`;
    save.disabled = markCount() === 0;
    keeping.textContent = areKept
      ? "Marks stay in this browser, not in the file: export them to pass them on."
      : "This browser does not keep the marks: export them before you close the page.";
  }
  showProgress();

  const ofMarks = Object.values(MARKS).map((one) => /** @type {[string, string]} */ ([one, capitalised(one)]));
  const filters = [
    menuOfValues(route, "kind", "Kind", [...new Set(suspects.kind)].sort()),
    classMenu(route),
    menu(route, "mark", "Mark", [[undefined, "All"], [UNMARKED, "Not yet marked"], ...ofMarks]),
  ];
  const cut = `This page has the first ${whole(suspects.kind.length)} of ${whole(suspects.total)}; tables/label-suspects.csv has all.`;
  const element = html(
    "div",
    {},
    html("div", { class: "filters" }, ...filters, save),
    html("h2", { id: "picked" }, `${counted(wanted.length, "label")} to look at`),
    html(
      "p",
      {},
      "Here the model and the labels disagree, the likeliest faults first. It is an order for review, not a verdict: mark which of the two is wrong.",
    ),
    keeping,
    suspects.total > suspects.kind.length && caption(cut),
    legend(),
    html("div", { class: "gallery" }, ...items.map((suspect) => card(suspects, suspect, showProgress))),
    pager,
  );
  return { title: "Labels", element };
}
