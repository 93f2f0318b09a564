// Where the names of groups go: on the regions that each group has mostly to itself.
// `sta_core/analysis/regions.py` does the same for print, and `tests/test_regions.py` holds the two together.

export const MOST_ROWS = 4000; // Rows come shuffled, so the first are a fair sample.
const KERNEL = [1, 4, 6, 4, 1].map((weight) => weight / 16);
const PURITIES = [0.6, 0.95];
const LEAST_LIFT = 0.4; // Of the way from a group's share of all rows to 1. The commonest leads even where all are mixed.
const LEAST_DENSITY = 0.45; // Of the mean. Thinner ground is a gap between regions.
const LEAST_SHARE = 0.13; // A further region is named if it holds this much of its group.
const MOST_HIDDEN = 0.3; // Of its region's rows. A name that would hide more steps aside.
const NUDGES = [[0, 0], [0, -1], [0, 1], [-0.5, 0], [0.5, 0], [0, -1.6], [0, 1.6]];

/**
 * Each group's largest region comes before any group's second.
 * @param {Places} places @param {ArrayLike<number>} codes @param {Cells["extent"]} extent
 * @returns {Omit<Name, "text" | "colour">[]}
 */
export function regionsOf(places, codes, [[left, top], [right, bottom]]) {
  const count = Math.min(places.x.length, MOST_ROWS);
  const side = Math.round(Math.max(12, Math.min(44, Math.sqrt(count))));
  /** @type {Map<number, Float32Array>} */
  const densities = new Map();
  const all = new Float32Array(side * side);
  const rows = [];
  for (let i = 0; i < count; i += 1) {
    const [x, y] = [places.x[i], places.y[i]];
    const [column, row] = [(x - left) / (right - left), (y - top) / (bottom - top)].map((share) => Math.floor(share * side));
    if (!(codes[i] >= 0 && column >= 0 && column < side && row >= 0 && row < side)) continue;
    const own = densities.get(codes[i]) ?? new Float32Array(side * side);
    densities.set(codes[i], own);
    rows.push({ code: codes[i], cell: row * side + column, x, y });
    for (let r = Math.max(0, row - 2); r < Math.min(side, row + 3); r += 1) {
      for (let c = Math.max(0, column - 2); c < Math.min(side, column + 3); c += 1) {
        const weight = KERNEL[r - row + 2] * KERNEL[c - column + 2];
        own[r * side + c] += weight;
        all[r * side + c] += weight;
      }
    }
  }
  const owners = new Int16Array(all.length).fill(-1);
  const least = (LEAST_DENSITY * rows.length) / all.length;
  const groups = groupBy(rows, (row) => row.code);
  for (const [code, own] of densities) {
    const share = (groups.get(code)?.length ?? 0) / rows.length;
    const purity = Math.max(PURITIES[0], Math.min(PURITIES[1], share + LEAST_LIFT * (1 - share)));
    own.forEach((density, cell) => density > least && density > purity * all[cell] && (owners[cell] = code));
  }
  const parts = connectedParts(owners, side);
  const found = [...groups].flatMap(([code, members]) => {
    const regions = groupBy(members.filter(({ cell }) => owners[cell] === code), ({ cell }) => parts[cell]);
    return [...regions.values()]
      .sort((a, b) => b.length - a.length)
      .filter((region) => region.length >= LEAST_SHARE * members.length)
      .map((region, rank) => ({ code, rank, size: region.length, ...middle(region, parts, side) }));
  });
  return found.sort((a, b) => a.rank - b.rank || b.size - a.size);
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<number, Item[]>} */
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/** For each cell, the first cell of the patch of one owner that it is in. @param {Int16Array} owners @param {number} side */
function connectedParts(owners, side) {
  const parts = new Int32Array(owners.length).fill(-1);
  owners.forEach((owner, first) => {
    const waiting = [first];
    for (const cell of waiting) {
      if (parts[cell] >= 0 || owners[cell] !== owner) continue;
      parts[cell] = first;
      waiting.push(cell - side, cell + side, cell % side ? cell - 1 : -1, (cell + 1) % side ? cell + 1 : -1);
    }
  });
  return parts;
}

/**
 * The place of a row that is deep inside its region and near its mean, which a bent region may not hold.
 * @param {{x: number, y: number, cell: number}[]} rows @param {Int32Array} parts @param {number} side
 */
function middle(rows, parts, side) {
  const cells = [...groupBy(rows, (row) => row.cell)].map(([cell, own]) => ({ own, column: cell % side, row: Math.floor(cell / side) }));
  const [meanColumn, meanRow] = [cells.reduce((sum, c) => sum + c.column, 0) / cells.length, cells.reduce((sum, c) => sum + c.row, 0) / cells.length];
  const scores = cells.map(({ column, row }) => {
    let around = 0;
    for (let r = row - 2; r <= row + 2; r += 1) {
      for (let c = Math.max(0, column - 2); c < Math.min(side, column + 3); c += 1) around += +(parts[r * side + c] === parts[rows[0].cell]);
    }
    return around - Math.hypot(column - meanColumn, row - meanRow) / 2;
  });
  const [{ x, y }] = cells[scores.indexOf(Math.max(...scores))].own;
  return { x, y };
}

/**
 * Moves boxes, given by their middles, a little so that they lie in the frame and apart. Those with no room are left out.
 * @template {{left: number, top: number, width: number, height: number, size: number}} Box
 * @param {Box[]} boxes @param {number} frameWidth @param {number} frameHeight @param {Point[]} rows The pixels of the first `MOST_ROWS`.
 */
export function withoutOverlap(boxes, frameWidth, frameHeight, rows = []) {
  /** @type {Box[]} */
  const placed = [];
  /** @param {Box} box */
  const hidden = ({ left, top, width, height }) => rows.reduce((sum, row) => sum + +(2 * Math.abs(row[0] - left) < width && 2 * Math.abs(row[1] - top) < height), 0);
  for (const box of boxes) {
    const { left, top, width, height } = box;
    if (left < 0 || left > frameWidth || top < 0 || top > frameHeight || width > frameWidth) continue;
    const free = NUDGES.map(([across, down]) => ({
      ...box,
      left: Math.max(width / 2, Math.min(frameWidth - width / 2, left + across * width)),
      top: Math.max(height / 2, Math.min(frameHeight - height / 2, top + down * height)),
    })).filter((a) => placed.every((b) => Math.abs(a.left - b.left) >= (width + b.width) / 2 || Math.abs(a.top - b.top) >= (height + b.height) / 2));
    if (free.length) placed.push(free.find((spot) => hidden(spot) <= MOST_HIDDEN * box.size) ?? free.reduce((a, b) => (hidden(b) < hidden(a) ? b : a)));
  }
  return placed;
}
