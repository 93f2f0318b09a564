// The script of the offline file, which `components/export/offline.py` writes.

import { between } from "../explore/scrub.js";
import { MapGestures } from "../map/gestures.js";
import { Legend } from "../map/legend.js";
import { pictureOf, rowsTaken } from "../map/picture.js";
import { rowSummary } from "../map/row_summary.js";
import { MapView } from "../map/view.js";
import { byId, contextOf, count, element, setText, showTip } from "../shared/dom.js";
import { unpackText } from "../state/stream.js";
import { search } from "./search.js";

/**
 * @type {{scene: string, messages: string, kappa: number, colour: string, colours: Record<string, Layer[]>, classNames: string[],
 *   clusterNames: [number, string][], columns: import("./search.js").Column[], thumbnails: string[],
 *   image: {shape: [number, number], columns: string[]} | null}}
 */
const content = JSON.parse(byId("content").textContent ?? "");
const [ground] = /** @type {[Ground]} */ (unpackText(content.scene));
const scene = { ...ground, row_count: ground.rows.length, held_out_count: ground.is_held_out.reduce((a, b) => a + b, 0) };
const stops = /** @type {(Frame & {kappa: number, score: string})[]} */ (unpackText(content.messages)).map((frame) => ({ kappa: frame.kappa, run: "", frame }));
const pixelNames = new Set(content.image?.columns);
const pixels = content.columns.filter(({ name }) => pixelNames.has(name));
const columns = content.columns.filter(({ name }) => !pixelNames.has(name));
const [slider, colour, query] = ["kappa", "colour", "search"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));

/** @type {{kappa: number, selection: number[] | null, pinned: number | null}} */
const state = { kappa: content.kappa, selection: null, pinned: null };
const view = Object.assign(new MapView(), { ariaLabel: "The map. Plus and minus zoom, and the arrow keys then move it." });
const legend = new Legend(byId("legend"), {
  selectGroup: (group, adds) => view.picture && select([...new Set([...(adds && state.selection) || [], ...rowsTaken(view.picture, { group })])]),
  clearSelection: () => select(null),
});
new MapGestures(view, {
  hover: (position, event) => {
    showTip(position === null ? "" : summary(position), event);
    if (position !== null && state.pinned === null) describe(position);
  },
  click: ({ position }) => {
    state.pinned = position === null ? null : scene.rows[position];
    if (position !== null) describe(position);
    draw();
  },
});

function draw() {
  const stop = stops.length > 1 ? between(stops, state.kappa, scene) : stops[0];
  const layers = content.colours[colour.value];
  const points = layers[stops.findIndex(({ frame }) => frame === stop.frame)] ?? layers[0];
  const picture = pictureOf({ ...stop, scene }, { points, units: { source: null, isIslands: true } }, { ...state, clusterNames: content.clusterNames });
  view.onDrawn = () => legend.show(picture, view.showing, state.selection?.length ?? 0, []);
  view.draw(picture, { glides: true });
  setText(byId("kappa-value"), state.kappa.toFixed(2));
  setText(byId("score"), stops.find(({ frame }) => frame === stop.frame)?.frame.score ?? "");
}

/** @param {number[] | null} rows */
function select(rows, message = "") {
  state.selection = rows?.length ? rows : null;
  setText(byId("found"), message);
  draw();
}

/** @param {number} position */
const summary = (position) => (view.picture ? rowSummary(view.picture, position, content.classNames) : "");

/** @param {number} position */
function describe(position) {
  const row = scene.rows[position];
  const values = columns.flatMap(({ name, isNumber, texts, codes }) => {
    const text = texts[codes[row]] ?? "missing";
    return [element("dt", {}, name), element("dd", {}, isNumber && text.includes(".") ? String(Number(Number(text).toPrecision(7))) : text)];
  });
  byId("row").replaceChildren(element("h2", {}, summary(position)), ...pictureOfRow(row), element("dl", {}, ...values));
}

/** @param {number} row */
function pictureOfRow(row) {
  if (content.thumbnails[row]) return [element("img", { src: content.thumbnails[row], alt: "" })];
  if (!content.image || pixels.length < pixelNames.size) return [];
  const [height, width] = content.image.shape;
  const ink = pixels.map(({ texts, codes }) => Number(texts[codes[row]] ?? 0));
  const [image, darkest] = [new ImageData(width, height), Math.max(...ink)];
  ink.forEach((value, i) => (image.data[4 * i + 3] = (255 * value) / darkest));
  const canvas = element("canvas", { width, height });
  contextOf(canvas).putImageData(image, 0, 0);
  return [canvas];
}

slider.oninput = () => {
  state.kappa = slider.valueAsNumber;
  draw();
};
colour.onchange = draw;
query.oninput = () => {
  if (!query.value.trim()) return select(null);
  try {
    const rows = search(content.columns, scene.row_count, query.value);
    select(rows, rows.length ? `${count(rows.length)} of ${count(scene.row_count)} rows` : "No row matches.");
    if (rows.length === 1) describe(scene.rows.indexOf(rows[0]));
  } catch (error) {
    select(null, /** @type {Error} */ (error).message);
  }
};
colour.value = content.colour;
byId("map").append(view);
draw();
