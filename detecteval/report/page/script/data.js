// Reads what page/packing.py wrote.

const ARRAYS = { i1: Int8Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };

/** @param {string} part */
function bytesOf(part) {
  const encoded = document.getElementById(`data-${part}`)?.textContent ?? "";
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(encoded); // many times as fast, where a browser has it
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** @param {string} part */
function inflated(part) {
  return new Response(new Blob([bytesOf(part)]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** @returns {Promise<Data>} */
async function unpack() {
  const [text, deflated] = await Promise.all([inflated("document").text(), inflated("deflated").arrayBuffer()]);
  const buffers = { deflated, plain: bytesOf("plain").buffer };
  return JSON.parse(text, (_, value) => {
    /** @type {[keyof ARRAYS, keyof buffers, number, number] | undefined} */
    const reference = value?.$;
    if (!reference) return value;
    const [type, part, start, length] = reference;
    return new ARRAYS[type](buffers[part], start, length);
  });
}

export const data = await unpack();

const labels = new Map(data.classes.map((part, label) => [part.name, label]));

/** The labels of the classes that have objects or predictions. */
export const listed = [...data.classes.keys()].filter((label) => data.classes[label].isListed);

/** @param {string | undefined} name */
export function labelOf(name) {
  return name === undefined ? undefined : labels.get(name);
}

/** @param {number} label */
export function nameOf(label) {
  return data.classes[label].name;
}

/** For the views that exist only where there is one. */
export function sceneOf() {
  if (!data.scene) throw new Error("This result has no images.");
  return data.scene;
}
