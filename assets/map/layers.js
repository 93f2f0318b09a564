// Applies the layers that `components/shared/layers.py` describes to one frame.

import { themeColour } from "../shared/dom.js";
import { mix } from "./geometry.js";

export const NO_GROUP = -1;
const TINT = 0.3;

/** Each drawn row's group in the colour layer. @param {Layer} layer @param {Scene} scene @param {Frame} frame */
export function pointCodes({ source, values = [] }, { labels }, { units, predicted }) {
  /** @type {Record<string, (position: number) => number>} */
  const readers = {
    labels: (i) => labels[i],
    predicted: (i) => predicted[i],
    correct: (i) => (labels[i] < 0 ? NO_GROUP : Number(labels[i] !== predicted[i])),
    units: (i) => values[units[i]],
    rows: (i) => values[i],
  };
  return Int16Array.from(units, (_, i) => (source ? readers[source](i) : NO_GROUP));
}

/** @param {Layer} layer @param {number} code @returns {Group} */
export function groupOf(layer, code) {
  return layer.groups?.[code] ?? layer.missing ?? { name: "", colour: themeColour("muted") };
}

/** The background's value for each unit, with its range and colours. @param {Layer} layer @param {Frame} frame @returns {Shading | null} */
export function unitShading({ source, groups, shade, values: own }, frame) {
  const values = source === "hits" || source === "u_matrix" || source === "unit_classes" ? frame[source] : own;
  if (!values) return null;
  if (groups) {
    const surface = themeColour("surface");
    return {
      values,
      low: -0.5,
      high: groups.length - 0.5,
      colours: groups.flatMap(({ colour }, i) => [[i / groups.length, colour], [(i + 1) / groups.length, colour]]),
      opacity: TINT,
      colourOf: (unit) => mix(surface, groups[values[unit]]?.colour ?? surface, TINT),
    };
  }
  const [pale, strong] = [themeColour("shade-low"), themeColour(`shade-${shade}`)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return {
    values,
    low,
    high,
    colours: [[0, pale], [1, strong]],
    opacity: 1,
    colourOf: (unit) => mix(pale, strong, (values[unit] - low) / (high - low || 1)),
  };
}
