// Turns what Plotly reports of the live map into rows, selections and a zoom.

import { Zooming, apart, pixelOf, reachOf } from "./zooming.js";

/**
 * @typedef {"lasso" | "unit" | "zoom" | "pan" | null} Tool What a drag does. With none, it moves a zoomed map, or else a finger scrolls the page.
 * @typedef {object} FigureEvents
 * @property {(position: number | null) => void} hover
 * @property {(click: import("./gestures.js").Click) => void} click
 * @property {(gesture: import("./picture.js").Gesture, adds: boolean) => void} select
 * @property {(zoom: Ranges | null) => void} zoom When a zoom comes to rest.
 * @property {() => void} reset
 */

const REPORT_MS = 150; // Plotly reports a lasso up to 100 ms after it ends.

export class FigureGestures {
  /** @type {Tool} */
  #tool = null;
  /** The latest press, until the map is drawn again. @type {{event: PointerEvent, isDrag: boolean, isDown: boolean} | null} */
  #press = null;
  /** @type {number | null} */
  #hovered = null;
  #clicks = 0;
  #timer = 0;

  /** @param {import("./figure.js").MapFigure} map @param {FigureEvents} events @param {AbortSignal} signal */
  constructor(map, events, signal) {
    this.map = map;
    this.events = events;
    this.zooming = new Zooming(map, events.zoom);
    map.dragMode = () => this.#tool !== "unit" && (this.#tool ?? (map.zoom !== null && "pan"));
    map.addEventListener("drawn", () => this.#listenToPlotly(), { once: true });
    map.addEventListener("drawn", () => this.#openLegendToKeys());
    map.addEventListener("mousedown", ({ detail }) => (this.#clicks = detail), true);
    map.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.#hover(null));
    // During a press Plotly covers the whole window.
    const everywhere = { capture: true, signal };
    addEventListener("pointerdown", (event) => this.#down(event), everywhere);
    addEventListener("pointermove", (event) => this.#move(event), everywhere);
    for (const name of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(name, (event) => this.#lift(event), everywhere);
  }

  get tool() {
    return this.#tool;
  }

  set tool(tool) {
    this.#tool = tool;
    this.map.dataset.tool = tool ?? "";
    this.map.redrawSoon();
  }

  #listenToPlotly() {
    const { map, map: { plot }, events } = this;
    plot.on("plotly_hover", ({ points: [{ curveNumber, pointNumber }] }) => map.labelsRows && this.#hover(plot.data[curveNumber].members?.[pointNumber] ?? null));
    plot.on("plotly_unhover", () => map.labelsRows && this.#hover(null));
    plot.on("plotly_selected", (found) => {
      const { x, y } = found?.lassoPoints ?? {};
      if (!x || !y || !this.#press?.isDrag || this.zooming.hasPinched) return;
      events.select({ polygon: x.map((across, i) => [across, y[i]]) }, this.#press.event.shiftKey);
      this.#press.isDrag = false;
    });
    plot.on("plotly_relayouting", () => map.hold(true));
    plot.on("plotly_relayout", (change) => {
      const { xaxis, yaxis } = plot.layout;
      if (!this.#press?.isDown) map.hold(false);
      if (!("xaxis.range[0]" in change) || !map.viewport || this.zooming.hasPinched) return;
      this.zooming.zoomTo(map.viewport.inset({ x: xaxis.range, y: yaxis.range }));
    });
    plot.on("plotly_legendclick", ({ curveNumber, event }) => this.#take(curveNumber, event));
    plot.on("plotly_legenddoubleclick", () => false);
  }

  /** A legend entry selects its rows, where Plotly would hide them. @param {number} index @param {{shiftKey: boolean}} event */
  #take(index, { shiftKey }) {
    const { takes } = this.map.plot.data[index] ?? {};
    if (takes) this.events.select(takes, shiftKey);
    return false;
  }

  /** Plotly's legend is for a pointer alone. */
  #openLegendToKeys() {
    const { plot } = this.map;
    for (const entry of /** @type {NodeListOf<LegendEntry>} */ (plot.querySelectorAll(".legend .traces"))) {
      const [button, { index }] = [entry.querySelector("rect"), entry.__data__[0].trace];
      const name = entry.__data__[0].groupTitle ? null : plot.data[index]?.fullName;
      if (!button) continue;
      Object.assign(button, { role: name ? "button" : null, ariaLabel: name });
      if (name) button.tabIndex = 0;
      else button.removeAttribute("tabindex");
      button.onkeydown = (event) => event.key !== "Enter" && event.key !== " " || this.#take(index, event);
    }
  }

  /** Plotly leaves one row before it reports the next, so only the last word counts. @param {number | null} position */
  #hover(position) {
    this.#hovered = position;
    queueMicrotask(() => position === this.#hovered && this.events.hover(position));
  }

  /** @param {PointerEvent} event */
  #notePointer({ pointerType }) {
    if (this.map.isTouched !== (pointerType === "touch")) this.map.redrawSoon();
    this.map.isTouched = pointerType === "touch";
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const { map } = this;
    this.#notePointer(event);
    if (map.isTouched) this.#hover(null);
    if (event.button || !map.contains(/** @type {Node} */ (event.target))) return;
    clearTimeout(this.#timer);
    this.#clicks = 0;
    this.#press = event.isPrimary ? { event, isDrag: false, isDown: true } : null;
    map.hold(event.isPrimary);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [{ map, map: { viewport, shown } }, press] = [this, this.#press];
    this.#notePointer(event);
    if (press?.isDown) {
      press.isDrag ||= apart(pixelOf(map, event), pixelOf(map, press.event)) > reachOf(event);
      if (press.isDrag) this.#hover(null);
    } else if (!map.labelsRows && viewport && shown && !event.buttons && map.contains(/** @type {Node} */ (event.target))) {
      const at = pixelOf(map, event);
      this.#hover(viewport.holds(at) ? viewport.nearest(shown.places, at) : null);
    }
  }

  /** Plotly's own click is for the nearest row however far, and a tap gives it twice. @param {PointerEvent} event */
  #lift(event) {
    const [{ map, map: { viewport, shown } }, press] = [this, this.#press];
    if (!press?.isDown) return;
    press.isDown = false;
    this.#timer = setTimeout(() => {
      this.#press = null;
      map.redrawSoon(); // Plotly keeps a lasso's outline, and its own idea of the selection.
      map.hold(false);
    }, this.#tool === "lasso" && press.isDrag ? REPORT_MS : 0);
    const [at, isTouch] = [pixelOf(map, press.event), event.pointerType !== "mouse"];
    if (press.isDrag || event.type !== "pointerup" || !shown || !viewport?.holds(at)) return;
    const position = viewport.nearest(shown.places, at, reachOf(event) + 2);
    this.events.click({ place: viewport.toPlace(...at), position, isTouch, adds: event.shiftKey });
    if (map.isTouched) this.#hover(position);
    else if (this.#clicks === 2) this.events.reset();
  }
}
