// Turns gestures on the live map into selected rows.

import { isInside } from "../map/geometry.js";

/** @typedef {{polygon: Point[]} | {units: number[]} | {group: number}} Gesture */

/** The rows of a picture that a gesture takes. @param {Picture} picture @param {Gesture} gesture */
export function rowsTaken({ scene, frame, places, codes }, gesture) {
  const units = new Set("units" in gesture ? gesture.units : []);
  /** @param {number} i */
  const takes = (i) => {
    if ("polygon" in gesture) return isInside(gesture.polygon, places.x[i], places.y[i]);
    return "group" in gesture ? codes[i] === gesture.group : units.has(frame.units[i]);
  };
  return [...places.x.keys()].filter(takes).map((i) => scene.rows[i]);
}

/**
 * Whether the server can add the rows that are not drawn. It knows their places only on the finished map,
 * and their classes and columns on any.
 * @param {Picture} picture @param {Gesture} gesture @param {boolean} isFinished
 */
export function reachesUndrawnRows({ scene, places, layer }, gesture, isFinished) {
  const isOfTable = "group" in gesture && (layer.source === "labels" || layer.source === "rows");
  return places.x.length < scene.row_count && (isFinished || isOfTable);
}
