// The view: all that decides what is on the screen. The address bar is its only copy.

import { changed, forAnyLink, linkOf, viewOf } from "./link.js";

const events = new EventTarget();
let visit = new AbortController();
/** Counts the pages asked for. The shell marks each page with its number. */
export let visitNumber = 0;

export const currentView = () => viewOf(location);

/** False from the moment that a page is left until the next one is there. */
export const isPageCurrent = () => document.querySelector(`#page > [data-visit="${visitNumber}"]`) !== null;

/** Notes what the page already shows. @param {ViewChanges} changes */
export function updateView(changes, { evenWhileLoading = false } = {}) {
  const link = linkOf(changed(currentView(), changes));
  if (!(isPageCurrent() || evenWhileLoading) || link === location.search + location.hash) return;
  history.replaceState(null, "", location.pathname + link);
  events.dispatchEvent(new Event("change"));
}

/** Builds a page for a view, as a step that Back undoes. @param {View} view */
function openPage(view, path = location.pathname) {
  const address = path + linkOf(view);
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  leavePage();
}

/** Builds a page for a view, leaving no step for Back. @param {View} view @param {string} path */
export function replacePage(view, path) {
  history.replaceState(null, "", path + linkOf(view));
  leavePage();
}

/** @param {URL} url */
export function followLink(url) {
  openPage({ ...forAnyLink(currentView()), ...viewOf(url) }, url.pathname);
  scrollTo(0, 0);
}

/** Builds this page again, for a change that its controls cannot follow. @param {ViewChanges} changes */
export const reopenPage = (changes) => openPage(changed(currentView(), changes));

/** Aborts when the page on show is left. Whatever a page starts must end with it. */
export const pageSignal = () => visit.signal;

/** @param {"change" | "open"} name @param {() => void} listener */
export const onView = (name, listener) => events.addEventListener(name, listener);

function leavePage() {
  visit.abort();
  visit = new AbortController();
  visitNumber += 1;
  for (const name of ["change", "open"]) events.dispatchEvent(new Event(name));
}

addEventListener("popstate", leavePage);
