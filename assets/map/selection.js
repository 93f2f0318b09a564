// Turns gestures on the live map into the store `selection`, which holds row numbers.

import { setStore } from "../shared/dom.js";
import { isInside } from "./geometry.js";

export const selectLasso = (picture, polygon) =>
  select(picture, { polygon }, (i) => isInside(polygon, picture.places.x[i], picture.places.y[i]));

export function selectUnits(picture, units) {
  const chosen = new Set(units);
  select(picture, { units }, (i) => chosen.has(picture.frame.units[i]));
}

export const selectGroup = (picture, group) =>
  select(picture, { group, ...picture.choices }, (i) => picture.codes[i] === group);

export const clearSelection = () => setStore("selection", null);

/** A frame of a sample cannot tell where the other rows are, so the server answers for it. */
function select({ scene, frame, run }, gesture, takes) {
  if (frame.units.length < scene.row_count) return setStore("gesture", { ...gesture, run, at: Date.now() });
  const rows = [...scene.rows].filter((_, i) => takes(i));
  setStore("selection", rows.length ? rows : null);
}

/** Row numbers as positions in a scene. Rows that are not drawn have none. */
export function positionsOf(scene, rows) {
  scene.positionOf ??= new Map(Array.from(scene.rows, (row, i) => [row, i]));
  return rows.map((row) => scene.positionOf.get(row)).filter((i) => i !== undefined);
}
