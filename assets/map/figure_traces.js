// A picture as Plotly traces. Two fields are ours: `members`, the positions of a trace's rows, and `takes`, what its legend entry selects.

import { element, onceEach, themeColour } from "../shared/dom.js";
import { CLEAR, plain } from "../shared/plotly.js";
import { legendText } from "./figure_layout.js";
import { MOST_KEYS, NO_GROUP, groupOf, hasKeyOfItsOwn } from "./layers.js";
import { FADED, FEW_POINTS, pointRadius } from "./paint_rows.js";
import { positionsOf } from "./picture.js";
import { RowIndex } from "./row_index.js";
import { rowSummary } from "./row_summary.js";

/** @import { Viewport } from "./viewport.js" */
/** @import { Room } from "./figure_layout.js" */
/** @typedef {{votes?: Map<number, number>}} Marks `votes` counts the people who point at each row, by its number. */

// WebGL is three times as quick at 2,000 points, but slow to start, and some machines have none.
const MOST_SVG_POINTS = 1000;
/** @type {boolean | undefined} */
let hasWebGl;

/** @param {Drawing} picture */
export const typeOf = ({ scene }) => (scene.rows.length > MOST_SVG_POINTS && (hasWebGl ??= Boolean(element("canvas").getContext("webgl"))) ? "scattergl" : "scatter");

const summariesOf = onceEach((/** @type {Frame} */ _frame) => /** @type {Map<number, string>} */ (new Map()));

/** The positions of the rows that are traces, or null if they are too many or not on show. @param {Drawing} picture @param {Viewport} viewport */
export function tracedRows(picture, viewport) {
  if (picture.sheet) return null;
  return picture.codes.length <= FEW_POINTS ? [...picture.codes.keys()] : RowIndex.of(picture).within(...viewport.corners, FEW_POINTS);
}

/** Plotly leaves a trace with no points out of the legend. @param {Drawing} picture @param {number[]} members */
function through(picture, members) {
  const [x, y] = [picture.places.x, picture.places.y].map((axis) => (members.length ? members.map((i) => axis[i]) : [null]));
  return { type: typeOf(picture), mode: "markers", x, y, hoverinfo: "skip", showlegend: false };
}

/** @param {string} section @param {string | undefined} title @param {string} name @param {Room} room @param {import("./picture.js").Gesture} takes */
function legendEntry(section, title, name, room, takes) {
  const heading = title ? { legendgrouptitle: { text: legendText(title, room) } } : {};
  return { showlegend: true, legendgroup: section, ...heading, name: legendText(name, room), fullName: name, takes };
}

/**
 * A trace for each group's training rows, and then one for all held-out rows.
 * @param {Picture} picture @param {Viewport} viewport @param {Iterable<number>} rows @param {Room} room @returns {Trace[]}
 */
