// How many objects each model of a comparison lost and gained.

import { link } from "page/address.js";
import { sceneOf } from "page/data.js";
import { html, table } from "page/dom.js";
import { pick } from "page/picking.js";
import { whole } from "page/words.js";

/** @param {string} [name] Of a class; by default, of all. */
export function changesTable(name) {
  const [baseline, ...others] = sceneOf().models;
  const rows = others.map((model) => {
    const counts = ["lost", "gained"].map((show) => {
      const filters = { model: model.name, show, class: name };
      const count = pick(filters).perImage.reduce((sum, own) => sum + own, 0);
      return count > 0 ? link(whole(count), "changes", filters) : "0";
    });
    return [model.name, ...counts];
  });
  const title = `Objects, against ${baseline.name}`;
  return html("div", { class: "blocks" }, table(title, ["model", "lost", "gained"], rows));
}
