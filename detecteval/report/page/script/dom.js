// Making elements. Text is always set as text, so users' names can never become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(set(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element ${id}.`);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(text, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

/** @param {Child[]} children */
export function caption(...children) {
  return html("p", { class: "caption" }, ...children);
}

/**
 * The first cell of each row is its heading.
 * @param {string} title
 * @param {Child[]} header
 * @param {Child[][]} rows
 * @param {Attributes} attributes
 */
export function table(title, header, rows, attributes = {}) {
  const head = html("tr", {}, ...header.map((cell) => html("th", { scope: "col" }, cell)));
  const body = rows.map(([first, ...cells]) =>
    html("tr", {}, html("th", { scope: "row" }, first), ...cells.map((cell) => html("td", {}, cell))),
  );
  const parts = [title && html("caption", {}, title), header.length > 0 && html("thead", {}, head)];
  return html("div", { class: "table" }, html("table", attributes, ...parts, html("tbody", {}, ...body)));
}

/** @param {string} escaped The tables and paragraphs that Python wrote. */
export function written(escaped) {
  const element = html("div", { class: "blocks" });
  element.innerHTML = escaped;
  return element;
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function download(name, text, type) {
  const address = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
