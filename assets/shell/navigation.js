// Moving between pages with the shell in place. Links stay real links, which open in a new tab too.

import { byId, setProps, setStore } from "../shared/dom.js";
import { loadPlotly } from "../shared/plotly.js";
import { forAnotherPage, linkOf } from "../state/link.js";
import { currentView, followLink, isPageCurrent, onView, reopenPage, visitNumber } from "../state/view.js";

const pageLinks = () => [...byId("pages").querySelectorAll("a")];
let focused = "";

/** Has Dash build the page of the address bar. */
export function start() {
  // Explore's map will need it, and says so if it fails.
  if (location.pathname === pageLinks()[0].pathname) loadPlotly().catch(() => {});
  showView();
  setStore("address", { path: location.pathname, query: { ...currentView(), selection: undefined, against: undefined }, visit: visitNumber });
}

/** A keyboard's owner goes on from the control that opened the page. */
export const arrive = () => void document.getElementById(focused)?.focus({ preventScroll: true });

/** A choice of data or label opens the page again. @param {CallbackContext<string | {opens: string}, string>} context */
export function reopen({ triggered, triggered_id }) {
  const name = typeof triggered_id === "object" ? triggered_id?.opens : triggered_id;
  const value = triggered[0]?.value;
  if (name && value && value !== currentView()[name]) reopenPage({ [name]: value, frame: null });
}

export const unshuffle = () => reopenPage({ shuffled: null, frame: null });

/** The button may be far below the map. @param {string | null} only */
export function mapRows(only) {
  reopenPage({ only });
  scrollTo(0, 0);
}

export const mapAllRows = () => mapRows(null);

function showView() {
  const view = currentView();
  for (const link of pageLinks()) {
    link.href = link.pathname + linkOf(forAnotherPage(view));
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  const [, some, all] = /^(\d+)of(\d+)-/.exec(view.only ?? "") ?? [];
  byId("part-notice").hidden = !some;
  byId("part-size").textContent = `Only ${Number(some).toLocaleString("en")} of ${Number(all).toLocaleString("en")} rows are mapped.`;
  // The words that the server reads as true.
  byId("shuffled-notice").hidden = !/^(true|t|yes|y|on|1)$/i.test(view.shuffled ?? "");
}

onView("change", showView);
onView("open", () => {
  focused = document.activeElement?.id ?? "";
  for (const id of ["runs-drawer", "present-dialog"]) setProps(id, { opened: false });
  start();
});

// An answer to a question about the table. The settings stay, unless it is now read as other rows and columns.
addEventListener("click", (event) => {
  const changes = /** @type {Element} */ (event.target).closest("[data-reopens]")?.getAttribute("data-reopens");
  if (!changes || !isPageCurrent()) return;
  const { isReread, ...view } = JSON.parse(changes);
  // Explore's own control lets the map glide to its new shape.
  if (view.regress_out && document.getElementById("regress_out")) return setProps("regress_out", { value: view.regress_out });
  if (view.regress_out) view.regress_out = view.regress_out.join();
  if (view.data) setStore("answered", { data: view.data, visit: visitNumber });
  reopenPage({ ...(isReread ? {} : currentView()), ...view, frame: null });
});

addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[href]:not([download], [target]), [data-href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const url = new URL(link.getAttribute("href") ?? link.getAttribute("data-href") ?? "", location.href);
  if (!pageLinks().some((page) => page.origin === url.origin && page.pathname === url.pathname)) return;
  event.preventDefault();
  followLink(url);
});
