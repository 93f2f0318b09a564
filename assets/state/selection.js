// The selection and its table stand on several pages. This keeps it in the view, and tells whichever map listens.

import { setStore } from "../shared/dom.js";
import { packRows, unpackRows } from "./link.js";
import { currentView, isPageCurrent, updateView } from "./view.js";

/**
 * @typedef {object} Listener
 * @property {(rows: number[] | null, isNew: boolean) => void} select It is not new if the view had it already.
 * @property {(rows: number[]) => void} mark Rows picked out in the table.
 */

/** @type {Set<Listener>} */
const listeners = new Set();

/** @param {Listener} listener @param {AbortSignal} signal */
export function onSelection(listener, signal) {
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

export function selectedRows() {
  const rows = unpackRows(currentView().selection ?? "");
  return rows.length ? rows : null;
}

/** @param {number[]} rows @param {boolean} adds Whether the rows join those already selected. */
export function select(rows, adds = false) {
  const all = adds ? [...new Set([...(selectedRows() ?? []), ...rows])] : rows;
  setStore("selection", all.length ? all : null);
}

/** A page that has just opened takes the view's selection. @param {number[] | null} rows @param {CallbackContext} context */
export function followSelection(rows, { triggered_id }) {
  if (!isPageCurrent()) return;
  const { selection = "" } = currentView();
  if (!triggered_id) return void (selection && setStore("selection", selectedRows()));
  const text = packRows(rows ?? []);
  updateView({ selection: text });
  for (const listener of listeners) listener.select(rows ?? null, text !== selection);
}

/** The rows that are held as A are kept in the view too. @param {number[] | null} rows @param {CallbackContext} context */
export function followHeld(rows, { triggered_id }) {
  if (!isPageCurrent()) return;
  const { against } = currentView();
  if (triggered_id) updateView({ against: packRows(rows ?? []) });
  else if (against) setStore("held-rows", unpackRows(against));
}

/** The panel's buttons report each time that they appear, which the server need not hear of. @param {CallbackContext<{action: string}>} context */
export function act({ triggered, triggered_id }) {
  const action = triggered.length === 1 && triggered[0].value && triggered_id?.action;
  if (action === "hold" || action === "let-go") setStore("held-rows", action === "hold" ? selectedRows() : null);
  else if (action) setStore(`asked-${action}`, Date.now());
}

/** @param {{row: number}[] | null} lines */
export function markLines(lines) {
  for (const listener of listeners) listener.mark((lines ?? []).map((line) => line.row - 1));
}
