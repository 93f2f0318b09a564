// Moves rows and names smoothly from one picture to the next.

import { partWay } from "./geometry.js";
import { MOST_POINTS } from "./paint_rows.js";

const GLIDE_MS = 320;
const LONGEST_STRIDE = 1 / 4; // So that rows still glide where each drawing is slow.
const WANTS_LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class Glide {
  /** The picture with its rows where they were last drawn. @type {Drawing | null} */
  shown = null;
  /** @type {Drawing | null} */
  #to = null;
  /** @type {Drawing | null} */
  #from = null;
  #elapsed = 0;
  #drawnAt = 0;

  get isMoving() {
    return this.#from !== null;
  }

  /** @param {Drawing | null} picture @param {boolean} glides */
  aim(picture, glides) {
    const count = picture?.places.x.length ?? 0;
    const canGlide = glides && this.shown?.places.x.length === count && count <= MOST_POINTS && !WANTS_LESS_MOTION.matches;
    if (picture?.places !== this.#to?.places) [this.#from, this.#elapsed, this.#drawnAt] = [canGlide ? this.shown : null, 0, performance.now()];
    this.#to = picture;
    if (!picture) this.shown = null;
  }

  /** The picture to draw now. */
  advance() {
    const now = performance.now();
    const elapsed = this.#elapsed + Math.min(LONGEST_STRIDE, (now - this.#drawnAt) / GLIDE_MS);
    [this.#elapsed, this.#drawnAt] = [elapsed, now];
    if (elapsed >= 1) this.#from = null;
    const [from, to, share] = [this.#from, this.#to, 1 - (1 - elapsed) ** 3];
    if (!from || !to) return (this.shown = to);
    const names = to.names.map((name) => {
      const before = from.names.find(({ code, rank }) => code === name.code && rank === name.rank) ?? name;
      return { ...name, x: before.x + share * (name.x - before.x), y: before.y + share * (name.y - before.y) };
    });
    return (this.shown = { ...to, places: partWay(from.places, to.places, share), names });
  }
}
