// One small picture of rows on a plain canvas: a page can hold only a few WebGL plots.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { fillCells, mix, unitAt } from "./geometry.js";

/**
 * @typedef {Cells & Pick<Scene, "rows" | "labels" | "is_held_out"> & { units: Uint16Array, places: Float32Array }} Points
 *   The message of `api/runs/ID/points`. A method with no grid sends no `grid` or `extent`.
 * @typedef {{ clusters: number[], colours: string[], borders: [Point, Point][] }} Regions
 * @typedef {CanvasRenderingContext2D} Context
 */

const MOST_DRAWN = 3000;
const MOST_MARKED = 5000;
const HOVER_PIXELS = 10;

export class SmallMap {
  node = element("canvas", { role: "img" });
  #backdrop = element("canvas");
  #corner = [0, 0];
  #scale = [0, 0];
  #radius = 0;
  #ink = "";

  /** @param {Points} points @param {(position: number) => string} colourOf @param {Regions} [regions] */
  constructor(points, colourOf, regions) {
    this.points = points;
    this.colourOf = colourOf;
    this.regions = regions;
    const { rows, places } = points;
    this.placed = [...rows.keys()].filter((i) => Number.isFinite(places[2 * i]));
    this.drawn = this.placed.slice(0, MOST_DRAWN);
    this.positionOf = new Map(this.placed.map((i) => [rows[i], i]));
    this.extent = points.extent?.flat() ?? bulkExtent(places, this.drawn);
  }