export function rowTraces(picture, viewport, rows, room) {
  const { scene, frame, layer, codes, selection, steps } = picture;
  const own = [...(layer.groups ?? []).keys()].slice(0, MOST_KEYS);
  const byGroup = new Map([...own, ...(codes.includes(NO_GROUP) ? [NO_GROUP] : [])].map((code) => [code, /** @type {number[]} */ ([])]));
  const [others, heldOut] = /** @type {number[][]} */ ([[], []]);
  for (const i of rows) (scene.is_held_out[i] ? heldOut : (byGroup.get(codes[i]) ?? others)).push(i);
  const [radius, summaries, missing] = [pointRadius(viewport, picture), summariesOf(frame), groupOf(layer, NO_GROUP).colour];
  // WebGL draws an outline about twice as thick.
  const rim = radius < 2.5 ? 0 : Math.min(1, radius / 5) / (typeOf(picture) === "scatter" ? 1 : 2);
  const isFewSelected = selection && selection.reduce((a, b) => a + b, 0) < 100;
  /** @param {number} i */
  const summary = (i) => summaries.get(i) ?? summaries.set(i, plain(rowSummary(picture, i, scene.class_names))).get(i);
  /** @param {number[]} members */
  const colours = (members) => members.map((i) => layer.groups?.[codes[i]]?.colour ?? missing);
  /** @param {number[]} members @param {string | string[]} color */
  const trace = (members, color, symbol = "circle", outline = themeColour("surface")) => ({
    ...through(picture, members),
    members,
    hoverinfo: "text",
    hovertext: members.map((i) => (steps.has(i) ? `${summary(i)}<br>${plain(steps.get(i)?.caption ?? "")}` : summary(i))),
    marker: { color, symbol, size: 2 * radius, opacity: 1, line: { color: outline, width: rim } },
    selectedpoints: selection && members.flatMap((i, at) => (selection[i] ? [at] : [])),
    selected: { marker: { size: 2 * (isFewSelected ? Math.max(3, radius) : radius) } },
    unselected: { marker: { opacity: selection ? FADED : 0.4 } },
  });
  const groups = [...byGroup].map(([code, members]) => {
    const { name, colour } = groupOf(layer, code);
    const isListed = layer.groups && (!layer.ends || code === NO_GROUP);
    return { ...trace(members, colour), ...(isListed && legendEntry("points", layer.ends ? "" : layer.title, name, room, { group: code })) };
  });
  const rest = [trace(others, colours(others)), { ...trace(heldOut, colours(heldOut), "diamond", `${themeColour("text")}a0`), name: "held-out rows" }];
  return [...groups, ...rest.filter(({ members }) => members.length)];
}

/** The legend's entries for the markers and the background. @param {Picture} picture @param {Showing} showing @param {Room} room @returns {Trace[]} */
export function keyTraces(picture, showing, room) {
  const { scene, layer, unitLayer } = picture;
  const parts = scene.held_out_count && showing === "points" ? [["training", "circle"], ["held-out", "diamond"]] : [];
  const markers = parts.map(([name, symbol], isHeldOut) => ({
    ...legendEntry("markers", "", name, room, { isHeldOut }),
    marker: { symbol, color: CLEAR, line: { color: themeColour("text"), width: 1 } },
  }));
  const regions = (hasKeyOfItsOwn(unitLayer, layer) ? (unitLayer.groups ?? []) : []).slice(0, MOST_KEYS).map(({ name, colour }, region) => ({
    ...legendEntry("units", unitLayer.title, name, room, { region }),
    marker: { symbol: "square", color: `${colour}66` },
  }));
  return [...markers, ...regions].map((key) => ({ ...through(picture, []), ...key }));
}

/** Rings, and lines from the pinned row to its nearest rows. @param {Drawing} picture @param {Viewport} viewport @param {Marks} marks @returns {Trace[]} */
export function markTraces(picture, viewport, { votes = new Map() }) {
  const [radius, color] = [Math.max(2, pointRadius(viewport, picture)), themeColour("text")];
  /** @param {number[]} members @param {number[]} gaps @param {number} width */
  const rings = (members, gaps, width) => ({
    ...through(picture, members),
    marker: { color: CLEAR, opacity: 1, size: members.map((_, i) => 2 * (radius + (gaps[i] ?? gaps[0]))), line: { color, width } },
    unselected: { marker: { opacity: 1 } },
  });
  const [pinned, ...others] = picture.nearest;
  const voted = [...votes].flatMap(([row, count]) => positionsOf(picture.scene, [row]).filter((i) => i < picture.codes.length).map((i) => [i, count]));
  return [
    // Plotly's lasso needs a point to test, even where all rows are in the image.
    { ...through(picture, [0]), marker: { color: CLEAR } },
    ...(others.length ? [{ ...rings(others.flatMap((other) => [pinned, other]), [2], 1.25), mode: "lines+markers", line: { color, width: 1.25 } }] : []),
    ...(picture.ringed.length ? [rings(picture.ringed, [5], 2.5)] : []),
    ...(voted.length ? [rings(voted.map(([i]) => i), voted.map(([, count]) => 9 * Math.sqrt(count)), 3.5)] : []),
  ];
}
