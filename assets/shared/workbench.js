// The tab and the fields of the Compare and Clusters pages, kept in the view.

import { currentView, updateView } from "../state/view.js";
import { byId, setStore } from "./dom.js";

/** @param {string} study @param {string[]} _values @param {CallbackContext<string | { field: string }, string>} context */
export function keepInView(study, _values, { triggered, triggered_id }) {
  const before = byId("workbench")?.dataset.tab;
  // Each tab marks rows of its own.
  if (before && before !== study) setStore("selection", null);
  if (before || currentView().study) updateView({ study });
  if (before && typeof triggered_id === "object") {
    const [{ value }] = triggered;
    updateView({ [triggered_id.field]: value === "auto" ? null : value });
  }
  return study;
}

/** A browser reports no change when the file that an input holds is chosen again. */
export function forgetFile() {
  const input = document.querySelector("#own-picture input");
  if (input instanceof HTMLInputElement) input.value = "";
}
