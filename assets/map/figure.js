// The map as Plotly traces. Nothing here touches the page.

import { themeColour } from "../shared/dom.js";
import { groupOf } from "./layers.js";

const MOST_SVG_POINTS = 500; // WebGL is faster beyond this, and slower to start.

/** @param {Scene} scene */
const traceType = (scene) => (scene.row_count > MOST_SVG_POINTS ? "scattergl" : "scatter");

/**
 * One trace a colour and marker, which draws far faster than a colour for each point.
 * @param {Picture} picture @param {number[]} inSight @param {number} size
 */
export function pointTraces({ scene, layer, codes, places, selection }, inSight, size) {
  const groups = [...new Set(codes)].sort((a, b) => a - b).map((code) => groupOf(layer, code));
  /** @type {Map<string, Group & {isHeldOut: number, members: number[]}>} */
  const traces = new Map();
  for (const isHeldOut of [0, 1]) {
    for (const { name, colour } of groups) {
      const key = colour + isHeldOut;
      if (!traces.has(key)) traces.set(key, { name, colour, isHeldOut, members: [] });
    }
  }
  for (const i of inSight) traces.get(groupOf(layer, codes[i]).colour + scene.is_held_out[i])?.members.push(i);
  const outlines = [themeColour("surface"), themeColour("text")];
  return [...traces.values()].map(({ name, colour, isHeldOut, members }) => ({
    type: traceType(scene),
    mode: "markers",
    name,
    hoverinfo: "none",
    x: Float32Array.from(members, (i) => places.x[i]),
    y: Float32Array.from(members, (i) => places.y[i]),
    customdata: Uint32Array.from(members),
    selectedpoints: selection && members.flatMap((i, at) => (selection.has(i) ? [at] : [])),
    unselected: { marker: { opacity: 0.15 } },
    marker: {
      color: colour,
      size: isHeldOut && size > 4 ? size * 0.95 : size,
      symbol: isHeldOut ? "diamond" : "circle",
      line: { color: outlines[isHeldOut], width: size > 4 ? 0.5 + isHeldOut * size * 0.07 : 0 },
    },
  }));
}

/** @param {Cells["grid"]} grid @param {Shading} shading */
export function shadingTrace([rows, columns], { values, low, high, colours, opacity }) {
  return {
    type: "heatmap",
    z: Array.from({ length: rows }, (_, row) =>
      Array.from([...values.slice(row * columns, (row + 1) * columns)], (z) => (z < low ? null : z)),
    ),
    zmin: low,
    zmax: high > low ? high : low + 1,
    colorscale: colours,
    opacity,
    showscale: false,
    hoverinfo: "skip",
  };
}

/**
 * Rings on the pinned and marked rows, and lines to the pinned row's nearest rows.
 * @param {Picture} picture @param {number} size
 */
export function markTraces({ scene, places, ringed, nearest }, size) {
  /** @param {number[]} members @param {object} style */
  const trace = (members, style) => ({
    type: traceType(scene),
    hoverinfo: "skip",
    x: members.map((i) => places.x[i]),
    y: members.map((i) => places.y[i]),
    ...style,
  });
  const color = themeColour("text");
  /** @param {number} gap @param {number} width */
  const ring = (gap, width) => ({ symbol: "circle-open", size: size + gap, color, line: { width } });
  const [pinned, ...others] = nearest;
  return [
    trace(others.flatMap((other) => [pinned, other]), {
      mode: "lines+markers",
      line: { color, width: 1 },
      marker: ring(5, 1.5),
    }),
    trace(ringed, { mode: "markers", marker: ring(12, 2.5) }),
    // Plotly offers no lasso on a plot without a point.
    { ...trace([], { mode: "markers", marker: { opacity: 0 } }), x: [0], y: [0] },
  ];
}

/** @param {Ranges} ranges */
export function mapLayout(ranges) {
  const axis = {
    showgrid: false,
    zeroline: false,
    showticklabels: false,
    ticks: "",
    showline: true,
    mirror: true,
    linecolor: themeColour("line"),
    constrain: "domain",
  };
  return {
    xaxis: { ...axis, range: [...ranges.x] },
    yaxis: { ...axis, range: [...ranges.y], scaleanchor: "x" },
    margin: { l: 2, r: 2, t: 2, b: 2 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: themeColour("surface"),
    showlegend: false,
    hovermode: "closest",
    hoverdistance: 6,
  };
}
