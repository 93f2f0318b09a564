// A map's zoom, and the two ways to change it that Plotly lacks: keys and a pinch.

import { wholeMap } from "./geometry.js";

/** @typedef {import("./view.js").MapView | import("./figure.js").MapFigure} AnyMap */

const REST_MS = 200;
const KEY_PIXELS = 60;
/** @type {Record<string, [factor: number, across: number, down: number]>} */
const KEYS = { "+": [1.5, 0, 0], "=": [1.5, 0, 0], "-": [1 / 1.5, 0, 0], ArrowLeft: [1, 1, 0], ArrowRight: [1, -1, 0], ArrowUp: [1, 0, 1], ArrowDown: [1, 0, -1] };

/** How far from a row a press may land, and how far it may slip and still be a click. @param {PointerEvent} event */
export const reachOf = (event) => (event.pointerType === "mouse" ? 5 : 14);

/** @param {Point} a @param {Point} b */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Element} map @param {{clientX: number, clientY: number}} pointer @returns {Point} */
export function pixelOf(map, { clientX, clientY }) {
  const { left, top } = map.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export class Zooming {
  /** From a second finger until the next first one. */
  hasPinched = false;
  /** @type {Point[]} */
  #fingers = [];
  #timer = 0;

  /** @param {AnyMap} map @param {(zoom: Ranges | null) => void} onRest */
  constructor(map, onRest) {
    this.map = map;
    this.onRest = onRest;
    const early = { capture: true, passive: false };
    map.tabIndex = 0;
    map.addEventListener("keydown", (event) => this.#key(event));
    map.addEventListener("pointerdown", ({ isPrimary }) => (this.hasPinched = !isPrimary), early);
    for (const name of /** @type {const} */ (["touchstart", "touchmove"])) map.addEventListener(name, (event) => this.#pinch(event), early);
    // There is no further out than the whole map, so the page scrolls.
    map.addEventListener("wheel", (event) => !map.zoom && event.deltaY >= 0 && this.#isOnMap(event) && event.stopImmediatePropagation(), early);
  }

  /** Null shows the whole map. @param {Ranges | null} ranges */
  zoomTo(ranges) {
    const { map } = this;
    map.zoom = ranges && map.picture ? within(ranges, wholeMap(map.picture.scene)) : null;
    map.redrawSoon();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => map.isConnected && this.onRest(map.zoom), ranges ? REST_MS : 0);
  }

  /** Magnifies about a pixel, and then moves by some. @param {number} factor @param {Point} about @param {Point} [by] */
  shift(factor, about, by) {
    const viewport = this.map.currentViewport();
    if (viewport) this.zoomTo(viewport.moved(factor, about, by));
  }

  /** @param {MouseEvent} event */
  #isOnMap(event) {
    return this.map.viewport?.holds(pixelOf(this.map, event));
  }

  /** @param {TouchEvent} event */
  #pinch(event) {
    const [before, now] = [this.#fingers, [...event.touches].map((touch) => pixelOf(this.map, touch))];
    this.#fingers = now;
    if (now.length < 2 || !this.hasPinched) return;
    // Two fingers zoom the map, and neither the page nor a drag that the first one began.
    if (event.cancelable) event.preventDefault();
    event.stopPropagation();
    if (before.length < 2 || event.type === "touchstart") return;
    const [from, to] = [before, now].map(([a, b]) => /** @type {Point} */ ([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2]));
    this.shift(apart(now[0], now[1]) / (apart(before[0], before[1]) || 1), from, [to[0] - from[0], to[1] - from[1]]);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [[factor, across, down], { viewport, zoom }] = [KEYS[event.key] ?? [], this.map];
    if (!factor || !viewport || event.ctrlKey || event.metaKey || event.altKey || (factor === 1 && !zoom)) return;
    event.preventDefault();
    event.stopPropagation();
    this.shift(factor, [viewport.width / 2, viewport.height / 2], [across * KEY_PIXELS, down * KEY_PIXELS]);
  }
}

/** Keeps the middle of `ranges` on the map. Null once they are wider than it. @param {Ranges} ranges @param {Ranges} whole */
function within({ x, y }, whole) {
  if (x[1] - x[0] > 1.001 * (whole.x[1] - whole.x[0]) && y[0] - y[1] > 1.001 * (whole.y[0] - whole.y[1])) return null;
  /** @param {number[]} ends @param {number[]} limits */
  const kept = (ends, limits) => {
    const middle = (ends[0] + ends[1]) / 2;
    return ends.map((end) => end - middle + Math.max(Math.min(...limits), Math.min(Math.max(...limits), middle)));
  };
  return { x: kept(x, whole.x), y: kept(y, whole.y) };
}
