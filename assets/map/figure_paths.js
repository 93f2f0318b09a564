// Each subject's rows joined in order, as Plotly traces. `components/export/strokes.py` does the same for figures.

import { themeColour } from "../shared/dom.js";
import { legendText } from "./figure_layout.js";
import { typeOf } from "./figure_traces.js";
import { NO_GROUP } from "./layers.js";

/** @import { Viewport } from "./viewport.js" */

const MOST_ARROWS = 600;
const SHORTEST_ARROWED = 0.04; // Of the map's width.
const MOST_CROSSINGS = 1 / 3; // Of all steps. More would not stand out.

/**
 * All paths lie beneath the rows, and the one that is lit above them. Steps from one colour to another are darker.
 * @param {Drawing} picture @param {Viewport} viewport @param {import("./figure_layout.js").Room} room @param {number} [lit]
 */
export function pathTraces(picture, viewport, room, lit) {
  const { paths, codes, layer } = picture;
  if (!paths.length || picture.sheet) return { beneath: [], above: [] };
  const [own, steps, ink] = [paths[lit ?? -1], stepsOf(paths), themeColour("text")];
  const crossings = layer.ends ? [] : steps.filter((step) => codes[step[0]] !== codes[step[1]] && step.every((i) => codes[i] !== NO_GROUP));
  const beneath = joined(picture, viewport, paths, { color: themeColour("muted"), width: 1, size: 8, opacity: own ? 0.25 : 0.45 });
  if (crossings.length && crossings.length <= MOST_CROSSINGS * steps.length) {
    const [lines, arrows] = joined(picture, viewport, crossings, { color: ink, width: 1.5, size: 11, opacity: own ? 0.45 : 0.8 });
    beneath.push({ ...lines, name: legendText(`${layer.title} changes`, room), showlegend: true, legendgroup: "paths", legendrank: 1001 }, arrows);
  }
  return { beneath, above: own ? joined(picture, viewport, [own], { color: ink, width: 3, size: 14, opacity: 1 }) : [] };
}

/** @param {number[][]} paths */
const stepsOf = (paths) => paths.flatMap((path) => path.slice(1).map((to, i) => [path[i], to]));

/**
 * Lines, and an arrow in the middle of each step that has room for one. Crowds get one a path.
 * @param {Drawing} picture @param {Viewport} viewport @param {number[][]} paths
 * @param {{color: string, width: number, size: number, opacity: number}} style @returns {Trace[]}
 */
function joined(picture, viewport, paths, { color, width, size, opacity }) {
  const { x, y } = picture.places;
  const shared = { type: typeOf(picture), opacity, hoverinfo: "skip", showlegend: false };
  const steps = stepsOf(paths.flat().length > MOST_ARROWS ? paths.map((path) => path.slice(-2)) : paths)
    .filter(([from, to]) => Math.hypot(x[to] - x[from], y[to] - y[from]) * viewport.xScale > SHORTEST_ARROWED * viewport.width);
  const [lineX, lineY] = [x, y].map((axis) => paths.flatMap((path) => [...path.map((i) => axis[i]), null]));
  const [middleX, middleY] = [x, y].map((axis) => steps.map(([from, to]) => (axis[from] + axis[to]) / 2));
  const angle = steps.map(([from, to]) => (180 / Math.PI) * Math.atan2(x[to] - x[from], y[from] - y[to]));
  return [
    { ...shared, name: "paths", mode: "lines", x: lineX, y: lineY, line: { color, width } },
    // Only SVG has this symbol.
    { ...shared, type: "scatter", name: "arrows", mode: "markers", x: middleX, y: middleY, marker: { symbol: "arrow", angle, color, size }, unselected: { marker: { opacity: 1 } } },
  ];
}
