// The κ slider. Dash draws it, but its round trip is slower than a run's first frame, so it is read here.

import { byId, setText } from "../shared/dom.js";
import { loadStops } from "./scrub.js";

/** @import { Player } from "./player.js" */

const LANDING_MS = 2000;

export class Slider {
  /** While it moves through a sweep. @type {{kappa: number, releasedAt: number | null} | null} */
  sliding = null;
  /** @type {import("./scrub.js").Stop[]} */
  stops = [];
  /** The runs that `stops` are for. @type {string | null} */
  #family = null;
  #isHeld = false;
  /** @type {number | null} */
  #heldAt = null;

  /**
   * @param {{family(): string | undefined, redraw(): void, release(kappa: number): void}} page
   *   `family` is that of the map on show, if it follows the settings.
   * @param {AbortSignal} signal
   */
  constructor(page, signal) {
    this.page = page;
    const node = (this.node = byId("kappa"));
    const observer = new MutationObserver(() => this.#move(Number(node.querySelector("[role=slider]")?.ariaValueNow)));
    observer.observe(node, { subtree: true, attributeFilter: ["aria-valuenow"] });
    signal.addEventListener("abort", () => observer.disconnect());
    node.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.#release(), { signal });
  }

  /** @param {Sweep | null} sweep @param {string} family */
  async setSweep(sweep, family) {
    if (sweep && family === this.#family) return;
    [this.#family, this.stops, this.sliding] = [sweep && family, [], null];
    this.node.dataset.scrubs = "false";
    // Without them the slider still works, on release.
    const stops = sweep && (await loadStops(sweep).catch(() => null));
    if (!stops || family !== this.#family) return;
    this.stops = stops;
    this.node.dataset.scrubs = "true";
  }

  /** After a release the scrubbed picture waits for the true run, but not for a slow one. @param {Player | null} player */
  settle(player) {
    if (!this.#canScrub) this.sliding = null;
    if (!this.sliding?.releasedAt || !player || Math.abs(player.run.kappa - this.sliding.kappa) > 1e-6) return;
    const hasWaited = performance.now() - this.sliding.releasedAt > LANDING_MS;
    if (player.isAtEnd || hasWaited || !player.isPlaying) this.sliding = null;
  }

  get #canScrub() {
    return this.stops.length > 0 && this.page.family() === this.#family;
  }

  /** @param {number} kappa */
  #move(kappa) {
    setText(byId("kappa-value"), kappa.toFixed(2));
    if (this.#isHeld) this.#heldAt = kappa;
    else this.page.release(kappa);
    if (!this.#canScrub) return;
    this.sliding = { kappa, releasedAt: this.#isHeld ? null : performance.now() };
    requestAnimationFrame(this.page.redraw);
  }

  #release() {
    if (this.#heldAt !== null) this.page.release(this.#heldAt);
    [this.#isHeld, this.#heldAt] = [false, null];
    if (!this.sliding) return;
    this.sliding.releasedAt ??= performance.now();
    this.page.redraw();
  }
}