  /** Draws all that marks and hover leave alone, once. @param {number[]} [shades] */
  layOut(shades) {
    const { clientWidth: width, clientHeight: height } = this.node;
    if (!width || !height) return;
    for (const canvas of [this.node, this.#backdrop]) {
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      contextOf(canvas).scale(devicePixelRatio, devicePixelRatio);
    }
    const [left, top, right, bottom] = this.extent;
    const [xScale, yScale] = [width / (right - left), height / (bottom - top)];
    // A grid's cells stay square; other methods' axes have no common unit.
    const cell = Math.min(xScale, yScale);
    const scale = this.points.grid ? [cell, cell] : [xScale, yScale];
    const size = [scale[0] * (right - left), scale[1] * (bottom - top)];
    const corner = [(width - size[0]) / 2, (height - size[1]) / 2];
    [this.#corner, this.#scale] = [corner, scale];
    this.#radius = Math.max(1, Math.min(4, 0.62 * Math.sqrt(Math.min(...size) / Math.sqrt(this.drawn.length))));
    this.#ink = themeColour("text");
    const context = contextOf(this.#backdrop);
    context.strokeStyle = themeColour("line");
    context.strokeRect(corner[0] + 0.5, corner[1] + 0.5, size[0] - 1, size[1] - 1);
    if (this.regions) this.#drawClusters(context, this.regions);
    if (shades) {
      const [low, high, most] = [themeColour("surface"), themeColour("shade-accent"), Math.max(...shades) || 1];
      fillCells(context, this.toPixel, this.points, (unit) => mix(low, high, shades[unit] / most));
    }
    for (const i of this.drawn) this.#dot(context, i, this.#radius);
  }

  /** @param {number[] | null} marks @param {number[]} ringed @param {Point[] | null} lasso */
  paint(marks, ringed, lasso) {
    if (!this.#radius) return;
    const context = contextOf(this.node);
    const { clientWidth: width, clientHeight: height } = this.node;
    context.clearRect(0, 0, width, height);
    context.globalAlpha = marks ? 0.25 : 1;
    context.drawImage(this.#backdrop, 0, 0, width, height);
    context.globalAlpha = 1;
    const marked = this.#positions(marks ?? []);
    const radius = this.#radius * (marked.length < 100 ? 1.5 : 1.1);
    for (const i of marked.slice(0, MOST_MARKED)) this.#dot(context, i, radius);
    if (this.regions) this.#numberClusters(context, this.regions);
    Object.assign(context, { strokeStyle: this.#ink, lineWidth: 2 });
    for (const i of this.#positions(ringed)) {
      context.beginPath();
      context.arc(...this.pixel(i), this.#radius + 4, 0, 2 * Math.PI);
      context.stroke();
    }
    if (lasso) context.stroke(outline(lasso));
  }

  /** @type {(x: number, y: number) => Point} */
  toPixel = (x, y) => [
    this.#corner[0] + (x - this.extent[0]) * this.#scale[0],
    this.#corner[1] + (y - this.extent[1]) * this.#scale[1],
  ];

  /** @param {number[]} rows */
  #positions(rows) {
    return rows.flatMap((row) => this.positionOf.get(row) ?? []);
  }

  /** @param {number} i */
  pixel(i) {
    return this.toPixel(this.points.places[2 * i], this.points.places[2 * i + 1]);
  }

  /** @param {Point} pixel */
  nearest([x, y]) {
    let [best, least] = [/** @type {number | null} */ (null), HOVER_PIXELS];
    for (const i of this.drawn) {
      const [px, py] = this.pixel(i);
      const distance = Math.hypot(px - x, py - y);
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }

  /** Every placed row inside the lasso, drawn or not. @param {Point[]} lasso */
  rowsInside(lasso) {
    const [context, path] = [contextOf(element("canvas")), outline(lasso)];
    const inside = this.placed.filter((i) => context.isPointInPath(path, ...this.pixel(i)));
    return inside.map((i) => this.points.rows[i]);
  }

  /** Every placed row of the cluster under this pixel. @param {Point} pixel */
  rowsOfClusterAt(pixel) {
    const clusters = this.regions?.clusters ?? [];
    const [x, y] = pixel.map((at, axis) => this.extent[axis] + (at - this.#corner[axis]) / this.#scale[axis]);
    const cluster = clusters[unitAt(this.points, x, y) ?? -1];
    return [...this.points.rows].filter((_, i) => clusters[this.points.units[i]] === cluster);
  }

  /** @param {Context} context @param {Regions} regions */
  #drawClusters(context, { clusters, colours, borders }) {
    const tints = colours.map((colour) => mix(themeColour("surface"), colour, 0.22));
    fillCells(context, this.toPixel, this.points, (unit) => tints[clusters[unit]]);
    Object.assign(context, { strokeStyle: this.#ink, lineWidth: 2, lineCap: "round" });
    context.beginPath();
    for (const [from, to] of borders) {
      context.moveTo(...this.toPixel(...from));
      context.lineTo(...this.toPixel(...to));
    }
    context.stroke();
  }

  /** Each cluster's number, on the unit nearest to its middle. @param {Context} context @param {Regions} regions */
  #numberClusters(context, { clusters }) {
    const { centres } = this.points;
    Object.assign(context, { font: `700 17px ${themeColour("font")}`, textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: this.#ink, strokeStyle: themeColour("surface"), lineWidth: 5, lineJoin: "round" });
    for (const [cluster, units] of Map.groupBy(clusters.keys(), (unit) => clusters[unit])) {
      const places = units.map((unit) => [centres[2 * unit], centres[2 * unit + 1]]);
      const [x, y] = [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
      const [middle] = places.sort((a, b) => Math.hypot(a[0] - x, a[1] - y) - Math.hypot(b[0] - x, b[1] - y));
      context.strokeText(String(cluster + 1), ...this.toPixel(middle[0], middle[1]));
      context.fillText(String(cluster + 1), ...this.toPixel(middle[0], middle[1]));
    }
  }

  /** @param {Context} context @param {number} i @param {number} radius */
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
    Object.assign(context, { strokeStyle: this.#ink, lineWidth: 0.8 });
    context.stroke();
  }
}

/** @param {Point[]} corners */
function outline(corners) {
  const path = new Path2D();
  for (const corner of corners) path.lineTo(...corner);
  path.closePath();
  return path;
}

/** Around all but the wildest points, so that one outlier does not squeeze the rest.
 * @param {Float32Array} places @param {number[]} drawn */
function bulkExtent(places, drawn) {
  const span = (/** @type {number} */ axis) => {
    const sorted = Float32Array.from(drawn, (i) => places[2 * i + axis]).sort();
    const [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
    const width = high - low || 1;
    const pad = width * 0.04;
    return [Math.max(sorted[0], low - width / 2) - pad, Math.min(sorted[sorted.length - 1], high + width / 2) + pad];
  };
  const [[left, right], [top, bottom]] = [span(0), span(1)];
  return [left, top, right, bottom];
}
