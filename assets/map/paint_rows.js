// Paints rows: as points or, where they would hide each other, as density.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { channels } from "./geometry.js";
import { groupOf } from "./layers.js";
import { RowIndex } from "./row_index.js";

/** @import { Viewport } from "./viewport.js" */

export const MOST_POINTS = 12_000;
export const FEW_POINTS = 4000;
export const FADED = 0.14;
const BIN_PIXELS = 2;

/**
 * Points share out the room: large for Iris, specks for MNIST, larger again when zoomed in.
 * @param {Viewport} viewport @param {Drawing} picture
 */
export function pointRadius({ xScale, yScale }, { scene: { extent: [[left, top], [right, bottom]] }, places }) {
  const room = Math.sqrt(((right - left) * xScale * (bottom - top) * yScale) / places.x.length);
  return Math.max(1.1, Math.min(6, 0.46 * room ** 0.72));
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture @returns {"points" | "density"} */
export function paintRows(context, viewport, picture) {
  const { selection } = picture;
  // Data that needs a density keeps it until its points are few enough to tell apart.
  const limit = picture.codes.length > MOST_POINTS ? FEW_POINTS : MOST_POINTS;
  const rows = RowIndex.of(picture).within(...viewport.corners, limit);
  const radius = pointRadius(viewport, picture);
  context.save();
  context.globalAlpha = selection ? FADED : 1;
  if (rows) paintPoints(context, viewport, picture, selection ? rows.filter((i) => !selection[i]) : rows, radius);
  else paintDensity(context, viewport, picture, null);
  context.globalAlpha = 1;
  if (selection) {
    const chosen = rows ? rows.filter((i) => selection[i]) : fewOf(selection);
    if (chosen) paintPoints(context, viewport, picture, chosen, chosen.length < 100 ? Math.max(3, radius) : radius);
    else paintDensity(context, viewport, picture, selection);
  }
  context.restore();
  return rows ? "points" : "density";
}

/** A few selected rows would be lost in a density. @param {Uint8Array} selection */
function fewOf(selection) {
  const rows = [];
  for (let i = selection.indexOf(1); i >= 0; i = selection.indexOf(1, i + 1)) if (rows.push(i) > 2000) return null;
  return rows;
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture @param {Iterable<number>} rows @param {number} radius */
function paintPoints(context, viewport, { scene, places, codes, layer }, rows, radius) {
  const [surface, ink, missing] = [themeColour("surface"), `${themeColour("text")}a0`, groupOf(layer, -1).colour];
  const reach = radius * 1.25;
  context.lineWidth = Math.min(1, radius / 5);
  for (const i of rows) {
    const [x, y] = viewport.toPixel(places.x[i], places.y[i]);
    context.fillStyle = layer.groups?.[codes[i]]?.colour ?? missing;
    if (scene.is_unfamiliar?.[i]) {
      context.fill(cross(x, y, Math.max(4, reach)));
      continue;
    }
    context.beginPath();
    if (!scene.is_held_out[i] || radius < 2) context.arc(x, y, radius, 0, 2 * Math.PI);
    else for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 0]]) context.lineTo(x + dx * reach, y + dy * reach);
    context.fill();
    if (radius < 2.5) continue;
    context.strokeStyle = scene.is_held_out[i] ? ink : surface;
    context.stroke();
  }
}

/** @param {number} x @param {number} y @param {number} reach */
function cross(x, y, reach) {
  const path = new Path2D();
  path.addPath(new Path2D("M-4-1h8v2h-8zM-1-4h2v8h-2z"), new DOMMatrix().translate(x, y).rotate(45).scale(reach / 3));
  return path;
}

/**
 * Every row adds to its bin. A bin takes its rows' mean colour, and is the more solid the more they are.
 * @param {Viewport} viewport @param {Drawing} picture @param {number[][]} colours By code, after that of no group.
 * @param {Uint8Array | null} only
 */
export function binRows({ left, top, xScale, yScale, width, height, corners }, picture, colours, only) {
  const index = RowIndex.of(picture);
  const [{ x, y, order }, codes] = [index, index.sorted(picture.codes)];
  const [columns, rows] = [Math.ceil(width / BIN_PIXELS), Math.ceil(height / BIN_PIXELS)];
  const [across, down] = [xScale / BIN_PIXELS, yScale / BIN_PIXELS];
  const sums = new Uint32Array(4 * columns * rows);
  const palette = Uint8Array.from(colours.flat());
  for (const [start, end] of index.stretches(...corners)) {
    for (let at = start; at < end; at += 1) {
      const column = (x[at] - left) * across;
      const row = (y[at] - top) * down;
      if (!(column >= 0 && column < columns && row >= 0 && row < rows) || (only && !only[order[at]])) continue;
      const bin = 4 * ((row | 0) * columns + (column | 0));
      const colour = 3 * (codes[at] + 1);
      sums[bin] += palette[colour];
      sums[bin + 1] += palette[colour + 1];
      sums[bin + 2] += palette[colour + 2];
      sums[bin + 3] += 1;
    }
  }
  return { sums, columns, rows };
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture @param {Uint8Array | null} only */
function paintDensity(context, viewport, picture, only) {
  const groups = [groupOf(picture.layer, -1), ...(picture.layer.groups ?? [])];
  const { sums, columns, rows } = binRows(viewport, picture, groups.map(({ colour }) => channels(colour)), only);
  let [total, filled] = [0, 0];
  for (let bin = 3; bin < sums.length; bin += 4) {
    total += sums[bin];
    filled += +(sums[bin] > 0);
  }
  const image = new ImageData(columns, rows);
  const [pixels, full] = [image.data, (2.2 * total) / filled];
  for (let bin = 0; bin < sums.length; bin += 4) {
    const count = sums[bin + 3];
    if (!count) continue;
    for (let channel = bin; channel < bin + 3; channel += 1) pixels[channel] = sums[channel] / count;
    pixels[bin + 3] = 50 + (205 * count) / full; // One row alone can still be seen.
  }
  const bins = contextOf(element("canvas", { width: columns, height: rows }));
  bins.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(bins.canvas, 0, 0, columns * BIN_PIXELS, rows * BIN_PIXELS);
}
