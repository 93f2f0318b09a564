// The live map's axes, names and legend, as a Plotly layout.

import { themeColour } from "../shared/dom.js";
import { CLEAR, plain } from "../shared/plotly.js";
import { MOST_KEYS, hasKeyOfItsOwn } from "./layers.js";
import { shortened, textWidth } from "./lettering.js";

/** @import { Viewport } from "./viewport.js" */
/** @typedef {{beside: number, below: number, fontSize: number}} Room What the legend takes of the figure, in pixels. */

const TOOLS_HEIGHT = 38;
const NOTES_HEIGHT = 170;
const SWATCH_WIDTH = 45;
const LINE_LETTERS = 14;
const MOST_LINES = 3;

/** The style sheet says whether the legend stands beside the map. Beneath it, it gets a few lines. @param {HTMLElement} figure @param {Picture} picture @returns {Room} */
export function legendRoom(figure, { layer, unitLayer, paths }) {
  const style = getComputedStyle(figure);
  const [beside, fontSize] = ["width", "font-size"].map((name) => parseFloat(style.getPropertyValue(`--legend-${name}`)));
  if (beside) return { beside, below: 0, fontSize };
  const groups = [layer.ends ? [] : (layer.groups ?? []), hasKeyOfItsOwn(unitLayer, layer) ? (unitLayer.groups ?? []) : []].flat();
  const names = [...groups.slice(0, MOST_KEYS).map(({ name }) => name), layer.title ?? "", "training", "held-out", ...(paths.length ? [`${layer.title} changes`] : [])];
  const widths = names.map((name) => textWidth(shortened(name, 2 * LINE_LETTERS), fontSize) + SWATCH_WIDTH);
  // Plotly sets entries that need several lines in columns, each as wide as the widest.
  const fitsOneLine = widths.reduce((a, b) => a + b) < figure.clientWidth;
  const lines = fitsOneLine ? 1 : Math.ceil(names.length / Math.max(1, Math.floor(figure.clientWidth / Math.max(...widths))));
  return { beside, below: Math.min(MOST_LINES, lines) * (1.3 * fontSize + 3) + 12, fontSize };
}

/** A name as the legend has room for it. @param {string} name @param {Room} room */
export function legendText(name, { beside }) {
  const text = shortened(name, (beside ? MOST_LINES : 2) * LINE_LETTERS) || " ";
  const lines = beside ? text.match(new RegExp(`.{1,${LINE_LETTERS}}$|.{1,${LINE_LETTERS}}[\\s_-]|.{${LINE_LETTERS}}`, "gu")) : null;
  return (lines ?? [text]).map(plain).join("<br>");
}

/** @param {Viewport} viewport @param {Room} room */
export function legendLayout({ width, height }, { beside, below, fontSize }) {
  const font = { size: fontSize, color: themeColour("text"), family: themeColour("font") };
  const place = beside
    ? { x: 1 + 8 / width, y: 1 - TOOLS_HEIGHT / height, traceorder: "grouped", tracegroupgap: 8, maxheight: Math.max(90, height - TOOLS_HEIGHT - NOTES_HEIGHT) }
    : { x: 0.5, xanchor: "center", y: 0, orientation: "h", traceorder: "normal", maxheight: below };
  return {
    width: width + beside,
    height: height + below,
    margin: { l: 0, t: 0, r: beside, b: below, autoexpand: false },
    showlegend: true,
    legend: { ...place, yanchor: "top", font, grouptitlefont: { ...font, weight: 600 }, bgcolor: CLEAR, itemsizing: "constant", indentation: beside && -8 },
  };
}

/** @param {Viewport} viewport @param {WrittenName[]} names */
export function mapLayout({ toPlace, width, height }, names) {
  const [[left, top], [right, bottom]] = [toPlace(0, 0), toPlace(width, height)];
  const [family, ink, surface] = ["font", "text", "surface"].map(themeColour);
  const annotations = names.map((name) => {
    const [[x, y], font] = [toPlace(name.left, name.top), { family, size: name.fontSize, color: name.colour, weight: 700 }];
    return { x, y, text: plain(name.text), font, showarrow: false, bgcolor: `${surface}e0`, width: name.width - 2, height: name.height - 2, borderpad: 0 };
  });
  return {
    xaxis: { visible: false, range: [left, right] },
    yaxis: { visible: false, range: [bottom, top], scaleanchor: "x" },
    annotations,
    paper_bgcolor: CLEAR,
    plot_bgcolor: `${surface}00`, // Plotly shades a zoom box to contrast with this.
    hoverdistance: -1,
    hoverlabel: { bgcolor: ink, bordercolor: ink, font: { family, size: 14, color: surface } },
    newselection: { line: { color: ink, width: 1.25, dash: "dash" } },
    selections: [],
  };
}
