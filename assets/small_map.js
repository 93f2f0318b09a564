// One small picture of rows on a plain canvas: a page can hold only a few WebGL plots.

import { element, themeColour } from "./dom.js";

const MOST_DRAWN = 3000;
const MOST_MARKED = 5000;
const HOVER_PIXELS = 10;

export class SmallMap {
  node = element("canvas", { role: "img" });
  #backdrop = element("canvas");

  /** `points` is the message of `api/runs/ID/points`; `colourOf` takes a position in it. */
  constructor(points, colourOf) {
    Object.assign(this, { points, colourOf });
    const { rows, places } = points;
    this.placed = [...rows.keys()].filter((i) => Number.isFinite(places[2 * i]));
    this.drawn = this.placed.slice(0, MOST_DRAWN);
    this.positionOf = new Map(this.placed.map((i) => [rows[i], i]));
    this.extent = points.grid ? gridExtent(points.grid) : bulkExtent(places, this.drawn);
  }

  /** Draws all that marks and hover leave alone, once. */
  layOut() {
    const { clientWidth: width, clientHeight: height } = this.node;
    if (!width || !height) return;
    for (const canvas of [this.node, this.#backdrop]) {
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const [left, top, right, bottom] = this.extent;
    const [xScale, yScale] = [width / (right - left), height / (bottom - top)];
    // A grid's cells stay square; other methods' axes have no common unit.
    const cell = Math.min(xScale, yScale);
    const scale = this.points.grid ? [cell, cell] : [xScale, yScale];
    const size = [scale[0] * (right - left), scale[1] * (bottom - top)];
    const corner = [(width - size[0]) / 2, (height - size[1]) / 2];
    this.toPixel = (x, y) => [corner[0] + (x - left) * scale[0], corner[1] + (y - top) * scale[1]];
    this.radius = Math.max(1, Math.min(4, 0.62 * Math.sqrt(Math.min(...size) / Math.sqrt(this.drawn.length))));
    this.ink = themeColour("text");
    const context = this.#backdrop.getContext("2d");
    context.strokeStyle = themeColour("line");
    context.strokeRect(corner[0] + 0.5, corner[1] + 0.5, size[0] - 1, size[1] - 1);
    for (const i of this.drawn) this.#dot(context, i, this.radius);
  }

  paint({ marks, hovered, lasso }) {
    if (!this.toPixel) return;
    const context = this.node.getContext("2d");
    const { clientWidth: width, clientHeight: height } = this.node;
    context.clearRect(0, 0, width, height);
    context.globalAlpha = marks ? 0.18 : 1;
    context.drawImage(this.#backdrop, 0, 0, width, height);
    context.globalAlpha = 1;
    const marked = (marks ?? []).map((row) => this.positionOf.get(row)).filter((i) => i !== undefined);
    const radius = this.radius * (marked.length < 100 ? 1.5 : 1.1);
    for (const i of marked.slice(0, MOST_MARKED)) this.#dot(context, i, radius);
    Object.assign(context, { strokeStyle: themeColour("text"), lineWidth: 2 });
    context.beginPath();
    if (this.positionOf.has(hovered)) {
      context.arc(...this.pixel(this.positionOf.get(hovered)), this.radius + 4, 0, 2 * Math.PI);
    }
    context.stroke();
    if (lasso) context.stroke(outline(lasso));
  }

  pixel(i) {
    return this.toPixel(this.points.places[2 * i], this.points.places[2 * i + 1]);
  }

  nearest([x, y]) {
    let [best, least] = [null, HOVER_PIXELS];
    for (const i of this.drawn) {
      const [px, py] = this.pixel(i);
      const distance = Math.hypot(px - x, py - y);
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }

  /** Every placed row inside the lasso, drawn or not. */
  rowsInside(lasso) {
    const [context, path] = [element("canvas").getContext("2d"), outline(lasso)];
    const inside = this.placed.filter((i) => context.isPointInPath(path, ...this.pixel(i)));
    return inside.map((i) => this.points.rows[i]);
  }

  #dot(context, i, radius) {
    const [x, y] = this.pixel(i);
    const isHeldOut = this.points.is_held_out[i];
    const reach = radius * 1.3;
    context.beginPath();
    if (!isHeldOut) context.arc(x, y, radius, 0, 2 * Math.PI);
    else for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) context.lineTo(x + dx * reach, y + dy * reach);
    context.closePath();
    context.fillStyle = this.colourOf(i);
    context.fill();
    if (!isHeldOut || radius < 2) return;
    Object.assign(context, { strokeStyle: this.ink, lineWidth: 0.8 });
    context.stroke();
  }
}

function outline(corners) {
  const path = new Path2D();
  for (const corner of corners) path.lineTo(...corner);
  path.closePath();
  return path;
}

const gridExtent = ([rows, columns]) => [-0.5, -0.5, columns - 0.5, rows - 0.5];

/** Around all but the wildest points, so that one outlier does not squeeze the rest. */
function bulkExtent(places, drawn) {
  const span = (axis) => {
    const sorted = Float32Array.from(drawn, (i) => places[2 * i + axis]).sort();
    const [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
    const width = high - low || 1;
    const pad = width * 0.04;
    return [Math.max(sorted[0], low - width / 2) - pad, Math.min(sorted.at(-1), high + width / 2) + pad];
  };
  const [[left, right], [top, bottom]] = [span(0), span(1)];
  return [left, top, right, bottom];
}
