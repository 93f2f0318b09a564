// What the lesson editor needs of the browser: the view on show, and the way to another.

import { setProps, setStore } from "../shared/dom.js";
import { changed, linkOf } from "../state/link.js";
import { currentView, followLink } from "../state/view.js";

export function describeView() {
  setStore("step-view", currentView());
  setProps("step-dialog", { opened: true });
}

/** @param {{view: ViewChanges, keepsView?: boolean, keepsStep?: boolean} | null} next */
export function open(next) {
  if (!next) return;
  const kept = next.keepsView ? currentView() : { step: next.keepsStep ? currentView().step : undefined };
  followLink(new URL(`./learn${linkOf(changed(kept, next.view))}`, location.href));
}
