// One image in large, with a list of its objects and predictions. A comparison shows both models.

import { link } from "page/address.js";
import { checkbox } from "page/controls.js";
import { data, labelOf, sceneOf } from "page/data.js";
import { button, caption, fill, html, set, svg } from "page/dom.js";
import { frameAround } from "page/frames.js";
import { legend } from "page/legend.js";
import { lettering } from "page/lettering.js";
import { detailsOf, marksOf, titleOf } from "page/marks.js";
import { joined, live } from "page/panels.js";
import { comparedModel, pick } from "page/picking.js";
import { picture } from "page/picture.js";
import { pointer } from "page/pointing.js";
import { hasShapes, outlineOf } from "page/shapes.js";
import { slider } from "page/slider.js";
import { floorNote } from "page/views/images.js";
import { counted, whole } from "page/words.js";
import { zoomer } from "page/zoom.js";

const PIXELS_PER_NAME = 40; // of the window's width; more names than that would cover each other
const MOST_LISTED = 300;

/** @param {Mark} mark */
const keyOf = ({ role, index }) => `${role[0]}${index}`;

/**
 * One model's picture and list.
 * @param {number} image
 * @param {ReturnType<typeof zoomer>} zoom
 * @param {Filters} filters
 */
function modelPane(image, zoom, filters) {
  const shown = picture(image, scaleLetters);
  const ring = svg("g");
  const letters = svg("g", { class: "letters" });
  const list = html("ul", { class: "mark-list" });
  let chosen = filters.mark;
  /** @type {Mark[]} */
  let marks = [];
  /** @type {Judged} */
  let judged;

  /** @type {ReturnType<typeof lettering>} */
  let names = () => [];
  const pixel = () => 1 / (shown.canvas.getScreenCTM()?.a || 1);

  function scaleLetters() {
    fill(letters, ...names(pixel()));
  }

  /** @param {Mark | undefined} mark */
  function choose(mark) {
    chosen = mark && keyOf(mark);
    const picked = marks.filter((one) => one.isPicked);
    const lettered = mark ? [mark] : picked.length <= innerWidth / PIXELS_PER_NAME ? picked : [];
    const parts = mark && hasShapes(mark.side) ? Object.entries(outlineOf(mark)) : [];
    fill(ring, ...parts.map(([part, d]) => d && svg("path", { class: `chosen ${part}`, d })));
    names = lettering(
      judged,
      lettered.filter(({ side }) => hasShapes(side)),
    );
    scaleLetters();
    // The list has room for only so many, but the chosen mark must tell its details.
    if (mark && !list.querySelector(`[value=${chosen}]`)) list.prepend(entryOf(mark));
    for (const entry of list.querySelectorAll("button")) set(entry, { "aria-pressed": String(entry.value === chosen) });
  }

  /** @param {Mark} mark */
  function entryOf(mark) {
    const entry = button("", () => {
      const isNew = chosen !== keyOf(mark);
      choose(isNew ? mark : undefined);
      zoom.moveTo(isNew && hasShapes(mark.side) ? frameAround(mark.side, mark.index, image) : undefined);
    });
    set(entry, { value: keyOf(mark), class: `${mark.look} ${mark.role}` });
    return html(
      "li",
      {},
      fill(entry, html("b", {}, titleOf(judged, mark)), html("small", {}, detailsOf(judged, mark))),
    );
  }

  /** @param {Pane} pane */
  function draw(pane) {
    judged = pane.judged;
    marks = marksOf(pane, image, filters.under === "1");
    // An image that the filters pick nothing in would otherwise be all faint.
    if (!marks.some((mark) => mark.isPicked))
      marks = marks.map((mark) => ({ ...mark, isPicked: mark.role !== "region" }));
    marks.sort((first, second) => Number(second.isPicked) - Number(first.isPicked));
    shown.draw(judged, marks);
    const more =
      marks.length > MOST_LISTED && html("li", {}, caption(`And ${whole(marks.length - MOST_LISTED)} more.`));
    fill(list, ...marks.slice(0, MOST_LISTED).map(entryOf), more);
    choose(marks.find((mark) => keyOf(mark) === chosen));
  }

  shown.canvas.lastChild?.before(ring); // under the marks, so that a point keeps its colour
  shown.canvas.append(letters);
  const markAt = pointer();
  new ResizeObserver(scaleLetters).observe(shown.element);
  zoom.attach(shown.canvas, (point) => {
    choose(markAt(marks, point, pixel()));
    const entry = /** @type {HTMLElement | null} */ (list.querySelector("[aria-pressed=true]"));
    if (entry) list.scrollTop = entry.offsetTop;
  });
  /** @param {Frame | undefined} part */
  function show(part) {
    shown.show(part);
    shown.canvas.classList.toggle("zoomed", Boolean(part));
    scaleLetters();
  }
  return { picture: shown, list, draw, show };
}

