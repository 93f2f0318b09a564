// Each subject's rows joined in order, as Plotly traces.

import { themeColour } from "../shared/dom.js";
import { typeOf } from "./figure_traces.js";

/** @import { Viewport } from "./viewport.js" */

const MOST_ARROWS = 600;
const SHORTEST_ARROWED = 0.04; // Of the map's width.

/** All paths lie beneath the rows, and the one that is lit above them. @param {Drawing} picture @param {Viewport} viewport @param {number} [lit] */
export function pathTraces(picture, viewport, lit) {
  const own = picture.paths[lit ?? -1];
  if (!picture.paths.length || picture.sheet) return { beneath: [], above: [] };
  return {
    beneath: joined(picture, viewport, picture.paths, { color: themeColour("muted"), width: 1, size: 8, opacity: own ? 0.2 : 0.55 }),
    above: own ? joined(picture, viewport, [own], { color: themeColour("text"), width: 2.5, size: 13, opacity: 1 }) : [],
  };
}

/**
 * Lines, and an arrow in the middle of each step that has room for one. Crowds get one a path.
 * @param {Drawing} picture @param {Viewport} viewport @param {number[][]} paths
 * @param {{color: string, width: number, size: number, opacity: number}} style @returns {Trace[]}
 */
function joined(picture, viewport, paths, { color, width, size, opacity }) {
  const { x, y } = picture.places;
  const shared = { type: typeOf(picture), opacity, hoverinfo: "skip", showlegend: false };
  const arrowed = paths.flat().length > MOST_ARROWS ? paths.map((path) => path.slice(-2)) : paths;
  const steps = arrowed
    .flatMap((path) => path.slice(1).map((to, i) => [path[i], to]))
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
