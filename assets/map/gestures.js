// What the pointer does on the live map: its tools, and the gestures that Plotly reports.

import { byId } from "../shared/dom.js";

/**
 * @typedef {{place: Point, reach: number, hovered: number | null, isTouch: boolean, withUnitTool: boolean}} Click
 *   `reach` is how far from `place` a row may be meant.
 * @typedef {object} MapEvents
 * @property {(position: number | null, event?: MouseEvent) => void} hover
 * @property {(place: Point | null, event: MouseEvent) => void} point
 * @property {(click: Click) => void} click
 * @property {(polygon: Point[]) => void} lasso
 * @property {(zoom: Ranges | null) => void} zoom
 * @property {() => void} reset
 */

const TOOLS = ["lasso", "unit", "zoom", "pan"];
const MOUSE_PIXELS = 4;
const FINGER_PIXELS = 12;
const SCROLL_REST_MS = 200;

export class MapGestures {
  /** Redrawing under a drag would end it, so the map waits while this is true. */
  isHeld = false;
  /** @type {string | null} */
  #tool = null;
  /** @type {number | null} */
  #hovered = null;
  /** @type {{event: PointerEvent, hovered: number | null} | null} */
  #pressed = null;
  #scrollTimer = 0;

  /** @param {HTMLElement} node @param {MapEvents} events @param {() => void} onRest @param {AbortSignal} signal */
  constructor(node, events, onRest, signal) {
    this.node = /** @type {Plotly.PlotlyHTMLElement} */ (node);
    this.events = events;
    this.onRest = onRest;
    node.addEventListener("pointerdown", (event) => this.#press(event), { capture: true, signal });
    addEventListener("pointerup", (event) => this.#lift(event), { signal });
    addEventListener("pointercancel", (event) => this.#lift(event), { signal });
    node.addEventListener("wheel", () => this.#holdWhileScrolling(), { passive: true, signal });
    node.addEventListener("pointermove", (e) => this.#hovered ?? events.point(this.#place(e.x, e.y), e), { signal });
    node.addEventListener("pointerleave", (event) => events.point(null, event), { signal });
    for (const name of TOOLS) {
      byId(`tool-${name}`).onclick = () => {
        this.#useTool(name === this.#tool ? null : name);
        onRest();
      };
    }
    byId("whole-map").onclick = () => events.zoom(null);
    // On a phone a drag must scroll the page, until its owner picks a tool.
    this.#useTool(matchMedia("(pointer: coarse)").matches ? null : "lasso");
  }

  get dragMode() {
    return this.#tool !== "unit" && (this.#tool ?? false);
  }

  /** Plotly gives a node its `on` with the first plot. Its clicks go unused: a tap can fire two. */
  listenToPlot() {
    const { node, events } = this;
    node.on("plotly_hover", ({ points: [point], event }) => {
      events.hover((this.#hovered = Number(point.data.customdata[point.pointIndex])), event);
    });
    node.on("plotly_unhover", () => events.hover((this.#hovered = null)));
    node.on("plotly_selected", (found) => {
      const { x, y } = found?.lassoPoints ?? {};
      if (x && y) events.lasso(x.map((cornerX, i) => [cornerX, y[i]]));
    });
    node.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("axis.range"))) events.zoom(this.#ranges);
    });
    node.on("plotly_doubleclick", events.reset);
    node.on("plotly_deselect", events.reset);
  }

  /** @returns {Ranges} */
  get #ranges() {
    const { xaxis, yaxis } = this.node.layout;
    return { x: [...(xaxis.range ?? [])], y: [...(yaxis.range ?? [])] };
  }

  get #box() {
    return this.node.querySelector(".nsewdrag")?.getBoundingClientRect();
  }

  /** @param {string | null} tool */
  #useTool(tool) {
    this.#tool = tool;
    for (const name of TOOLS) byId(`tool-${name}`).ariaPressed = String(name === tool);
  }

  /** A pixel's place on the map, or null outside it. @param {number} left @param {number} top @returns {Point | null} */
  #place(left, top) {
    const box = this.#box;
    if (!box) return null;
    const [across, up] = [(left - box.left) / box.width, (box.bottom - top) / box.height];
    if (Math.min(across, up) < 0 || Math.max(across, up) > 1) return null;
    const { x, y } = this.#ranges;
    return [x[0] + across * (x[1] - x[0]), y[0] + up * (y[1] - y[0])];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.isHeld = true;
    this.#pressed = { event, hovered: this.#hovered };
  }

  /** @param {PointerEvent} event */
  #lift({ type, x, y, pointerType }) {
    if (!this.#pressed) return;
    const { event: press, hovered } = this.#pressed;
    this.#pressed = null;
    const isTouch = pointerType !== "mouse";
    const pixels = isTouch ? FINGER_PIXELS : MOUSE_PIXELS;
    const isClick = type === "pointerup" && press.button === 0 && Math.hypot(x - press.x, y - press.y) < pixels;
    const [place, box] = [this.#place(x, y), this.#box];
    if (isClick && place && box) {
      const [left, right] = this.#ranges.x;
      const reach = (pixels * (right - left)) / box.width;
      // A finger gives no hover before its press, so what Plotly knows is of the tap before.
      this.events.click({ place, reach, hovered: isTouch ? null : hovered, isTouch, withUnitTool: this.#tool === "unit" });
    }
    setTimeout(() => this.#rest());
  }

  #rest() {
    this.isHeld = false;
    this.onRest();
  }

  #holdWhileScrolling() {
    this.isHeld = true;
    clearTimeout(this.#scrollTimer);
    this.#scrollTimer = setTimeout(() => this.#rest(), SCROLL_REST_MS);
  }
}
