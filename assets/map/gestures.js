// What a pointer does on a painted map.

import { Zooming, apart, pixelOf, reachOf } from "./zooming.js";

/**
 * @typedef {{place: Point, position: number | null, isTouch: boolean, adds: boolean}} Click
 *   `position` is that of a row within reach. With Shift held, a gesture `adds` to the selection.
 * @typedef {object} MapEvents
 * @property {(position: number | null, event: PointerEvent) => void} hover
 * @property {(click: Click) => void} [click]
 * @property {(polygon: Point[], adds: boolean) => void} [lasso] Without this the map can be zoomed, and a drag moves it.
 */

export class MapGestures {
  /** Of the pointer that is down. @type {Point[] | null} */
  #path = null;

  /** @param {import("./view.js").MapView} view @param {MapEvents} events */
  constructor(view, events) {
    this.view = view;
    this.events = events;
    this.zooming = events.lasso ? null : new Zooming(view, () => {});
    view.onpointerdown = (event) => this.#press(event);
    view.onpointermove = (event) => event.isPrimary && this.#move(event);
    view.onpointerup = view.onpointercancel = (event) => this.#lift(event);
    view.onpointerleave = (event) => event.pointerType === "touch" || this.#hover(null, event);
    view.ondblclick = () => this.zooming?.zoomTo(null);
    if (this.zooming) view.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
  }

  /** @param {number | null} position @param {PointerEvent} event */
  #hover(position, event) {
    this.view.mark({ pointed: position === null ? [] : [position] });
    this.events.hover(position, event);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button) return;
    this.view.setPointerCapture(event.pointerId);
    this.#path = event.isPrimary ? [pixelOf(this.view, event)] : null;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [{ view }, path, at] = [this, this.#path, pixelOf(this.view, event)];
    if (!view.picture || !view.viewport) return;
    if (!path) return event.buttons || this.#hover(view.viewport.nearest(view.picture.places, at), event);
    const last = path[path.push(at) - 2];
    if (!isDrag(path, event)) return;
    this.#hover(null, event);
    if (this.events.lasso) view.mark({ outline: path });
    else if (view.zoom) this.zooming?.shift(1, at, [at[0] - last[0], at[1] - last[1]]);
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    const [{ view, events }, path, at] = [this, this.#path, pixelOf(this.view, event)];
    this.#path = null;
    view.mark({ outline: null });
    const { picture, viewport } = view;
    if (!path || !picture || !viewport || event.type !== "pointerup") return;
    if (isDrag(path, event)) return events.lasso?.(path.map((corner) => viewport.toPlace(...corner)), event.shiftKey);
    const position = viewport.nearest(picture.places, at, reachOf(event) + 2);
    events.click?.({ place: viewport.toPlace(...at), position, isTouch: event.pointerType !== "mouse", adds: event.shiftKey });
    if (event.pointerType !== "touch") return;
    // A finger cannot hover, so a tap stands in until the next one.
    this.#hover(position, event);
    addEventListener("pointerdown", (next) => view.isConnected && this.#hover(null, next), { once: true, capture: true });
  }

  /** @param {WheelEvent} event */
  #scroll(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zooming?.shift(Math.exp(-Math.max(-200, Math.min(200, pixels)) / (event.ctrlKey ? 100 : 400)), pixelOf(this.view, event));
  }
}

/** @param {Point[]} path @param {PointerEvent} event */
const isDrag = (path, event) => path.some((corner) => apart(corner, path[0]) > reachOf(event));
