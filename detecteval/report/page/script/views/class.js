// One class: why it stands where it does, its curves and counts at any threshold, and its worst images.

import { link } from "page/address.js";
import { changesTable } from "page/change_counts.js";
import { menu } from "page/controls.js";
import { data, labelOf, listed, nameOf } from "page/data.js";
import { button, caption, html, written } from "page/dom.js";
import { explorer } from "page/explorer.js";
import { gallery } from "page/gallery.js";
import { legend } from "page/legend.js";
import { joined, live } from "page/panels.js";
import { pick } from "page/picking.js";
import { capitalised, whole } from "page/words.js";

const WORST_IMAGES = 4;
const MOST_PRINTED = 80;

/** @param {string} name */
function worstImages(name) {
  const filters = { class: name };
  const cards = gallery(filters);
  const view = data.scene?.isComparison ? "changes" : "images";
  const summary = live(caption(), () => {
    const picked = pick(filters);
    cards.show(picked, picked.images.slice(0, WORST_IMAGES));
    return [`${picked.summary}. `, picked.images.length > 0 && link("See them all", view, filters)];
  });
  const heading = html("h3", {}, data.scene?.isComparison ? `Lost by ${data.scene.models[1]?.name}` : "Worst images");
  return joined(html("section", { class: "worst" }, heading), summary, cards.element, legend());
}

/** @param {number} label */
function classSection(label) {
  const { name, sentence, why, charts, tables, dial } = data.classes[label];
  const curves = explorer(label, charts);
  const images = data.scene && worstImages(name);
  // The slider stays in sight for as long as its parent does, so the images go inside that.
  const following = joined(curves.element, images);
  const section = joined(
    html("article", {}, html("h2", {}, name)),
    Boolean(sentence) && html("p", { class: "verdict" }, `${name} ${sentence}`),
    Boolean(why) && written(why),
    Boolean(data.scene?.isComparison) && changesTable(name),
    following,
    Boolean(tables && dial) && html("h3", {}, "With intervals, at the report's threshold"),
    written(tables),
  );
  return { element: section.element, update: () => [curves, section].forEach((panel) => panel.update?.()) };
}

/**
 * @param {Route} route
 * @returns {View}
 */
export function classView(route) {
  const label = labelOf(route.filters.name) ?? data.weakestFirst[0];
  const place = data.weakestFirst.indexOf(label);
  const neighbour = (/** @type {string} */ text, /** @type {number | undefined} */ other) =>
    other !== undefined && link(text, "class", { name: nameOf(other) });
  const choices = listed.map((one) => /** @type {[string, string]} */ ([nameOf(one), nameOf(one)]));
  const bar = html(
    "div",
    { class: "filters" },
    menu(route, "name", capitalised(data.noun), choices, nameOf(label)),
    neighbour("← Weaker", data.weakestFirst[place - 1]),
    neighbour("Stronger →", data.weakestFirst[place + 1]),
    link("All on one page, to print", "classes"),
  );
  return { title: nameOf(label), ...joined(html("div"), listed.length > 1 && bar, classSection(label)) };
}

/** @returns {View} */
export function allClassesView() {
  const labels = [...data.weakestFirst.subarray(0, MOST_PRINTED)];
  const cut = `These are the ${labels.length} weakest of ${whole(listed.length)}.`;
  const bar = html(
    "div",
    { class: "filters" },
    button("Print", () => print()),
  );
  const top = [bar, labels.length < listed.length && caption(cut)];
  return { title: "All classes", ...joined(html("div", { class: "for-print" }), ...top, ...labels.map(classSection)) };
}
