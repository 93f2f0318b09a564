// Paints what belongs to units: the background, borders between clusters, and prototype pictures.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { channels } from "./geometry.js";

/** @import { Viewport } from "./viewport.js" */

const PICTURE_SIZE = { square: 0.9, hexagonal: 0.76 };
const RELIEF_PIXELS = 4; // To a unit.
const RELIEF_BLUR = 0.55;

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture */
export function paintBackground(context, { toPixel, xScale, yScale }, { scene, shading, unitLayer }) {
  const { centres, outline, extent: [[left, top], [right, bottom]] } = scene;
  if (shading && unitLayer.isRelief) {
    context.drawImage(relief(scene, shading), ...toPixel(left, top), (right - left) * xScale, (bottom - top) * yScale);
  } else if (shading) {
    context.lineWidth = 1;
    for (let unit = 0; unit < centres.length / 2; unit += 1) {
      context.beginPath();
      for (let corner = 0; corner < outline.length; corner += 2) {
        context.lineTo(...toPixel(centres[2 * unit] + outline[corner], centres[2 * unit + 1] + outline[corner + 1]));
      }
      context.closePath();
      context.fillStyle = context.strokeStyle = shading.colourOf(unit);
      context.fill();
      context.stroke(); // This closes the seams between cells.
    }
  }
  Object.assign(context, { strokeStyle: themeColour("muted"), lineWidth: 1.25, lineCap: "round" });
  context.beginPath();
  for (const [from, to] of unitLayer.borders ?? []) {
    context.moveTo(...toPixel(...from));
    context.lineTo(...toPixel(...to));
  }
  context.stroke();
}

/** @type {WeakMap<Shading, HTMLCanvasElement>} */
const reliefs = new WeakMap();

/** A smooth surface through the units' values, so that no chessboard competes with the rows. @param {Cells} cells @param {Shading} shading */
function relief({ centres, extent: [[left, top], [right, bottom]] }, shading) {
  const known = reliefs.get(shading);
  if (known) return known;
  const [width, height] = [right - left, bottom - top].map((span) => Math.round(span * RELIEF_PIXELS));
  const [sums, weights] = [new Float32Array(width * height), new Float32Array(width * height)];
  shading.values.forEach((value, unit) => {
    const [x, y] = [centres[2 * unit] - left, centres[2 * unit + 1] - top].map((at) => at * RELIEF_PIXELS - 0.5);
    const reach = 1.5 * RELIEF_PIXELS;
    for (let row = Math.max(0, Math.ceil(y - reach)); row < Math.min(height, y + reach); row += 1) {
      for (let column = Math.max(0, Math.ceil(x - reach)); column < Math.min(width, x + reach); column += 1) {
        const weight = Math.exp(-((column - x) ** 2 + (row - y) ** 2) / (2 * (RELIEF_BLUR * RELIEF_PIXELS) ** 2));
        sums[row * width + column] += (weight * (value - shading.low)) / (shading.high - shading.low || 1);
        weights[row * width + column] += weight;
      }
    }
  });
  const image = new ImageData(width, height);
  const colour = channels(shading.colours[1]);
  sums.forEach((sum, at) => {
    image.data.set(colour, 4 * at);
    image.data[4 * at + 3] = 255 * (sum / weights[at]) ** 2;
  });
  const canvas = element("canvas", { width, height });
  contextOf(canvas).putImageData(image, 0, 0);
  reliefs.set(shading, canvas);
  return canvas;
}

/**
 * The sheet has one tile a unit, laid out as the grid is. Ink takes the theme's text colour.
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture @param {HTMLImageElement} sheet
 */
export function paintPrototypes(context, { toPixel, xScale }, { scene, isInk }, sheet) {
  const [rows, columns] = scene.grid ?? [1, 1];
  const inked = contextOf(element("canvas", { width: sheet.width, height: sheet.height }));
  inked.drawImage(sheet, 0, 0);
  Object.assign(inked, { globalCompositeOperation: "source-in", fillStyle: themeColour("text") });
  if (isInk) inked.fillRect(0, 0, sheet.width, sheet.height);
  const [width, height] = [sheet.width / columns, sheet.height / rows];
  const zoom = (PICTURE_SIZE[scene.hexagonal ? "hexagonal" : "square"] * xScale) / Math.max(width, height);
  context.save();
  context.imageSmoothingEnabled = zoom < 2;
  for (let unit = 0; unit < rows * columns; unit += 1) {
    const [x, y] = toPixel(scene.centres[2 * unit], scene.centres[2 * unit + 1]);
    const [left, top] = [(unit % columns) * width, Math.floor(unit / columns) * height];
    const [across, down] = [zoom * width, zoom * height];
    context.drawImage(inked.canvas, left, top, width, height, x - across / 2, y - down / 2, across, down);
  }
  context.restore();
}
