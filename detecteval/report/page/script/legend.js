// What the marks in the pictures mean.

import { sceneOf } from "page/data.js";
import { html, svg } from "page/dom.js";
import { withHalos } from "page/picture.js";
import { hasPoints } from "page/shapes.js";

export function legend() {
  const { objects, regions } = sceneOf();
  const entries = {
    "found object": "Found object",
    "missed object": "Missed object",
    "hit prediction": "Hit",
    "false prediction": "False alarm",
    "uncalled prediction": "Under the threshold",
    [hasPoints(objects) ? "ignored prediction" : "ignored object"]: "Ignored",
    ...(regions && { "ignored region": "Region to ignore" }),
  };
  const spans = Object.entries(entries).map(([look, text]) => {
    const sample = withHalos([sampleOf(look)]);
    return html(
      "span",
      {},
      svg("svg", { viewBox: "0 0 26 16", class: "picked", "aria-hidden": "true" }, ...sample),
      text,
    );
  });
  const notes = [
    objects.reach && "A circle is an object's reach.",
    objects.depth && "This is a projection along z: marks that meet here may lie far apart. Their details give z.",
  ];
  return html("p", { class: "legend marks" }, ...spans, ...notes.map((note) => note && html("span", {}, note)));
}

/** @param {string} look */
function sampleOf(look) {
  if (!hasPoints(sceneOf().objects)) return [`${look} box`, "M2 2h22v12H2Z"];
  return look.endsWith("region") ? [`${look} box`, "M6 8a7 7 0 0 0 14 0a7 7 0 0 0-14 0"] : [`${look} spot`, "M13 8h0"];
}
