// The map as Plotly traces. Nothing here touches the page.

import { themeColour } from "./dom.js";
import { groupOf } from "./layers.js";

const MOST_SVG_POINTS = 500; // WebGL is faster beyond this, and slower to start.

export function positions(scene, units) {
  const columns = scene.grid[1];
  return {
    x: Float32Array.from(units, (unit, i) => (unit % columns) + scene.offsets[2 * i]),
    y: Float32Array.from(units, (unit, i) => Math.floor(unit / columns) + scene.offsets[2 * i + 1]),
  };
}

export function wholeMap([rows, columns]) {
  return { x: [-0.5, columns - 0.5], y: [rows - 0.5, -0.5] };
}

/** One trace a colour and marker, which draws far faster than a colour for each point. */
export function pointTraces({ scene, layer, codes, places, selection, size }) {
  const groups = new Map([...new Set(codes)].sort((a, b) => a - b).map((c) => [c, groupOf(layer, c)]));
  const traces = new Map();
  for (const isHeldOut of [0, 1]) {
    for (const { name, colour } of groups.values()) {
      const key = colour + isHeldOut;
      if (!traces.has(key)) traces.set(key, { name, colour, isHeldOut, members: [] });
    }
  }
  codes.forEach((code, i) => traces.get(groups.get(code).colour + scene.is_held_out[i]).members.push(i));
  const outlines = [themeColour("surface"), themeColour("text")];
  return [...traces.values()].map(({ name, colour, isHeldOut, members }) => ({
    type: scene.row_count > MOST_SVG_POINTS ? "scattergl" : "scatter",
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

export function shadingTrace([rows, columns], { values, low, high, colours, opacity }) {
  return {
    type: "heatmap",
    z: Array.from({ length: rows }, (_, row) =>
      Array.from(values.slice(row * columns, (row + 1) * columns)),
    ),
    zmin: low,
    zmax: high > low ? high : low + 1,
    colorscale: colours,
    opacity,
    showscale: false,
    hoverinfo: "skip",
  };
}

export function ringShape(x, y, size) {
  const radius = size / 2 + 6;
  return {
    type: "circle",
    xsizemode: "pixel",
    ysizemode: "pixel",
    xanchor: x,
    yanchor: y,
    x0: -radius,
    x1: radius,
    y0: -radius,
    y1: radius,
    line: { color: themeColour("text"), width: 2.5 },
  };
}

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
  };
}
