// A line chart, with a marker that follows the threshold.

import { fill, html, set, svg } from "page/dom.js";
import { scoreText } from "page/words.js";

const WIDTH = 300;
const HEIGHT = 220;
const LEFT = 46;
const RIGHT = 288;
const TOP = 8;
const BOTTOM = 182;
const SHARES = [0, 0.25, 0.5, 0.75, 1];

const across = (/** @type {number} */ share) => (LEFT + share * (RIGHT - LEFT)).toFixed(1);
const down = (/** @type {number} */ share) => (BOTTOM - share * (BOTTOM - TOP)).toFixed(1);

/**
 * Where a value lies on the chart's x axis, from 0 to 1.
 * @param {Chart} chart
 * @param {number} value
 */
function placeOf({ rates, stops }, value) {
  if (stops) return stops.indexOf(value) / Math.max(1, stops.length - 1);
  if (!rates) return value;
  const [low, high] = rates;
  return Math.log(Math.min(Math.max(value, low), high) / low) / Math.log(high / low);
}

/** @param {Chart} chart */
function ticksOf({ rates, stops }) {
  if (stops) return [...new Set([0, 0.5, 1].map((share) => stops[Math.round(share * (stops.length - 1))]))];
  if (!rates) return SHARES;
  const step = 2 ** Math.ceil(Math.log2(rates[1] / rates[0]) / 5);
  const ticks = [];
  for (let rate = 2 * rates[0]; rate < rates[1]; rate *= step) ticks.push(rate);
  return ticks;
}

/** @param {Chart} chart */
function axes(chart) {
  const parts = SHARES.flatMap((share) => [
    svg("path", { class: "grid", d: `M${LEFT} ${down(share)}H${RIGHT}` }),
    svg("text", { x: LEFT - 4, y: down(share), dy: "0.35em", "text-anchor": "end" }, String(share)),
  ]);
  for (const tick of ticksOf(chart)) {
    const place = placeOf(chart, tick);
    const anchor = place === 1 ? "end" : "middle";
    parts.push(
      svg("path", { class: "grid", d: `M${across(place)} ${TOP}V${BOTTOM}` }),
      svg("text", { x: across(place), y: BOTTOM + 14, "text-anchor": anchor }, scoreText(tick)),
    );
  }
  const turned = `translate(9 ${down(0.5)}) rotate(-90)`;
  parts.push(
    svg("text", { x: across(0.5), y: HEIGHT - 6, "text-anchor": "middle" }, chart.x),
    svg("text", { transform: turned, "text-anchor": "middle" }, chart.y),
  );
  return parts;
}

/** @param {Series} series */
function pathOf({ style, x, y }) {
  const points = Array.from(x, (_, index) => [x[index], y[index]])
    .filter((point) => point.every(Number.isFinite))
    .map(([left, height]) => `${across(left)} ${down(height)}`);
  if (points.length === 0) return "";
  if (style === "dots") return points.map((point) => `M${point}h0`).join("");
  if (style === "area") return `M${across(0)} ${down(0)}L${points.join("L")}V${down(0)}Z`;
  return `M${points.join("L")}h0`;
}

/**
 * Lines differ in their dashes as well as in colour.
 * @param {Series[]} all
 * @param {Series} series
 */
function lookOf(all, series) {
  const lines = all.filter(({ style }) => style === "line");
  return series.style === "line" ? `line line-${lines.indexOf(series)}` : series.style;
}

/**
 * @param {Series[]} all
 * @param {Series} series
 */
function legendEntry(all, series) {
  const samples = { line: "M1 5h22", guide: "M1 5h22", dots: "M12 5h0", area: "M1 0h22v10H1Z" };
  const sample = svg("path", { class: lookOf(all, series), d: samples[series.style] });
  return html("span", {}, svg("svg", { viewBox: "0 0 24 10", "aria-hidden": "true" }, sample), series.name);
}

/**
 * @param {Chart} chart
 * @param {() => Reading | null} read The numbers at the present threshold.
 * @returns {Panel}
 */
export function lineChart(chart, read = () => null) {
  const { series } = chart;
  const marker = svg("g", { class: "marker" });
  const curves = series.map((one) => svg("path", { class: lookOf(series, one), d: pathOf(one) }));
  const description = `${chart.title}: ${chart.y} against ${chart.x}`;
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description };
  const element = html(
    "figure",
    { class: "chart" },
    html("figcaption", {}, chart.title),
    svg("svg", frame, ...axes(chart), ...curves, marker),
    html("div", { class: "legend" }, ...series.map((one) => legendEntry(series, one))),
  );

  function update() {
    const reading = read() ?? {};
    const [x, y] = (chart.marker ?? ["threshold"]).map((key) => reading[key]);
    fill(set(marker, { "data-x": x, "data-y": y }));
    if (chart.stops?.includes(x)) {
      marker.append(svg("path", { d: `M${across(placeOf(chart, x))} ${TOP}V${BOTTOM}` }));
    } else if (Number.isFinite(x) && Number.isFinite(y)) {
      marker.append(svg("circle", { cx: across(placeOf(chart, x)), cy: down(y), r: 5 }));
    }
  }

  return { element, update };
}

/**
 * Some of a dial's columns against its stops, which are spaced evenly whatever their scale.
 * @param {Dial} dial
 * @param {Chart["counts"]} counts
 * @param {Record<string, string>} names By column.
 * @returns {Chart}
 */
export function byThreshold({ columns }, counts, names) {
  const stops = columns.threshold;
  const x = Array.from(stops, (_, stop) => stop / Math.max(1, stops.length - 1));
  /** @type {Series[]} */
  const series = Object.entries(names).map(([key, name]) => ({ name, style: "line", x, y: columns[key] }));
  return { title: "By threshold", counts, x: "Threshold", y: "Rate", series, stops };
}
