// Presenter mode: its buttons in the header, and its keys.

import { byId, setProps, setStore } from "../shared/dom.js";
import { currentView, isPageCurrent, reopenPage, updateView } from "../state/view.js";

const KAPPA_STEP = 0.1;

/** @param {CallbackContext<string, string[]>} context */
export function press({ triggered_id = "", states }) {
  /** @type {Record<string, () => void>} */
  const actions = {
    present: () => setProps("present-dialog", { opened: true }),
    "start-presenting": () => reopenPage({ present: states["presented.value"].join() || "kappa", follow: null, away: null }),
    invite,
    leave: () => reopenPage({ present: null }),
  };
  actions[triggered_id]?.();
}

/** From here on the view is sent to those who follow. */
function invite() {
  const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => (byte % 16).toString(16));
  updateView({ lead: currentView().lead ?? digits.join("") }, { evenWhileLoading: true });
  setStore("own-link", { link: location.href, at: Date.now() });
}

/** @param {number} steps */
function moveKappa(steps) {
  const thumb = byId("kappa").querySelector("[role=slider]");
  if (thumb?.closest("[data-disabled]")) return;
  const stop = Math.round(Number(thumb?.ariaValueNow) / KAPPA_STEP) + steps;
  setProps("kappa", { value: Math.min(1, Math.max(0, Number((stop * KAPPA_STEP).toFixed(2)))) });
}

function stepBack() {
  const timeline = /** @type {HTMLInputElement} */ (byId("timeline").firstChild);
  timeline.stepDown();
  timeline.dispatchEvent(new Event("input"));
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": () => byId("play").click(),
  ArrowRight: () => byId("step").click(),
  ArrowLeft: stepBack,
  ArrowUp: () => moveKappa(1),
  ArrowDown: () => moveKappa(-1),
  PageDown: () => document.getElementById("lesson-next")?.click(),
  PageUp: () => document.getElementById("lesson-back")?.click(),
  r: () => byId("rewind").click(),
  q: () => byId("invite").click(),
};

/** What keeps a key for itself. Space plays from any other control, and Enter presses it. @param {string} key */
function ownersOf(key) {
  const always = "input:not([type=range], [type=checkbox]), textarea, [role=dialog]";
  return key.startsWith("Arrow") ? `${always}, #fold canvas, map-view[data-zoomed]` : always;
}

// On the way down, so that a focused slider, tab or button does not act on the key too.
for (const type of /** @type {const} */ (["keydown", "keyup"])) {
  addEventListener(type, (event) => {
    const act = KEYS[event.key?.length === 1 ? event.key.toLowerCase() : event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || !document.querySelector(".presenting")) return;
    if (/** @type {Element} */ (event.target).closest(ownersOf(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "keydown" && isPageCurrent()) act();
  }, { capture: true });
}
