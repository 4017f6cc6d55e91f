// The template has written the overview. This adds what follows the thresholds.

import { changesTable } from "page/change_counts.js";
import { arrangeClasses } from "page/class_table.js";
import { data } from "page/data.js";
import { byId, fill } from "page/dom.js";
import { explorer } from "page/explorer.js";

const element = byId("first-view");
const slot = byId("overview-explorer");

/**
 * @param {Route} route
 * @param {(address: string) => void} rewrite
 * @returns {View}
 */
export function overviewView({ filters }, rewrite) {
  const panel =
    data.sole === null ? explorer(undefined, data.charts) : explorer(data.sole, data.classes[data.sole].charts);
  fill(slot, data.scene?.isComparison && changesTable(), panel.element);
  arrangeClasses(filters, rewrite);
  return { title: "Overview", element, update: panel.update };
}
