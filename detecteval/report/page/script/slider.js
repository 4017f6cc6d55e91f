// The slider that moves one class's threshold, or that of all.

import { nameOf } from "page/data.js";
import { button, download, html, set } from "page/dom.js";
import { asFile, choose, dialOf, isChanged, reset, shownThresholdOf, stopOf } from "page/thresholds.js";
import { thresholdText } from "page/words.js";

/**
 * @param {number | undefined} label Undefined stands for all classes.
 * @returns {Panel | null}
 */
export function slider(label) {
  const stops = dialOf(label)?.columns.threshold;
  if (!stops) return null;
  const input = html("input", { type: "range", min: 0, max: stops.length - 1, autocomplete: "off" });
  input.addEventListener("input", () => choose(label, stops[input.valueAsNumber]));
  const output = html("b", { "data-key": "threshold" });
  const resetAndStay = () => {
    reset();
    input.focus(); // the button turns itself off, and would take the keyboard's place with it
  };
  const back = button("Reset", resetAndStay, { title: "Return every class to the report's threshold" });
  const save = button("Download thresholds", () => download("chosen-thresholds.json", asFile(), "application/json"), {
    title: "Every class's present threshold, as a file that the option thresholds-from reads",
  });
  const subject = label === undefined ? "all classes" : nameOf(label);

  function update() {
    const threshold = shownThresholdOf(label);
    const absent = label === undefined ? "each its own" : "none";
    output.textContent = threshold === null ? absent : thresholdText(threshold);
    if (stopOf(label) >= 0) input.valueAsNumber = stopOf(label);
    set(input, { "aria-label": `Threshold of ${subject}`, "aria-valuetext": output.textContent });
    back.disabled = !isChanged();
  }

  const name = html("span", { class: "name" }, `Threshold of ${subject}: `, output);
  return { element: html("div", { class: "slider" }, name, input, html("span", {}, back, save)), update };
}
