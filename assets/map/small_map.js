// One small picture of rows on a plain canvas: a page can hold only a few WebGL plots.

import { element, themeColour } from "../shared/dom.js";
import { fillCells, mix, unitAt } from "./geometry.js";

const MOST_DRAWN = 3000;
const MOST_MARKED = 5000;
const HOVER_PIXELS = 10;

export class SmallMap {
  node = element("canvas", { role: "img" });
  #backdrop = element("canvas");

  /** `points` is the message of `api/runs/ID/points`; `colourOf` takes a position in it.
   * `cells`, if given, has each unit's cluster, their colours and their borders. */
  constructor(points, colourOf, cells) {
    Object.assign(this, { points, colourOf, cells });
    const { rows, places } = points;
    this.placed = [...rows.keys()].filter((i) => Number.isFinite(places[2 * i]));
    this.drawn = this.placed.slice(0, MOST_DRAWN);
    this.positionOf = new Map(this.placed.map((i) => [rows[i], i]));
    this.extent = points.extent?.flat() ?? bulkExtent(places, this.drawn);
  }

  /** Draws all that marks and hover leave alone, once. */
  layOut(shades) {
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
    this.toPlace = ([x, y]) => [left + (x - corner[0]) / scale[0], top + (y - corner[1]) / scale[1]];
    this.radius = Math.max(1, Math.min(4, 0.62 * Math.sqrt(Math.min(...size) / Math.sqrt(this.drawn.length))));
    this.ink = themeColour("text");
    const context = this.#backdrop.getContext("2d");
    context.strokeStyle = themeColour("line");
    context.strokeRect(corner[0] + 0.5, corner[1] + 0.5, size[0] - 1, size[1] - 1);
    if (this.cells) this.#drawClusters(context);
    if (shades) {
      const [low, high, most] = [themeColour("surface"), themeColour("shade-accent"), Math.max(...shades) || 1];
      fillCells(context, this.toPixel, this.points, (unit) => mix(low, high, shades[unit] / most));
    }
    for (const i of this.drawn) this.#dot(context, i, this.radius);
  }

  paint({ marks, ringed, lasso }) {
    if (!this.toPixel) return;
    const context = this.node.getContext("2d");
    const { clientWidth: width, clientHeight: height } = this.node;
    context.clearRect(0, 0, width, height);
    context.globalAlpha = marks ? 0.25 : 1;
    context.drawImage(this.#backdrop, 0, 0, width, height);
    context.globalAlpha = 1;
    const marked = (marks ?? []).map((row) => this.positionOf.get(row)).filter((i) => i !== undefined);
    const radius = this.radius * (marked.length < 100 ? 1.5 : 1.1);
    for (const i of marked.slice(0, MOST_MARKED)) this.#dot(context, i, radius);
    if (this.cells) this.#numberClusters(context);
    Object.assign(context, { strokeStyle: this.ink, lineWidth: 2 });
    for (const row of ringed.filter((row) => this.positionOf.has(row))) {
      context.beginPath();
      context.arc(...this.pixel(this.positionOf.get(row)), this.radius + 4, 0, 2 * Math.PI);
      context.stroke();
    }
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

  /** Every placed row of the cluster under this pixel. */
  rowsOfClusterAt(pixel) {
    const { clusters } = this.cells;
    const cluster = clusters[unitAt(this.points, ...this.toPlace(pixel))];
    return [...this.points.rows].filter((_, i) => clusters[this.points.units[i]] === cluster);
  }

  #drawClusters(context) {
    const { clusters, colours, borders } = this.cells;
    const tints = colours.map((colour) => mix(themeColour("surface"), colour, 0.22));
    fillCells(context, this.toPixel, this.points, (unit) => tints[clusters[unit]]);
    Object.assign(context, { strokeStyle: this.ink, lineWidth: 2, lineCap: "round" });
    context.beginPath();
    for (const [from, to] of borders) {
      context.moveTo(...this.toPixel(...from));
      context.lineTo(...this.toPixel(...to));
    }
    context.stroke();
  }

  /** Each cluster's number, on the unit nearest to its middle. */
  #numberClusters(context) {
    const { centres } = this.points;
    Object.assign(context, { font: `700 17px ${themeColour("font")}`, textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: this.ink, strokeStyle: themeColour("surface"), lineWidth: 5, lineJoin: "round" });
    for (const [cluster, units] of Map.groupBy(this.cells.clusters.keys(), (unit) => this.cells.clusters[unit])) {
      const places = units.map((unit) => [centres[2 * unit], centres[2 * unit + 1]]);
      const [x, y] = [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
      const [middle] = places.sort((a, b) => Math.hypot(a[0] - x, a[1] - y) - Math.hypot(b[0] - x, b[1] - y));
      context.strokeText(cluster + 1, ...this.toPixel(...middle));
      context.fillText(cluster + 1, ...this.toPixel(...middle));
    }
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
