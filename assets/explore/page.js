// What Dash calls on the Explore page.

import { byId, setProps, sleep, storeData } from "../shared/dom.js";
import { clusterNames } from "../state/cluster_names.js";
import { changed, readZoom, unpackRows } from "../state/link.js";
import { onSelection, select } from "../state/selection.js";
import { currentView, isPageCurrent, pageSignal, updateView } from "../state/view.js";
import { Explore } from "./explore.js";

const CHECK_MS = 50;

/** @type {Explore | null} */
let page = null;

/** A lesson's step may want even a known map to be replayed. @param {{view: ViewChanges, replays: boolean}} opening */
export function open(opening) {
  // While this module loaded, the page that asked may have given way to another.
  if (!isPageCurrent() || JSON.stringify(opening) !== JSON.stringify(storeData("opening"))) return;
  const { view, replays } = opening;
  updateView({ ...currentView(), ...view });
  page = new Explore(pageSignal());
  page.signal.addEventListener("abort", () => (page = null));
  onSelection({ select: setSelection, mark: markRows }, page.signal);
  const { frame } = currentView();
  page.show();
  page.watch({ restsAt: frame ? Number(frame) : null, replays });
}

/** The page, once it has a map. Null if it is left before. @param {AbortSignal} signal */
export async function whenDrawn(signal) {
  while (!signal.aborted && !page?.map.viewport) await sleep(CHECK_MS);
  return signal.aborted ? null : page;
}

/** Moves the controls to another person's view. False if that takes a new page. @param {Record<string, string | null>} changes */
export function takeOn(changes) {
  const { kappa, frame, zoom, selection, row, colour, background, k, show, paths, order, panel, ...others } = changes;
  const wanted = changed(currentView(), changes);
  const needsDefault = [kappa, colour, show].includes(null);
  if (!page?.player || Object.keys(others).length || needsDefault || (kappa && wanted.frame)) return false;
  if (row !== undefined) page.pin(row ? Number(row) - 1 : null);
  if (selection !== undefined) {
    [page.selection, page.marked] = [selection ? unpackRows(selection) : null, []];
    select(page.selection ?? []);
  }
  updateView({ ...changes, background: wanted.background, panel: wanted.panel });
  const values = { kappa: kappa && Number(kappa), colour, show, k: k && Number(k) };
  for (const [id, value] of Object.entries(values)) if (value !== undefined) setProps(id, { value: value ?? "" });
  for (const [id, value] of Object.entries({ paths, order })) if (value !== undefined) setProps(id, { value });
  if (background !== undefined || row !== undefined) setProps("background", { value: wanted.background ?? "islands" });
  if (panel !== undefined || row !== undefined) setProps("readings", { value: wanted.panel ?? "measures" });
  if (zoom !== undefined) page.gestures.zooming.zoomTo(readZoom(wanted.zoom));
  if (frame) page.player.restAt(Number(frame));
  else if (frame === null && !kappa) page.player.play();
  page.show();
  return true;
}

/** A control's id is its name in the view. @param {CallbackContext<string, string | number | boolean>} context */
const edited = ({ triggered }) => Object.fromEntries(triggered.map(({ prop_id, value }) => [prop_id.split(".")[0], value]));

/** @param {CallbackContext<string, number>} context */
export function changeSettings(context) {
  const { "grid-rows": rows, "grid-columns": columns, ...settings } = edited(context);
  const sides = [context.inputs["grid-rows.value"], context.inputs["grid-columns.value"]];
  if (rows !== undefined || columns !== undefined) settings.grid = sides.join("x").replace(/^x$/, "");
  if (page) byId("link-problem").hidden = true;
  page?.change(settings);
}

/** @param {CallbackContext<string, string>} context */
export function changeLook(context) {
  const { readings: panel, ...look } = edited(context);
  updateView(panel ? { ...look, panel: panel === "measures" ? null : panel } : look);
}

/** @param {Layers} layers */
export const setLayers = (layers) => void page?.setLayers(layers);

/** @param {Sweep | null} sweep */
export function setSweep(sweep) {
  const run = page?.player?.run;
  if (run && (!sweep || sweep.run === run.id)) page?.slider.setSweep(sweep, run.family);
}

export const train = () => void page?.train();
export const askAgain = () => void page?.watch();
export const retrain = () => void page?.watch({ skipsPlayback: true });

/** Once it has a map. */
export const runOnShow = () => (page?.player?.frame ? page.player.run.id : null);

export const usePapersNetwork = () => setProps("lens", { value: 0 });

/** What an exported figure needs to be the view on show: `ExportOptions` of `components/export/files.py`. */
export function viewOnShow() {
  const { frame, panel } = currentView();
  const { picture, viewport, zoom } = page?.map ?? {};
  const shown = { frame, panel, pinned: page?.pointer.pinned, names: Object.fromEntries(clusterNames()) };
  if (!zoom || !viewport || !picture) return shown;
  const [[left, top], [right, bottom]] = [viewport.toPlace(0, 0), viewport.toPlace(viewport.width, viewport.height)];
  const [least, most] = picture.scene.extent;
  return { ...shown, zoom: [Math.max(left, least[0]), Math.min(right, most[0]), Math.min(bottom, most[1]), Math.max(top, least[1])] };
}

export const unpin = () => void page?.pin(null);

/** @param {number[] | null} rows @param {boolean} isNew */
function setSelection(rows, isNew) {
  if (!page || !isNew) return;
  [page.selection, page.marked] = [rows, []];
  const panel = rows || byId("label-bar").checkVisibility() ? "selection" : null;
  updateView({ panel });
  setProps("readings", { value: panel ?? "measures" });
  page.show();
}

/** @param {number[]} rows */
function markRows(rows) {
  if (page) page.marked = rows;
  page?.show();
}

/** @param {number} number */
export function pinTyped(number) {
  const rowCount = page?.player?.stream.scene?.row_count ?? 0;
  const isRow = Number.isInteger(number) && number >= 1 && number <= rowCount;
  if (isRow && number - 1 !== page?.pointer.pinned) page?.pin(number - 1);
  else if (!Number.isInteger(number) && page && page.pointer.pinned !== null) page.pin(null);
}

/** @param {CallbackContext<{neighbour: number}>} context */
export function pinNeighbour({ triggered, triggered_id }) {
  if (triggered_id && triggered[0].value) page?.pin(triggered_id.neighbour);
}
