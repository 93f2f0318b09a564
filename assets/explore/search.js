// A search owns the selection until the person selects something else. Meanwhile it follows the map that it asks about.

import { setStore } from "../shared/dom.js";
import { packRows } from "../state/link.js";
import { select } from "../state/selection.js";
import { currentView, isPageCurrent } from "../state/view.js";

/** @typedef {{rows: number[], isAgain: boolean, of: {id: string, status: string} | null}} Found `of` is the run, if the rows depend on its map. */

/** The selection that the latest search made, as in a link. @type {string | null} */
let own = null;

/** @param {Found | null} found @param {{id: string, status: string} | null} run @param {CallbackContext} context */
export function follow(found, run, { triggered }) {
  if (!found || !isPageCurrent()) return;
  let isOwn = own === (currentView().selection ?? "");
  if (triggered.some(({ prop_id }) => prop_id === "found.data") && (isOwn || (found.rows.length && !found.isAgain))) {
    [own, isOwn] = [packRows(found.rows), true];
    select(found.rows);
  }
  if (isOwn && found.of && run?.status === "done" && (found.of.id !== run.id || found.of.status !== "done")) setStore("search-again", Date.now());
}
