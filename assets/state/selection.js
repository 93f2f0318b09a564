// The selection and its table stand on several pages. This keeps it in the view, and hands it to the page's map.

import { byId, setStore } from "../shared/dom.js";
import { packRows, unpackRows } from "./link.js";
import { currentView, isPageCurrent, updateView } from "./view.js";

const mapModule = () => (byId("gallery") ? import("../map/gallery.js") : import("../explore/page.js"));

export function selectedRows() {
  const rows = unpackRows(currentView().selection ?? "");
  return rows.length ? rows : null;
}

/** @param {number[]} rows */
export const select = (rows) => setStore("selection", rows.length ? rows : null);

/** A page that has just opened takes the view's selection. @param {number[] | null} rows @param {CallbackContext} context */
export async function followSelection(rows, { triggered_id }) {
  if (!isPageCurrent()) return;
  const { selection = "" } = currentView();
  if (!triggered_id) return void (selection && setStore("selection", selectedRows()));
  const text = packRows(rows ?? []);
  updateView({ selection: text });
  (await mapModule()).setSelection(rows ?? null, text !== selection);
}

/** @param {{row: number}[] | null} lines */
export async function markLines(lines) {
  if (isPageCurrent()) (await mapModule()).markRows((lines ?? []).map((line) => line.row - 1));
}
