// Applies the layers that `components/explore/layers.py` describes to one frame.

import { themeColour } from "../shared/dom.js";
import { mix } from "./geometry.js";

export const NO_GROUP = -1;
const TINT = 0.3;

/** Each drawn row's group in the colour layer. */
export function pointCodes(layer, scene, frame) {
  const { units, predicted } = frame;
  const codeAt = {
    labels: (i) => scene.labels[i],
    predicted: (i) => predicted[i],
    correct: (i) => (scene.labels[i] < 0 ? NO_GROUP : Number(scene.labels[i] !== predicted[i])),
    units: (i) => layer.values[units[i]],
    rows: (i) => layer.values[i],
  }[layer.source];
  return Int16Array.from(units, (_, i) => (codeAt ? codeAt(i) : NO_GROUP));
}

export function groupOf(layer, code) {
  return layer.groups?.[code] ?? layer.missing ?? { name: "", colour: themeColour("muted") };
}

/** The background's value for each unit, with its range and colours; null for none. */
export function unitShading(layer, frame) {
  const values = layer.source === "units" ? layer.values : frame[layer.source];
  if (!values) return null;
  if (layer.groups) {
    const n = layer.groups.length;
    const bands = layer.groups.flatMap(({ colour }, i) => [
      [i / n, colour],
      [(i + 1) / n, colour],
    ]);
    const surface = themeColour("surface");
    const colourOf = (unit) => mix(surface, layer.groups[values[unit]]?.colour ?? surface, TINT);
    return { values, low: -0.5, high: n - 0.5, colours: bands, opacity: TINT, colourOf };
  }
  const colours = [
    [0, themeColour("shade-low")],
    [1, themeColour(`shade-${layer.shade}`)],
  ];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const colourOf = (unit) => mix(colours[0][1], colours[1][1], (values[unit] - low) / (high - low || 1));
  return { values, low, high, colours, opacity: 1, colourOf };
}
