// The κ slider between two of Dash's callbacks: Dash hears of it only on release.

import { byId, setText } from "../shared/dom.js";
import { Scrub } from "./scrub.js";

const LANDING_MS = 2000;

export class Slider {
  /** While it moves through a sweep: its κ, and when it was let go. */
  sliding = null;
  #scrub = null;
  #isHeld = false;
  #heldAt = null;

  /** `currentRun` gives the run on show, if any; `onChange` redraws; `onRelease` gets a κ set by hand. */
  constructor(currentRun, onChange, onRelease) {
    Object.assign(this, { currentRun, onChange, onRelease });
    const thumb = byId("kappa").querySelector("[role=slider]");
    new MutationObserver(() => this.#move(Number(thumb.getAttribute("aria-valuenow")))).observe(thumb, {
      attributeFilter: ["aria-valuenow"],
    });
    byId("kappa").addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.#release());
  }

  setSweep(sweep) {
    this.sliding = null;
    byId("kappa").dataset.scrubs = false;
    this.#scrub = sweep && new Scrub(sweep, () => (byId("kappa").dataset.scrubs = true));
  }

  /** The frame and places under the thumb. */
  scrubbed(scene) {
    return this.#scrub.at(this.sliding.kappa, scene);
  }

  /** After a release the scrubbed picture waits for the true run, but not for a slow one. */
  settle(player) {
    if (!this.#scrub?.covers(player?.run)) this.sliding = null;
    if (!this.sliding?.releasedAt || Math.abs(player.run.kappa - this.sliding.kappa) > 1e-6) return;
    const hasWaited = performance.now() - this.sliding.releasedAt > LANDING_MS;
    if ((player.stream.isComplete && player.isAtLatest) || hasWaited) this.sliding = null;
  }

  #move(kappa) {
    setText(byId("kappa-value"), kappa.toFixed(2));
    if (this.#isHeld) this.#heldAt = kappa;
    // Where a lesson has moved it, other controls may have changed too.
    else if (byId("kappa").contains(document.activeElement)) this.onRelease(kappa);
    if (!this.#scrub?.covers(this.currentRun())) return;
    this.sliding = { kappa, releasedAt: this.#isHeld ? null : performance.now() };
    requestAnimationFrame(this.onChange);
  }

  #release() {
    if (this.#heldAt !== null) this.onRelease(this.#heldAt);
    [this.#isHeld, this.#heldAt] = [false, null];
    if (!this.sliding) return;
    this.sliding.releasedAt ??= performance.now();
    this.onChange();
  }
}
