// Zooming and panning, by wheel, drag, pinch and keys. All of an image's canvases move together.

import { closestShare, frameOf, within } from "page/frames.js";

const STEP = 1.5;
const DRAG = 4; // pixels that a click may move
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {SVGSVGElement} canvas
 * @param {{clientX: number, clientY: number}} event
 */
function pointOf(canvas, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(canvas.getScreenCTM()?.inverse());
}

/**
 * @param {number} image
 * @param {(part: Frame | undefined) => void} show Undefined stands for the whole.
 */
export function zoomer(image, show) {
  /** @type {Frame | undefined} */
  let part;
  const present = () => part ?? frameOf(image);

  /** @param {Frame} [wanted] */
  function moveTo(wanted) {
    const whole = frameOf(image);
    part = wanted && wanted.width < whole.width ? within(wanted, whole) : undefined;
    show(part);
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [fixed] The point that stays where it is; by default, the centre.
   */
  function zoom(factor, fixed) {
    const { x, y, width, height } = present();
    const scale = Math.max(1 / factor, (closestShare(image) * frameOf(image).width) / width);
    const centre = fixed ?? { x: x + width / 2, y: y + height / 2 };
    const corner = { x: centre.x - (centre.x - x) * scale, y: centre.y - (centre.y - y) * scale };
    moveTo({ ...corner, width: width * scale, height: height * scale });
  }

  /** @type {(right: number, down: number) => void} */
  const pan = (right, down) => moveTo({ ...present(), x: present().x + right, y: present().y + down });

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") zoom(STEP);
    else if (event.key === "-") zoom(1 / STEP);
    else if (event.key === "0") moveTo();
    else if (arrow && part) pan((arrow[0] * part.width) / 8, (arrow[1] * part.height) / 8);
    else return;
    event.preventDefault();
  }

  /**
   * @param {SVGSVGElement} canvas
   * @param {(point: DOMPoint) => void} onClick
   */
  function attach(canvas, onClick) {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    let travelled = 0;
    canvas.tabIndex = 0;
    canvas.addEventListener("keydown", onKey);
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!part && event.deltaY >= 0) return; // the page may still scroll down past a whole image
        event.preventDefault();
        zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, pointOf(canvas, event));
      },
      { passive: false },
    );
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      travelled = 0;
    });
    canvas.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      travelled += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      const [from, to] = [pointOf(canvas, last), pointOf(canvas, event)];
      if (!other) return pan(from.x - to.x, from.y - to.y);
      const fixed = pointOf(canvas, other);
      zoom(Math.hypot(to.x - fixed.x, to.y - fixed.y) / Math.hypot(from.x - fixed.x, from.y - fixed.y), fixed);
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("click", (event) => travelled <= DRAG && onClick(pointOf(canvas, event)));
  }

  return { attach, moveTo, closer: () => zoom(STEP), farther: () => zoom(1 / STEP) };
}
