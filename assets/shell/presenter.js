// Presenter mode: its buttons in the header, and its keys.

import { byId, setProps, setStore } from "../shared/dom.js";
import { reopenPage } from "../state/view.js";

const KAPPA_STEP = 0.1;

/** @param {CallbackContext<string, string[]>} context */
export function press({ triggered_id = "", states }) {
  /** @type {Record<string, () => void>} */
  const actions = {
    present: () => setProps("present-dialog", { opened: true }),
    "start-presenting": () => reopenPage({ present: states["presented.value"].join() || "kappa" }),
    invite: () => setStore("own-link", { link: location.href, at: Date.now() }),
    leave: () => reopenPage({ present: null }),
  };
  actions[triggered_id]?.();
}

/** @param {number} steps */
function moveKappa(steps) {
  const thumb = byId("kappa").querySelector("[role=slider]");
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
  r: () => byId("rewind").click(),
  q: () => byId("invite").click(),
};

addEventListener("keydown", (event) => {
  const act = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  // A focused control keeps the keys that it has a use for.
  const owners = `input, [role=slider], [role=tab], [role=dialog], canvas${event.key === " " ? ", button, summary" : ""}`;
  const isOwned = /** @type {Element} */ (event.target).closest(owners) || event.ctrlKey || event.metaKey || event.altKey;
  if (!act || isOwned || !document.querySelector(".presenting")) return;
  event.preventDefault();
  act();
});