/**
 * @param {Filters} filters
 * @param {Picked} picked
 * @param {number} image
 */
function neighbours(filters, { images, summary }, image) {
  const { isComparison, images: all } = sceneOf();
  const place = images.indexOf(image);
  const others = { ...filters, name: undefined, mark: undefined };
  const to = (/** @type {string} */ text, /** @type {string} */ id, /** @type {number | undefined} */ other) =>
    other !== undefined && set(link(text, "image", { ...others, name: all.name[other] }), { id });
  return [
    link(summary, isComparison ? "changes" : "images", others),
    to("← Previous", "previous", images[place - 1]),
    place >= 0 && html("span", {}, `${whole(place + 1)} of ${whole(images.length)}`),
    to("Next →", "next", images[place + 1]),
  ];
}

/**
 * @param {Route} route
 * @returns {View}
 */
export function imageView(route) {
  const { filters } = route;
  const { images, isComparison, outlined, regions } = sceneOf();
  const title = filters.name ?? "";
  const image = images.name.indexOf(title);
  if (image < 0 || comparedModel(filters).covers?.[image] === 0)
    return { title, element: html("p", { class: "note" }, `This page has no image called ${title}.`) };

  const zoom = zoomer(image, (part) => panes.forEach((pane) => pane.show(part)));
  const models = pick(filters).panes.map((pane) => pane.judged.model);
  /** @type {ReturnType<typeof modelPane>[]} */
  const panes = models.map(() => modelPane(image, zoom, filters));
  const steps = live(html("nav", { class: "pager", "aria-label": "Images" }), () => {
    const picked = pick(filters);
    panes.forEach((pane, side) => pane.draw(picked.panes[side]));
    return neighbours(filters, picked, image);
  });
  const loadOriginals = () => panes.forEach((pane) => pane.picture.loadOriginal?.());
  const viewer = html("div", { class: isComparison ? "viewer both" : "viewer" });
  const hide = button(`Hide the ${data.words.plural}`, () =>
    fill(hide, `${viewer.classList.toggle("bare") ? "Show" : "Hide"} the ${data.words.plural}`),
  );
  const tools = html(
    "div",
    { class: "filters" },
    button("Zoom in", zoom.closer),
    button("Zoom out", zoom.farther),
    button("Whole", () => zoom.moveTo()),
    hide,
    panes[0].picture.loadOriginal && button("Load the original file", loadOriginals),
    data.pooled && checkbox(route, "under", "Include predictions under the threshold"),
  );
  const sides = panes.map((pane, side) =>
    html("div", { class: "side" }, isComparison && html("h3", {}, models[side].name), pane.picture.element, pane.list),
  );
  const attributes = images.slices.map(({ attribute, values, code }) => `${attribute}: ${values[code[image]]}`);
  const lacksOutlines = outlined !== null && image >= outlined;
  const parts = [
    html(
      "div",
      { class: "image-head" },
      html("h2", {}, `${title} `, html("small", {}, attributes.join(", "))),
      steps.element,
    ),
    slider(labelOf(filters.class)),
    fill(viewer, ...sides),
    tools,
    legend(),
    caption(
      "Scroll or pinch to zoom, and drag to move; or use +, −, 0 and the arrow keys. A line joins each prediction to its object.",
    ),
    lacksOutlines &&
      caption(`Only the ${counted(outlined, "worst image")} have their shapes in this page. Here, boxes stand in.`),
    regions && image >= regions.images && caption("This image's regions to ignore did not fit into the page."),
    live(html("div"), () => [floorNote(filters)]),
  ];
  const view = joined(html("div"), ...parts);
  return { title, element: view.element, update: () => [steps, view].forEach((panel) => panel.update?.()) };
}
