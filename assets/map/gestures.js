// What a pointer and the keyboard do on a map.

import { wholeMap } from "./geometry.js";

/**
 * @typedef {"lasso" | "unit" | "zoom" | "pan" | null} Tool What a drag does. With none, it moves a zoomed map, or else a finger scrolls the page.
 * @typedef {{place: Point, position: number | null, isTouch: boolean}} Click `position` is that of a row within reach.
 * @typedef {object} MapEvents
 * @property {(position: number | null, event: PointerEvent) => void} hover
 * @property {(click: Click) => void} [click]
 * @property {(polygon: Point[]) => void} [lasso]
 * @property {(zoom: Ranges | null) => void} [zoom] When a zoom comes to rest. Without this the map cannot be zoomed.
 * @property {() => void} [reset]
 */

const REACH = { mouse: 5, finger: 14 };
const REST_MS = 200;
const KEY_PIXELS = 60;
/** @type {Record<string, [factor: number, across: number, down: number]>} */
const KEYS = { "+": [1.5, 0, 0], "=": [1.5, 0, 0], "-": [1 / 1.5, 0, 0], ArrowLeft: [1, 1, 0], ArrowRight: [1, -1, 0], ArrowUp: [1, 0, 1], ArrowDown: [1, 0, -1] };

export class MapGestures {
  /** @type {Tool} */
  #tool = null;
  /** The path of each pointer that is down. @type {Map<number, Point[]>} */
  #paths = new Map();
  #hasPinched = false;
  #timer = 0;

  /** @param {import("./view.js").MapView} view @param {MapEvents} events @param {Tool} tool */
  constructor(view, events, tool) {
    this.view = view;
    this.events = events;
    this.tool = tool;
    view.onpointerdown = (event) => this.#press(event);
    view.onpointermove = (event) => this.#move(event);
    view.onpointerup = view.onpointercancel = (event) => this.#lift(event);
    view.onpointerleave = (event) => event.pointerType === "touch" || this.#hover(null, event);
    view.ondblclick = () => events.reset?.();
    if (!events.zoom) return;
    view.tabIndex = 0;
    view.onkeydown = (event) => this.#key(event);
    view.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    // Two fingers zoom the map, and not the page with it.
    view.addEventListener("touchmove", (event) => event.targetTouches.length > 1 && event.preventDefault(), { passive: false });
  }

  get tool() {
    return this.#tool;
  }

  set tool(tool) {
    this.#tool = tool;
    this.view.dataset.tool = tool ?? "";
  }

  /** Null shows the whole map. @param {Ranges | null} ranges */
  zoomTo(ranges) {
    const { view } = this;
    view.zoom = ranges && view.picture ? within(ranges, wholeMap(view.picture.scene)) : null;
    view.redrawSoon();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => view.isConnected && this.events.zoom?.(view.zoom), ranges ? REST_MS : 0);
  }

  /** @param {MouseEvent} event @returns {Point} */
  #pixel({ clientX, clientY }) {
    const { left, top } = this.view.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** @param {number} factor @param {Point} about @param {Point} [by] */
  #shift(factor, about, by) {
    const viewport = this.view.currentViewport();
    if (viewport) this.zoomTo(viewport.moved(factor, about, by));
  }

  /** @param {number | null} position @param {PointerEvent} event */
  #hover(position, event) {
    this.view.mark({ pointed: position === null ? [] : [position] });
    this.events.hover(position, event);
  }

  /** A finger cannot hover, so a tap stands in. @param {number | null} position @param {PointerEvent} event */
  #hoverUntilNextTouch(position, event) {
    this.#hover(position, event);
    addEventListener("pointerdown", (next) => this.view.isConnected && this.#hover(null, next), { once: true, capture: true });
  }

  /** @param {Point} from @param {Point} to @param {Point} other The finger that has not moved. */
  #pinch(from, to, other) {
    const middle = /** @type {Point} */ ([(from[0] + other[0]) / 2, (from[1] + other[1]) / 2]);
    this.#shift(apart(to, other) / (apart(from, other) || 1), middle, [(to[0] - from[0]) / 2, (to[1] - from[1]) / 2]);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button) return;
    this.view.setPointerCapture(event.pointerId);
    this.#paths.set(event.pointerId, [this.#pixel(event)]);
    this.#hasPinched = this.#paths.size > 1;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [{ view }, path, at] = [this, this.#paths.get(event.pointerId), this.#pixel(event)];
    if (!view.picture || !view.viewport) return;
    if (!path) return this.#hover(view.viewport.nearest(view.picture.places, at), event);
    const [first, last] = [path[0], path[path.length - 1]];
    const other = [...this.#paths.values()].find((each) => each !== path)?.at(-1);
    path.push(at);
    if (isDrag([first, at], event)) this.#hover(null, event);
    if (other && this.events.zoom) this.#pinch(last, at, other);
    else if (this.#hasPinched || !isDrag(path, event)) return;
    else if (this.tool === "pan" || (!this.tool && view.zoom)) this.#shift(1, at, [at[0] - last[0], at[1] - last[1]]);
    else if (this.tool === "zoom") view.mark({ outline: [first, [at[0], first[1]], at, [first[0], at[1]]] });
    else if (this.tool === "lasso") view.mark({ outline: path });
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    const [{ view, events }, path, at] = [this, this.#paths.get(event.pointerId), this.#pixel(event)];
    this.#paths.delete(event.pointerId);
    view.mark({ outline: null });
    const { picture, viewport } = view;
    if (!path || !picture || !viewport || this.#hasPinched || event.type !== "pointerup") return;
    if (!isDrag(path, event)) {
      const position = viewport.nearest(picture.places, at, reachOf(event) + 2);
      events.click?.({ place: viewport.toPlace(...at), position, isTouch: event.pointerType !== "mouse" });
      if (event.pointerType === "touch") this.#hoverUntilNextTouch(position, event);
    } else if (this.tool === "zoom") this.zoomTo(viewport.boxed(path[0], at));
    else if (this.tool === "lasso") events.lasso?.(path.map((corner) => viewport.toPlace(...corner)));
  }

  /** @param {WheelEvent} event */
  #scroll(event) {
    if (!this.view.zoom && event.deltaY >= 0) return; // There is no further out, so the page scrolls.
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.#shift(Math.exp(-Math.max(-200, Math.min(200, pixels)) / (event.ctrlKey ? 100 : 400)), this.#pixel(event));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [factor, across, down] = KEYS[event.key] ?? [];
    if (!factor || event.ctrlKey || event.metaKey || event.altKey || (factor === 1 && !this.view.zoom)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#shift(factor, [this.view.clientWidth / 2, this.view.clientHeight / 2], [across * KEY_PIXELS, down * KEY_PIXELS]);
  }
}

/** @param {Point} a @param {Point} b */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @param {PointerEvent} event */
const reachOf = (event) => (event.pointerType === "mouse" ? REACH.mouse : REACH.finger);
/** @param {Point[]} path @param {PointerEvent} event */
const isDrag = (path, event) => path.some((corner) => apart(corner, path[0]) > reachOf(event));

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
