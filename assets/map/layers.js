// Applies the layers that `components/shared/layers.py` describes to one frame.

import { themeColour } from "../shared/dom.js";
import { mix } from "./geometry.js";

/** In the live map's legend, where each is a trace. */
export const MOST_KEYS = 60;
export const NO_GROUP = -1;
const TINT = 0.2;

/** The group of each of the first `count` rows. @param {Layer} layer @param {Ground} scene @param {Placed} frame @param {number} count */
export function pointCodes({ source, values = [] }, { labels }, { units, predicted = labels }, count) {
  /** @type {Record<string, (position: number) => number>} */
  const readers = {
    labels: (i) => labels[i],
    predicted: (i) => predicted[i],
    correct: (i) => (labels[i] < 0 ? NO_GROUP : Number(labels[i] !== predicted[i])),
    units: (i) => values[units[i]],
    rows: (i) => values[i],
  };
  const read = source ? readers[source] : () => NO_GROUP;
  return new Int16Array(count).map((_, i) => read(i));
}

/** @param {Layer} layer @param {number} code @returns {Group} */
export function groupOf(layer, code) {
  return layer.groups?.[code] ?? layer.missing ?? { name: "", colour: themeColour("muted") };
}

/** @param {Layer} layer */
export const namesOf = ({ groups = [] }) => groups.map((group) => group.name);

/** Whether a background has groups that the points' key does not already explain. @param {Layer} units @param {Layer} points */
export const hasKeyOfItsOwn = ({ groups }, points) => groups !== undefined && JSON.stringify(groups) !== JSON.stringify(points.groups);

/** The background's value for each unit, with its range and colours. @param {Layer} layer @param {Placed} frame @returns {Shading | null} */
export function unitShading({ source, groups, shade, values: own }, frame) {
  const values = source === "hits" || source === "u_matrix" || source === "unit_classes" ? frame[source] : own;
  if (!values) return null;
  const [surface, strong] = [themeColour("surface"), themeColour(`shade-${shade}`)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  /** @param {number} unit */
  const colourOf = (unit) =>
    groups ? mix(surface, groups[values[unit]]?.colour ?? surface, TINT) : mix(surface, strong, (values[unit] - low) / (high - low || 1));
  return { values, low, high, colours: [surface, strong], colourOf };
}
