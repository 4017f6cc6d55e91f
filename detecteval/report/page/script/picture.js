// One image with its marks. Objects are dashed and predictions solid, so no outcome rests on colour alone.

import { sceneOf } from "page/data.js";
import { fill, html, set, svg } from "page/dom.js";
import { aimOf, boxOf } from "page/marks.js";
import { NONE, rowsIn } from "page/outcomes.js";

/** @type {Map<number, HTMLElement>} The reduced copies, by image. */
const copies = new Map();
for (const copy of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("script[data-image]"))) {
  copies.set(Number(copy.dataset.image), copy);
}

/** @type {Map<number, number[]>} Of the linked files that have loaded, by image. */
const measured = new Map();

/**
 * The truth's size comes first, since the file may be a scaled copy. Without any, the boxes' extent serves.
 * @param {number} image
 * @returns {Frame}
 */
export function frameOf(image) {
  const { images, objects, models } = sceneOf();
  const stated = [...images.size.subarray(2 * image, 2 * image + 2)];
  const ofFile = copies.get(image)?.dataset.size?.split(" ").map(Number) ?? measured.get(image);
  const size = stated.every((side) => side > 0) ? stated : ofFile;
  if (size) return { x: 0, y: 0, width: size[0], height: size[1] };
  const boxes = [objects, ...models].flatMap((side) => rowsIn(side, image).map((index) => boxOf(side, index)));
  const width = boxes.reduce((most, box) => Math.max(most, box.x + box.width), 0);
  const height = boxes.reduce((most, box) => Math.max(most, box.y + box.height), 0);
  return { x: 0, y: 0, width: 1.05 * width || 1, height: 1.05 * height || 1 };
}

/**
 * @param {Frame} box
 * @param {number} image
 * @returns {Frame} A part of the image that shows the box in its surroundings.
 */
export function frameAround(box, image) {
  const whole = frameOf(image);
  const share = Math.min(1, Math.max(0.2, (2.2 * box.width) / whole.width, (2.2 * box.height) / whole.height));
  const [width, height] = [share * whole.width, share * whole.height];
  return within({ x: box.x + (box.width - width) / 2, y: box.y + (box.height - height) / 2, width, height }, whole);
}

/**
 * @param {Frame} part
 * @param {Frame} whole
 * @returns {Frame}
 */
export function within(part, whole) {
  const x = Math.max(0, Math.min(part.x, whole.width - part.width));
  const y = Math.max(0, Math.min(part.y, whole.height - part.height));
  return { ...part, x, y };
}

/** @param {Mark} mark */
export function outlineOf({ side, index }) {
  const lines = side.outlines?.lines.subarray(4 * side.outlines.starts[index], 4 * side.outlines.starts[index + 1]);
  const path = { lines: "", points: "", box: "" };
  for (let start = 0; lines && start < lines.length; start += 4) {
    const [x, y, toX, toY] = lines.subarray(start, start + 4);
    path[x === toX && y === toY ? "points" : "lines"] += `M${x} ${y}L${toX} ${toY}`;
  }
  const { x, y, width, height } = boxOf(side, index);
  if (width === 0 && height === 0) path.points += `M${x} ${y}h0`;
  // A mask's edges are too short to show dashes, so an object keeps its box as well.
  if (!path.lines || side === sceneOf().objects) path.box = `M${x} ${y}h${width}v${height}h${-width}Z`;
  return path;
}

/**
 * A line between the centres of a prediction and its object.
 * @param {Judged} judged
 * @param {Mark} mark
 */
function tieOf(judged, { index, isObject }) {
  const object = isObject ? NONE : aimOf(judged, index);
  if (object === NONE) return "";
  const boxes = [boxOf(judged.model, index), boxOf(sceneOf().objects, object)];
  return `M${boxes.map((box) => `${box.x + box.width / 2} ${box.y + box.height / 2}`).join("L")}`;
}

/**
 * All marks of one look share a path, which keeps crowded images quick. The picked ones lie on top.
 * @param {Judged} judged
 * @param {Mark[]} marks
 */
function layersOf(judged, marks) {
  return [false, true].map((isPicked) => {
    /** @type {Map<string, string>} */
    const paths = new Map();
    for (const mark of marks.filter((one) => one.isPicked === isPicked)) {
      for (const [part, path] of Object.entries({ ...outlineOf(mark), tie: tieOf(judged, mark) })) {
        const look = `${mark.look} ${part} ${mark.isObject ? "object" : "prediction"}`;
        if (path) paths.set(look, (paths.get(look) ?? "") + path);
      }
    }
    const drawn = (/** @type {string} */ layer) =>
      [...paths].map(([look, d]) => svg("path", { class: `${look} ${layer}`, d }));
    return svg("g", { class: isPicked ? "picked" : "unpicked" }, ...drawn("halo"), ...drawn("ink"));
  });
}

/**
 * @param {number} image
 * @param {() => void} onMeasured Called if the file turns out to give the image another frame.
 */
export function picture(image, onMeasured = () => {}) {
  const { images } = sceneOf();
  const ground = svg("rect", { class: "ground" });
  const photo = svg("image", { preserveAspectRatio: "none" });
  const layers = svg("g");
  const canvas = svg("svg", { role: "img", "aria-label": images.name[image] }, ground, photo, layers);
  const notice = html("span", { class: "notice" });
  /** @type {Frame | undefined} */
  let part;

  /** @param {Frame} [wanted] By default, the whole. */
  function show(wanted) {
    part = wanted;
    const whole = frameOf(image);
    const { x, y, width, height } = part ?? whole;
    set(canvas, { viewBox: `${x} ${y} ${width} ${height}` });
    for (const sheet of [ground, photo]) set(sheet, { ...whole });
  }

  /** @param {string} link */
  function load(link) {
    const file = new Image();
    file.onload = () => {
      measured.set(image, [file.naturalWidth, file.naturalHeight]);
      set(photo, { href: link });
      show(part);
      onMeasured();
    };
    file.onerror = () => fill(notice, "The image file is not where it was when the report was made.");
    file.src = link;
  }

  /**
   * @param {Judged} judged
   * @param {Mark[]} marks
   */
  function draw(judged, marks) {
    fill(
      layers,
      ...layersOf(
        judged,
        marks.filter(({ side }) => side.box),
      ),
    );
    if (!judged.model.box) fill(notice, "The predictions' boxes were not kept.");
  }

  const copy = copies.get(image)?.textContent;
  const link = images.link[image];
  if (copy) set(photo, { href: copy });
  else if (link) load(link);
  show();
  return {
    element: html(
      "div",
      { class: copy || link || sceneOf().objects.box ? "picture" : "picture blank" },
      canvas,
      notice,
    ),
    canvas,
    show,
    /** Only where a copy is shown in place of a file that can be linked. */
    loadOriginal: copy && link ? () => load(link) : null,
    draw,
  };
}

export function legend() {
  const entries = {
    "found object": "Found object",
    "missed object": "Missed object",
    "hit prediction": "Hit",
    "false prediction": "False alarm",
    "uncalled prediction": "Under the threshold",
    "ignored object": "Ignored",
  };
  const spans = Object.entries(entries).map(([look, text]) => {
    const sample = ["halo", "ink"].map((layer) => svg("path", { class: `${look} box ${layer}`, d: "M2 2h22v12H2Z" }));
    return html(
      "span",
      {},
      svg("svg", { viewBox: "0 0 26 16", class: "picked", "aria-hidden": "true" }, ...sample),
      text,
    );
  });
  return html("p", { class: "legend marks" }, ...spans);
}
