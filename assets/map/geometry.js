// Where units and rows lie. `cells` has the grid's `centres` and a cell's `outline`, as x, y pairs.

const SLABS = 128;

/** @type {WeakMap<object, Places>} */
const known = new WeakMap();

/**
 * A frame stored at format 1 has no positions, and its scene has each row's offset in its cell.
 * @param {Ground} scene @param {Placed} frame @returns {Places}
 */
export function positions({ centres, offsets, rows }, frame) {
  const { units, positions } = frame;
  const count = Math.min(rows.length, positions ? positions.length / 2 : units.length);
  /** @param {number} axis */
  const along = (axis) =>
    new Float32Array(count).map((_, i) =>
      positions ? positions[2 * i + axis] : centres[2 * units[i] + axis] + (offsets?.[2 * i + axis] ?? 0),
    );
  const places = known.get(frame) ?? { x: along(0), y: along(1) };
  known.set(frame, places);
  return places;
}

/** @param {Places} from @param {Places} to @param {number} share @returns {Places} */
export function partWay(from, to, share) {
  /** @param {"x" | "y"} axis */
  const along = (axis) => from[axis].map((start, i) => start + share * (to[axis][i] - start));
  return { x: along("x"), y: along("y") };
}

/** Axis ranges; y runs downwards. @param {Pick<Cells, "extent">} cells @returns {Ranges} */
export function wholeMap({ extent: [[left, top], [right, bottom]] }) {
  return { x: [left, right], y: [bottom, top] };
}

/** Around all but the wildest rows, so that one outlier does not squeeze the rest. @param {Places} places @returns {Cells["extent"]} */
export function bulkExtent(places) {
  const [[left, right], [top, bottom]] = [places.x, places.y].map((axis) => {
    const sorted = axis.filter(Number.isFinite).sort();
    const [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
    const width = high - low || 1;
    return [Math.max(sorted[0], low - width / 2) - width / 50, Math.min(sorted[sorted.length - 1], high + width / 2) + width / 50];
  });
  return [[left, top], [right, bottom]];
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
 * Tells whether a point is inside a polygon, by counting the edges that a ray crosses.
 * Edges are kept by horizontal slab, because a lasso has hundreds and may go round a million rows.
 * @param {Point[]} polygon @returns {(x: number, y: number) => boolean}
 */
export function insideOf(polygon) {
  const [top, bottom] = [Math.min, Math.max].map((end) => end(...polygon.map(([, y]) => y)));
  const slabOf = (/** @type {number} */ y) => Math.floor((SLABS * (y - top)) / (bottom - top));
  /** @type {{x0: number, y0: number, x1: number, y1: number}[][]} */
  const slabs = [];
  polygon.forEach(([x0, y0], i) => {
    const [x1, y1] = polygon[(i + 1) % polygon.length];
    for (let slab = slabOf(Math.min(y0, y1)); slab <= slabOf(Math.max(y0, y1)); slab += 1) (slabs[slab] ??= []).push({ x0, y0, x1, y1 });
  });
  return (x, y) => {
    let inside = false;
    for (const { x0, y0, x1, y1 } of y >= top && y < bottom ? slabs[slabOf(y)] : []) {
      if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
    }
    return inside;
  };
}

/** @param {string} colour As #rrggbb. */
export const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** A colour part of the way between two, all as #rrggbb. @param {string} from @param {string} to @param {number} share */
export function mix(from, to, share) {
  const ends = channels(to);
  return `#${channels(from).map((start, i) => Math.round(start + share * (ends[i] - start)).toString(16).padStart(2, "0")).join("")}`;
}
