// Where units and rows lie. `cells` has the grid's `centres` and a cell's `outline`, as x, y pairs.

/**
 * A frame stored at format 1 has no positions, and its scene has each row's offset in its cell.
 * @param {Scene} scene @param {Frame} frame @returns {Places}
 */
export function positions({ centres, offsets }, { units, positions }) {
  /** @param {number} axis */
  const along = (axis) =>
    Float32Array.from(units, (unit, i) =>
      positions ? positions[2 * i + axis] : centres[2 * unit + axis] + (offsets?.[2 * i + axis] ?? 0),
    );
  return { x: along(0), y: along(1) };
}

/** Axis ranges; y runs downwards. @param {Cells} cells @returns {Ranges} */
export function wholeMap({ extent: [[left, top], [right, bottom]] }) {
  return { x: [left, right], y: [bottom, top] };
}

/** @param {Pick<Cells, "centres">} cells @param {number} x @param {number} y */
export function unitAt({ centres }, x, y) {
  let [best, least] = [/** @type {number | null} */ (null), 0.75];
  for (let unit = 0; unit < centres.length / 2; unit += 1) {
    const distance = Math.hypot(centres[2 * unit] - x, centres[2 * unit + 1] - y);
    if (distance < least) [best, least] = [unit, distance];
  }
  return best;
}

/**
 * The position of the row that is nearest to a place, if one is within `reach`.
 * @param {Places} places @param {Point} place @param {number} reach
 */
export function nearestRow({ x, y }, place, reach) {
  let [best, least] = [/** @type {number | null} */ (null), reach];
  x.forEach((_, i) => {
    const distance = Math.hypot(x[i] - place[0], y[i] - place[1]);
    if (distance < least) [best, least] = [i, distance];
  });
  return best;
}

/**
 * Whether a point is inside a polygon of [x, y] corners, by counting the edges that a ray crosses.
 * @param {Point[]} polygon @param {number} x @param {number} y
 */
export function isInside(polygon, x, y) {
  let inside = false;
  let [px, py] = polygon[polygon.length - 1];
  for (const [cx, cy] of polygon) {
    if (cy > y !== py > y && x < cx + ((y - cy) * (px - cx)) / (py - cy)) inside = !inside;
    [px, py] = [cx, cy];
  }
  return inside;
}

/**
 * Fills each unit's cell on a canvas. The stroke closes the seams between cells.
 * @param {CanvasRenderingContext2D} context @param {(x: number, y: number) => Point} toPixel
 * @param {Pick<Cells, "centres" | "outline">} cells @param {(unit: number) => string} colourOf
 */
export function fillCells(context, toPixel, { centres, outline }, colourOf) {
  for (let unit = 0; unit < centres.length / 2; unit += 1) {
    context.beginPath();
    for (let corner = 0; corner < outline.length; corner += 2) {
      context.lineTo(...toPixel(centres[2 * unit] + outline[corner], centres[2 * unit + 1] + outline[corner + 1]));
    }
    context.closePath();
    context.fillStyle = context.strokeStyle = colourOf(unit);
    context.fill();
    context.stroke();
  }
}

/**
 * A colour part of the way between two, all as #rrggbb.
 * @param {string} from @param {string} to @param {number} share
 */
export function mix(from, to, share) {
  /** @param {number} at */
  const channel = (at) => {
    const [a, b] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(a + share * (b - a)).toString(16).padStart(2, "0");
  };
  return `#${channel(1)}${channel(3)}${channel(5)}`;
}
