// One image with its marks. Objects are dashed and predictions solid, so no outcome rests on colour alone.

import { data, sceneOf } from "page/data.js";
import { fill, html, set, svg } from "page/dom.js";
import { fileSizes, frameOf } from "page/frames.js";
import { aimOf } from "page/marks.js";
import { NONE } from "page/outcomes.js";
import { centreOf, hasShapes, outlineOf } from "page/shapes.js";

/** @type {Map<number, HTMLElement>} The reduced copies, by image. */
const copies = new Map();
for (const copy of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("script[data-image]"))) {
  copies.set(Number(copy.dataset.image), copy);
  fileSizes.set(Number(copy.dataset.image), (copy.dataset.size ?? "").split(" ").map(Number));
}

/**
 * A line between the centres of a prediction and its object.
 * @param {Judged} judged
 * @param {Mark} mark
 */
function tieOf(judged, { index, role }) {
  const object = role === "prediction" ? aimOf(judged, index) : NONE;
  if (object === NONE) return "";
  const ends = [centreOf(judged.model, index), centreOf(sceneOf().objects, object)];
  return `M${ends.map(({ x, y }) => `${x} ${y}`).join("L")}`;
}

/**
 * All marks of one look share a path, which keeps crowded images quick. The picked ones lie on top.
 * @param {Judged} judged
 * @param {Mark[]} marks
 */
function layersOf(judged, marks) {
  const layers = [false, true].map((isPicked) => {
    /** @type {Map<string, string>} */
    const paths = new Map();
    for (const mark of marks.filter((one) => one.isPicked === isPicked)) {
      for (const [part, path] of Object.entries({ ...outlineOf(mark), tie: tieOf(judged, mark) })) {
        const look = `${mark.look} ${part} ${mark.role}`;
        if (path) paths.set(look, (paths.get(look) ?? "") + path);
      }
    }
    return { class: isPicked ? "picked" : "unpicked", paths: [...paths] };
  });
  // Predicted points lie above all else, since a true one at the same place would hide them.
  return [false, true].flatMap((isOnTop) =>
    layers.flatMap((layer) => {
      const paths = layer.paths.filter(([look]) => look.endsWith("spot prediction") === isOnTop);
      return paths.length > 0 ? [svg("g", { class: layer.class }, ...withHalos(paths))] : [];
    }),
  );
}

/** @param {string[][]} paths Each one's look and its line. */
export function withHalos(paths) {
  return ["halo", "ink"].flatMap((layer) => paths.map(([look, d]) => svg("path", { class: `${look} ${layer}`, d })));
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
      if (!copies.has(image)) fileSizes.set(image, [file.naturalWidth, file.naturalHeight]);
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
        marks.filter(({ side }) => hasShapes(side)),
      ),
    );
    if (!hasShapes(judged.model)) fill(notice, `The predictions' ${data.words.plural} were not kept.`);
  }

  const copy = copies.get(image)?.textContent;
  const link = images.link[image];
  if (copy) set(photo, { href: copy });
  else if (link) load(link);
  show();
  return {
    element: html(
      "div",
      { class: copy || link || hasShapes(sceneOf().objects) ? "picture" : "picture blank" },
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
