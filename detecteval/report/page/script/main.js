// Shows the view that the address names, and keeps the two in step.

import { addressOf, routeOf } from "page/address.js";
import { data, listed } from "page/data.js";
import { byId, fill, set } from "page/dom.js";
import { adopt, asFilters, isChanged, onChange, reset } from "page/thresholds.js";
import { allClassesView, classView } from "page/views/class.js";
import { imageView } from "page/views/image.js";
import { imagesView } from "page/views/images.js";
import { labelsView } from "page/views/labels.js";
import { overviewView } from "page/views/overview.js";

const SETTLED = 200; // milliseconds; browsers limit how often the address may change
const main = byId("view");
const reportTitle = document.title;
const imagesTab = data.scene?.isComparison ? "changes" : "images";

/** @type {Record<string, {make: (route: Route, rewrite: (address: string) => void) => View, tab: string}>} */
const VIEWS = {
  overview: { make: overviewView, tab: "overview" },
  ...(listed.length > 0 && {
    class: { make: classView, tab: "class" },
    classes: { make: allClassesView, tab: "class" },
  }),
  ...(data.scene && { [imagesTab]: { make: imagesView, tab: imagesTab }, image: { make: imageView, tab: imagesTab } }),
  ...(data.suspects && { labels: { make: labelsView, tab: "labels" } }),
};

/** @type {View | undefined} */
let shown;
let frame = 0;
let timer = 0;

/** @param {string} address */
function withThresholds(address) {
  const { view, filters } = routeOf(address);
  return addressOf(view, { ...filters, ...asFilters() });
}

/**
 * Puts the thresholds into the address. An entry of the history that has a state has been shown before.
 * @param {string} [address]
 */
function rewrite(address = location.hash) {
  history.replaceState({ scroll: scrollY }, "", withThresholds(address));
}

function rewriteSoon() {
  const address = location.hash;
  clearTimeout(timer);
  timer = setTimeout(() => location.hash === address && rewrite(), SETTLED);
}

function update() {
  shown?.update?.();
  byId("moved").hidden = !isChanged();
}

/**
 * @param {string} tab
 * @param {string} title
 */
function announce(tab, title) {
  document.title = tab === "overview" ? reportTitle : `${title} · ${reportTitle}`;
  for (const link of byId("tabs").children) set(link, { "aria-current": link.id === `tab-${tab}` && "page" });
}

/**
 * A control that changed a filter keeps the focus, and the page its place. Otherwise the view is read from its top.
 * @param {string | undefined} focusedId
 */
function settle(focusedId) {
  const control = main.querySelector(`#${CSS.escape(focusedId || main.id)}`);
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
  else if (document.activeElement === document.body) main.focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? (control ? scrollY : 0));
}

function show() {
  const { thresholds, ...route } = routeOf();
  // Going back does not undo the thresholds, since one chooses them class by class. A new address may set them.
  if (!shown || (!history.state && Object.keys(thresholds).length > 0)) adopt(thresholds);
  const { make, tab } = Object.hasOwn(VIEWS, route.view) ? VIEWS[route.view] : VIEWS.overview;
  const focusedId = document.activeElement?.id;
  const isFirst = !shown;
  shown = make(route, rewrite);
  fill(main, shown.element);
  update();
  announce(tab, shown.title);
  if (!isFirst) settle(focusedId);
  rewrite();
}

onChange(() => {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(update);
  rewriteSoon();
});
// A link that is copied, or opened in another tab, must lead to the count that it shows.
for (const type of ["pointerdown", "focusin", "click"]) {
  main.addEventListener(type, ({ target }) => {
    const link = target instanceof Element ? target.closest("a") : null;
    if (link) set(link, { href: withThresholds(link.hash) });
  });
}
history.scrollRestoration = "manual";
byId("reset").addEventListener("click", reset);
addEventListener("scroll", rewriteSoon, { passive: true });
addEventListener("hashchange", show);
document.body.classList.add("scripted");
show();
