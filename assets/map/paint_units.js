// Paints what belongs to units: the background, borders between clusters, and prototype pictures.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { islands, relief } from "./paint_ground.js";
import { FADED, MOST_POINTS } from "./paint_rows.js";

/** @import { Viewport } from "./viewport.js" */

const PICTURE_SIZE = { square: 0.9, hexagonal: 0.76 };

/** A blank canvas of the viewport's size. @param {CanvasRenderingContext2D} context @param {Viewport} viewport */
export function cleared(context, { width, height }) {
  const [{ canvas }, size] = [context, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) }];
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  context.setTransform(size.width / width, 0, 0, size.height / height, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** An image of the whole map, for a background that is smooth. A density shows its islands by itself. @param {Drawing} picture */
export function smoothGround(picture) {
  const { shading, unitLayer, sheet, codes } = picture;
  if (picture.beneath) return islands(picture.beneath);
  if (shading && unitLayer.isRelief) return relief(picture);
  return unitLayer.isIslands && !sheet && codes.length <= MOST_POINTS ? islands(picture) : null;
}

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture */
export function paintCells(context, { toPixel }, { scene: { centres, outline }, shading }) {
  context.lineWidth = 1;
  for (let unit = 0; shading && unit < centres.length / 2; unit += 1) {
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

/** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture */
export function paintBackground(context, viewport, picture) {
  const [{ toPixel, xScale, yScale }, { scene: { extent: [[left, top], [right, bottom]] }, unitLayer }] = [viewport, picture];
  const ground = smoothGround(picture);
  if (ground) context.drawImage(ground, ...toPixel(left, top), (right - left) * xScale, (bottom - top) * yScale);
  else paintCells(context, viewport, picture);
  Object.assign(context, { strokeStyle: themeColour("muted"), lineWidth: 1.25, lineCap: "round" });
  context.beginPath();
  for (const [from, to] of unitLayer.borders ?? []) {
    context.moveTo(...toPixel(...from));
    context.lineTo(...toPixel(...to));
  }
  context.stroke();
}

/**
 * The sheet has one tile a unit, laid out as the grid is. Ink takes the theme's text colour.
 * @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Drawing} picture @param {HTMLImageElement} sheet
 */
export function paintPrototypes(context, { toPixel, xScale }, { scene, frame, isInk, selection }, sheet) {
  const [rows, columns] = scene.grid ?? [1, 1];
  const inked = contextOf(element("canvas", { width: sheet.width, height: sheet.height }));
  inked.drawImage(sheet, 0, 0);
  Object.assign(inked, { globalCompositeOperation: "source-in", fillStyle: themeColour("text") });
  if (isInk) inked.fillRect(0, 0, sheet.width, sheet.height);
  const [width, height] = [sheet.width / columns, sheet.height / rows];
  const zoom = (PICTURE_SIZE[scene.hexagonal ? "hexagonal" : "square"] * xScale) / Math.max(width, height);
  const chosen = selection && new Set(frame.units.filter((_, i) => selection[i]));
  context.save();
  context.imageSmoothingEnabled = zoom < 2;
  for (let unit = 0; unit < rows * columns; unit += 1) {
    const [x, y] = toPixel(scene.centres[2 * unit], scene.centres[2 * unit + 1]);
    const [left, top] = [(unit % columns) * width, Math.floor(unit / columns) * height];
    const [across, down] = [zoom * width, zoom * height];
    context.globalAlpha = !chosen || chosen.has(unit) ? 1 : FADED;
    context.drawImage(inked.canvas, left, top, width, height, x - across / 2, y - down / 2, across, down);
  }
  context.restore();
}
