// The images that the filters pick: one model's outcomes, or the changes between two.

import { checkbox, classMenu, menu, menuOfValues, paged, searchBox } from "page/controls.js";
import { data, labelOf, listed, sceneOf } from "page/data.js";
import { caption, html } from "page/dom.js";
import { gallery } from "page/gallery.js";
import { legend } from "page/legend.js";
import { joined, live } from "page/panels.js";
import { comparedModel, pick, showOf } from "page/picking.js";
import { slider } from "page/slider.js";
import { thresholdOf } from "page/thresholds.js";
import { scoreText } from "page/words.js";

const PER_PAGE = 24;

/** @param {Route} route */
function filterBar(route) {
  const { images, objects, models, isComparison } = sceneOf();
  const { shows, key } = showOf(route.filters);
  const others = models.slice(1).map(({ name }) => /** @type {[string, string]} */ ([name, name]));
  return html(
    "div",
    { class: "filters" },
    isComparison && menu(route, "model", `Against ${models[0].name}`, others, comparedModel(route.filters).name),
    menu(
      route,
      "show",
      "Show",
      Object.entries(shows).map(([value, { title }]) => [value, title]),
      key,
    ),
    classMenu(route),
    key === "confused" && classMenu(route, "as", "Called"),
    ...images.slices.map(({ attribute, values }) => menuOfValues(route, `slice.${attribute}`, attribute, values)),
    ...objects.strata.map(({ attribute, values }) =>
      menuOfValues(route, `stratum.${attribute}`, `Objects' ${attribute}`, values),
    ),
    searchBox(route, "search", "Image name"),
    data.pooled && checkbox(route, "under", "Include predictions under the threshold"),
  );
}

/**
 * Says so where the filters reach down to predictions that the page lacks.
 * @param {Filters} filters
 */
export function floorNote(filters) {
  const { floor } = sceneOf();
  if (floor === null) return null;
  const label = labelOf(filters.class);
  const thresholds = (label === undefined ? listed : [label]).map(thresholdOf);
  const isReached = filters.under === "1" || !data.pooled || thresholds.some((own) => own !== null && own <= floor);
  const which = data.isScored ? `Most false alarms that score ${scoreText(floor)} or less` : "Some false alarms";
  const text = `${which} did not fit into this page, so they are neither drawn nor counted here. The other views count them.`;
  return isReached ? html("p", { class: "note" }, text) : null;
}

/**
 * @param {Route} route
 * @returns {View}
 */
export function imagesView(route) {
  const { filters } = route;
  const title = sceneOf().isComparison ? "Changes" : "Images";
  const cards = gallery(filters);
  const pagerSlot = html("div");
  const heading = live(html("div"), () => {
    const picked = pick(filters);
    const { items, pager } = paged(route, picked.images, PER_PAGE);
    cards.show(picked, items);
    pagerSlot.replaceChildren(pager || "");
    return [html("h2", { id: "picked" }, picked.summary), floorNote(filters)];
  });
  const contents = caption(document.body.dataset.contents);
  const parts = [
    filterBar(route),
    slider(labelOf(filters.class)),
    heading,
    legend(),
    cards.element,
    pagerSlot,
    contents,
  ];
  return { title, ...joined(html("div"), ...parts) };
}
