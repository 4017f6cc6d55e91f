// Where a row lies, and the path that draws it. It is a box, a polygon, or a point that may have a reach.

/** @param {Drawn} side */
export function hasShapes({ box, corners }) {
  return Boolean(box ?? corners);
}

/** @param {Drawn} side */
export function hasPoints({ cornerCount }) {
  return cornerCount === 1;
}

/**
 * @param {Drawn} side
 * @param {number} index
 * @returns {Spot[]} None, for a box.
 */
export function cornersOf({ corners, cornerCount = 0 }, index) {
  if (!corners) return [];
  const first = 2 * cornerCount * index;
  return Array.from({ length: cornerCount }, (_, at) => ({
    x: corners[first + 2 * at],
    y: corners[first + 2 * at + 1],
  }));
}

/**
 * @param {Frame[]} boxes
 * @returns {Frame}
 */
export function boxAround(boxes) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    [left, right] = [Math.min(left, x, x + width), Math.max(right, x, x + width)];
    [top, bottom] = [Math.min(top, y, y + height), Math.max(bottom, y, y + height)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/**
 * The upright box around all that is drawn of a row.
 * @param {Drawn} side
 * @param {number} index
 * @returns {Frame}
 */
export function boxOf(side, index) {
  if (side.corners) {
    const reach = side.reach?.[index] ?? 0;
    const square = { width: 2 * reach, height: 2 * reach };
    return boxAround(cornersOf(side, index).map(({ x, y }) => ({ x: x - reach, y: y - reach, ...square })));
  }
  const [x, y, width, height] = side.box?.subarray(4 * index, 4 * index + 4) ?? [0, 0, 0, 0];
  return { x, y, width, height };
}

/**
 * @param {Drawn} side
 * @param {number} index
 * @returns {Spot}
 */
export function centreOf(side, index) {
  const { x, y, width, height } = boxOf(side, index);
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * Whether a place is inside what is drawn of a row.
 * @param {Mark} mark
 * @param {Spot} place
 */
export function covers({ side, index }, { x, y }) {
  const corners = cornersOf(side, index);
  if (hasPoints(side)) return Math.hypot(x - corners[0].x, y - corners[0].y) <= (side.reach?.[index] ?? 0);
  if (corners.length === 0) {
    const box = boxOf(side, index);
    return box.x <= x && x <= box.x + box.width && box.y <= y && y <= box.y + box.height;
  }
  const crossedToTheRight = corners.filter((from, at) => {
    const to = corners[(at + 1) % corners.length];
    return from.y > y !== to.y > y && x < from.x + ((y - from.y) / (to.y - from.y)) * (to.x - from.x);
  });
  return crossedToTheRight.length % 2 === 1;
}

/**
 * @param {Spot} centre
 * @param {number} radius
 */
function circle({ x, y }, radius) {
  const half = (/** @type {number} */ across) => `a${radius} ${radius} 0 0 0 ${across} 0`;
  return `M${x - radius} ${y}${half(2 * radius)}${half(-2 * radius)}Z`;
}

/**
 * The paths of a mark, by the class that styles each. That of a box also serves what is drawn in a box's place.
 * @param {Mark} mark
 * @returns {Record<string, string>}
 */
export function outlineOf(mark) {
  const { side, index } = mark;
  if (!side.corners) return boxAndLines(mark);
  const corners = cornersOf(side, index);
  const start = `M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}`;
  if (!hasPoints(side)) return { box: `${start}Z` };
  return { box: side.reach?.[index] ? circle(corners[0], side.reach[index]) : "", spot: `${start}h0` };
}

/** @param {Mark} mark */
function boxAndLines({ side, index, role }) {
  const lines = side.outlines?.lines.subarray(4 * side.outlines.starts[index], 4 * side.outlines.starts[index + 1]);
  const path = { lines: "", points: "", box: "" };
  for (let start = 0; lines && start < lines.length; start += 4) {
    const [x, y, toX, toY] = lines.subarray(start, start + 4);
    path[x === toX && y === toY ? "points" : "lines"] += `M${x} ${y}L${toX} ${toY}`;
  }
  const { x, y, width, height } = boxOf(side, index);
  if (width === 0 && height === 0) path.points += `M${x} ${y}h0`;
  // A mask's edges are too short to show dashes, so an object keeps its box as well.
  if (!path.lines || role === "object") path.box = `M${x} ${y}h${width}v${height}h${-width}Z`;
  return path;
}
