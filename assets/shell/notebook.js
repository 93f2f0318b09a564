// Tells a notebook's kernel what its page shows, for `view.selection` and `view.rows()`.

import { unpackRows } from "../state/link.js";
import { currentView, onView } from "../state/view.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let latest = 0;

/** One at a time, so that the server ends on the last. */
function report() {
  if (!currentView().notebook) return;
  const number = (latest += 1);
  queue = queue.then(() => (number === latest ? send() : null)).catch(() => {});
}

function send() {
  const { selection = "", ...view } = currentView();
  return fetch("api/shown", { method: "PUT", body: JSON.stringify({ view, selection: unpackRows(selection) }) });
}

report();
onView("change", report);
// Of two pages on one view, the one in use counts.
addEventListener("focus", report);
