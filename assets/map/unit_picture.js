// What is drawn for each unit and a heatmap cannot draw: hexagons, pies and prototype pictures.
// It is one canvas placed under the points, which is far quicker than a shape for every unit.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { fillCells } from "./geometry.js";
import { groupOf } from "./layers.js";

/** @typedef {(unit: number) => Point} Centre */

const LARGEST_PIE = 0.5;
const PICTURE_SIZE = { square: 0.9, hexagonal: 0.76 };

/**
 * A Plotly layout image that covers `ranges`, at `cell` pixels a unit.
 * @param {Picture} picture @param {Ranges} ranges @param {number} cell @param {Show} show
 */
export function unitPicture(picture, { x, y }, cell, show) {
  const { scene, shading } = picture;
  const scale = cell * devicePixelRatio;
  const canvas = element("canvas", { width: (x[1] - x[0]) * scale, height: (y[0] - y[1]) * scale });
  const context = contextOf(canvas);
  /** @type {(x: number, y: number) => Point} */
  const toPixel = (px, py) => [(px - x[0]) * scale, (py - y[1]) * scale];
  /** @type {Centre} */
  const centre = (unit) => toPixel(scene.centres[2 * unit], scene.centres[2 * unit + 1]);
  if (shading) fillCells(context, toPixel, scene, shading.colourOf);
  if (show === "pies") drawPies(context, centre, scale, picture);
  if (show === "pictures") drawPrototypes(context, centre, scale, picture);
  return {
    source: canvas.toDataURL(),
    xref: "x",
    yref: "y",
    x: x[0],
    y: y[1],
    sizex: x[1] - x[0],
    sizey: y[0] - y[1],
    sizing: "stretch",
    layer: "below",
  };
}

/**
 * For each unit, a map from colour group to how many of its rows pass `counts`.
 * @param {Picture} picture @param {(position: number) => boolean} counts
 */
export function unitMixes({ frame, codes }, counts = () => true) {
  /** @type {Map<number, number>[]} */
  const mixes = Array.from(frame.hits, () => new Map());
  frame.units.forEach((unit, i) => {
    if (counts(i)) mixes[unit].set(codes[i], (mixes[unit].get(codes[i]) ?? 0) + 1);
  });
  return mixes;
}

/** @param {Map<number, number>} mix */
const total = (mix) => [...mix.values()].reduce((sum, count) => sum + count, 0);

/**
 * A pie's area is its unit's share of rows, up to a full cell for the fuller units.
 * @param {CanvasRenderingContext2D} context @param {Centre} centre @param {number} scale @param {Picture} picture
 */
function drawPies(context, centre, scale, picture) {
  const { selection } = picture;
  const mixes = unitMixes(picture);
  const sizes = mixes.map(total).filter(Boolean).sort((a, b) => a - b);
  const full = sizes[Math.floor(0.9 * (sizes.length - 1))];
  /** @param {Map<number, number>} mix @param {number} unit */
  const draw = (mix, unit) => {
    const sum = total(mix);
    const radius = LARGEST_PIE * scale * Math.sqrt(Math.min(sum / full, 1));
    let angle = -Math.PI / 2;
    for (const [code, count] of [...mix].sort(([a], [b]) => a - b)) {
      context.beginPath();
      context.moveTo(...centre(unit));
      context.arc(...centre(unit), radius, angle, (angle += (2 * Math.PI * count) / sum));
      context.fillStyle = groupOf(picture.layer, code).colour;
      context.fill();
    }
  };
  context.globalAlpha = selection ? 0.18 : 1;
  mixes.forEach(draw);
  context.globalAlpha = 1;
  if (selection) unitMixes(picture, (i) => selection.has(i)).forEach(draw);
}

/**
 * The sheet has one tile a unit, laid out as the grid is. Ink takes the theme's text colour.
 * @param {CanvasRenderingContext2D} context @param {Centre} centre @param {number} scale @param {Picture} picture
 */
function drawPrototypes(context, centre, scale, { scene, sheet, isInk }) {
  if (!sheet) return;
  const [rows, columns] = scene.grid;
  const inked = contextOf(element("canvas", { width: sheet.width, height: sheet.height }));
  inked.drawImage(sheet, 0, 0);
  Object.assign(inked, { globalCompositeOperation: "source-in", fillStyle: themeColour("text") });
  if (isInk) inked.fillRect(0, 0, sheet.width, sheet.height);
  const [width, height] = [sheet.width / columns, sheet.height / rows];
  const zoom = (PICTURE_SIZE[scene.hexagonal ? "hexagonal" : "square"] * scale) / Math.max(width, height);
  context.imageSmoothingEnabled = zoom < 2;
  for (let unit = 0; unit < rows * columns; unit += 1) {
    const [x, y] = centre(unit);
    const [left, top] = [(unit % columns) * width, Math.floor(unit / columns) * height];
    const [across, down] = [zoom * width, zoom * height];
    context.drawImage(inked.canvas, left, top, width, height, x - across / 2, y - down / 2, across, down);
  }
}
