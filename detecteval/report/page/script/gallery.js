// Whole images as cards, each of which leads to the image in large.

import { addressOf } from "page/address.js";
import { sceneOf } from "page/data.js";
import { fill, html } from "page/dom.js";
import { marksOf } from "page/marks.js";
import { picture } from "page/picture.js";
import { whole } from "page/words.js";

const PAUSE = 80; // milliseconds

/** @param {Filters} filters */
export function gallery(filters) {
  const scene = sceneOf();
  const element = html("div", { class: scene.isComparison ? "gallery pairs" : "gallery" });
  /** @type {Map<number, ReturnType<typeof newCard>>} Kept while they show, so that a slider does not decode them anew. */
  let cards = new Map();
  let timer = 0;

  /**
   * @param {number} image
   * @param {Pane[]} panes
   */
  function newCard(image, panes) {
    const name = scene.images.name[image];
    const pictures = panes.map(() => picture(image));
    const count = html("b");
    const sides = pictures.map((shown, side) =>
      html(
        "div",
        {},
        scene.isComparison && html("span", { class: "model" }, panes[side].judged.model.name),
        shown.element,
      ),
    );
    const card = html(
      "a",
      { class: "card", href: addressOf("image", { ...filters, name }) },
      html("div", { class: "panes" }, ...sides),
      html("div", { class: "name" }, html("span", {}, name), count),
    );
    return { card, pictures, count };
  }

  /** @param {Mark} mark */
  const isWorthItsRoom = ({ look }) =>
    look !== "uncalled" || scene.isComparison || filters.under === "1" || /^(under|never-)/.test(filters.show ?? "");

  /**
   * @param {Picked} picked
   * @param {number[]} images
   */
  function draw({ panes, perImage }, images) {
    cards = new Map(images.map((image) => [image, cards.get(image) ?? newCard(image, panes)]));
    for (const [image, { pictures, count }] of cards) {
      panes.forEach((pane, side) => pictures[side].draw(pane.judged, marksOf(pane, image).filter(isWorthItsRoom)));
      count.textContent = whole(perImage[image]);
    }
    fill(element, ...[...cards.values()].map(({ card }) => card));
  }

  /**
   * Many pictures take longer to paint than a frame lasts, so they wait for a pause in the slider's movement.
   * @type {typeof draw}
   */
  function show(picked, images) {
    clearTimeout(timer);
    element.ariaBusy = String(cards.size > 0);
    if (cards.size === 0) return draw(picked, images);
    timer = setTimeout(() => {
      draw(picked, images);
      element.ariaBusy = "false";
    }, PAUSE);
  }

  return { element, show };
}
