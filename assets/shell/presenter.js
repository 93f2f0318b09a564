// Presenter mode: its buttons in the header, and its keys.

import { byId, setProps, setStore } from "../shared/dom.js";
import { currentView, isPageCurrent, reopenPage, updateView } from "../state/view.js";
import { invite } from "./leading.js";
import { isFollowable, until, whenSettled } from "./room.js";

const KAPPA_STEP = 0.1;

/** @param {CallbackContext<string, string[]>} context */
export function press({ triggered_id = "", states }) {
  /** @type {Record<string, () => void>} */
  const actions = {
    present: () => setProps("present-dialog", { opened: true }),
    "start-presenting": () => reopenPage({ present: states["presented.value"].join() || "kappa", follow: null, away: null }),
    invite: () => setStore("own-link", { link: invite(), at: Date.now() }),
    leave: () => reopenPage({ present: null }),
  };
  actions[triggered_id]?.();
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

let turning = Promise.resolve();

/** A press that comes while a step opens waits for it. @param {string} button */
function turn(button) {
  turning = turning.then(() => until(isPageCurrent)).then(() => document.getElementById(button)?.click());
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": () => byId("play").click(),
  ArrowRight: () => byId("step").click(),
  ArrowLeft: stepBack,
  ArrowUp: () => moveKappa(1),
  ArrowDown: () => moveKappa(-1),
  PageDown: () => turn("lesson-next"),
  PageUp: () => turn("lesson-back"),
  r: () => byId("rewind").click(),
  q: () => byId("invite").click(),
};

/** What keeps a key for itself. Space plays from any other control, and Enter presses it. Alt and ↓ open a drop-down. @param {string} key */
function ownersOf(key) {
  const open = "[role=dialog], input[data-expanded]";
  if (key.startsWith("Page")) return open;
  const always = `${open}, input:not([type=range], [type=checkbox], [aria-haspopup]), textarea`;
  return key.startsWith("Arrow") ? `${always}, #fold canvas, [data-zoomed]` : always;
}

/** While a page is on its way, only the address says what it will be. */
const isPresenting = () => Boolean(isPageCurrent() ? document.querySelector(".presenting") : currentView().present && isFollowable(location));

// On the way down, so that a focused slider, tab or button does not act on the key too.
for (const type of /** @type {const} */ (["keydown", "keyup"])) {
  addEventListener(type, (event) => {
    const act = KEYS[event.key?.length === 1 ? event.key.toLowerCase() : event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || !isPresenting()) return;
    if (/** @type {Element} */ (event.target).closest(ownersOf(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (type !== "keydown") return;
    if (event.key.startsWith("Page")) return void (event.repeat || act());
    if (isPageCurrent()) act();
    else if (!event.repeat) whenSettled().then(() => isPresenting() && act()); // As after a choice of data, which builds the page again.
  }, { capture: true });
}

// On the way down too, so that the page that Finish opens is no longer presented.
addEventListener("click", ({ target }) => {
  if (/** @type {Element} */ (target).closest("[data-finishes]")) updateView({ present: null });
}, { capture: true });
