// From an address's filters to the images, objects and predictions that they pick.

import { data, labelOf, sceneOf } from "page/data.js";
import { NONE, judge } from "page/outcomes.js";
import { changesSince, showsFor, unitOf } from "page/shows.js";
import { counted } from "page/words.js";

/** @param {Filters} filters */
export function comparedModel(filters) {
  const [baseline, ...others] = sceneOf().models;
  return others.find((model) => model.name === filters.model) ?? others[0] ?? baseline;
}

/**
 * The choices of "show", and the key of the chosen one.
 * @param {Filters} filters
 */
export function showOf(filters) {
  const shows = sceneOf().isComparison ? changesSince(judge()) : showsFor(filters, judge());
  const key = Object.keys(shows).find((name) => name === filters.show) ?? Object.keys(shows)[0];
  return { shows, key };
}

/**
 * Whether a row has the value that the filters ask for in each of these attributes.
 * @param {Coded[]} attributes
 * @param {string} prefix
 * @param {Filters} filters
 */
function having(attributes, prefix, filters) {
  const wanted = attributes.flatMap(({ attribute, values, code }) => {
    const value = filters[`${prefix}.${attribute}`];
    return value === undefined ? [] : [{ code, value: values.indexOf(value) }];
  });
  return (/** @type {number} */ row) => wanted.every(({ code, value }) => code[row] === value);
}

/**
 * @param {import("page/shows.js").Show} show
 * @param {number[]} images
 * @param {Int32Array} perImage
 */
function summaryOf({ noun, countsUnits }, images, perImage) {
  const count = countsUnits ? new Set(images.map(unitOf)).size : perImage.reduce((sum, own) => sum + own, 0);
  const where = countsUnits && data.unit === "image" ? "" : ` in ${counted(images.length, "image")}`;
  return counted(count, noun) + where;
}

/**
 * What a count of predictions must say beside its number.
 * @param {import("page/shows.js").Show} show
 * @param {boolean} asksForStratum
 * @param {boolean} takesUncalled
 */
function qualifierOf({ row }, asksForStratum, takesUncalled) {
  if (!row) return "";
  if (asksForStratum) return ", without predictions, since strata are of objects";
  return takesUncalled ? ", with the predictions under the threshold" : "";
}

/**
 * @param {Filters} filters
 * @returns {Picked}
 */
export function pick(filters) {
  const { images, objects, isComparison } = sceneOf();
  const judged = judge(comparedModel(filters));
  const { model } = judged;
  const { shows, key } = showOf(filters);
  const show = shows[key];
  const label = filters.class === undefined ? undefined : (labelOf(filters.class) ?? NONE);
  const search = (filters.search ?? "").toLowerCase();
  const isInSlice = having(images.slices, "slice", filters);
  const isInStratum = having(objects.strata, "stratum", filters);
  const asksForStratum = Object.keys(filters).some((name) => name.startsWith("stratum."));
  const takesUncalled = filters.under === "1" && !show.countsUnits;

  const pane = { judged, objects: new Uint8Array(objects.label.length), rows: new Uint8Array(model.label.length) };
  const perImage = new Int32Array(images.name.length);
  /** @type {(side: Side, image: number, picked: Uint8Array, test: (index: number) => boolean) => void} */
  const pickAmong = (side, image, picked, test) => {
    for (let index = side.starts[image]; index < side.starts[image + 1]; index++) {
      if ((label === undefined || side.label[index] === label) && test(index)) {
        picked[index] = 1;
        perImage[image]++;
      }
    }
  };
  const { object: objectTest, row: rowTest } = show;
  const searched = [...images.name.keys()].filter(
    (image) => model.covers?.[image] !== 0 && isInSlice(image) && images.name[image].toLowerCase().includes(search),
  );
  for (const image of searched) {
    if (objectTest) pickAmong(objects, image, pane.objects, (index) => objectTest(judged, index) && isInStratum(index));
    if (rowTest && !asksForStratum) {
      pickAmong(model, image, pane.rows, (row) => (takesUncalled || judged.called[row] === 1) && rowTest(judged, row));
    }
  }

  const keepsEmpty = key === "all" && label === undefined && !asksForStratum;
  const shown = searched.filter((image) => keepsEmpty || perImage[image] > 0);
  shown.sort((first, second) => perImage[second] - perImage[first]);
  const before = { ...pane, judged: judge(), rows: new Uint8Array(judge().called.length) };
  return {
    panes: isComparison ? [before, pane] : [pane],
    images: shown,
    perImage,
    summary: summaryOf(show, shown, perImage) + qualifierOf(show, asksForStratum, takesUncalled),
  };
}
