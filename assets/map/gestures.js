// What the pointer does on the live map: its tools, and the gestures that Plotly reports.

import { byId } from "../shared/dom.js";

const TOOLS = ["lasso", "unit", "zoom", "pan"];
const CLICK_PIXELS = 4;
const SCROLL_REST_MS = 200;

export class MapGestures {
  /** Redrawing under a drag would end it, so the map waits while this is true. */
  isHeld = false;
  #tool = null;
  #hovered = null;
  #pressedAt = null;
  #scrollTimer = null;

  /** `events` has `hover`, `point`, `clickRow`, `clickPlace`, `lasso`, `zoom`, `reset` and `rest`. */
  constructor(node, events) {
    Object.assign(this, { node, events });
    node.addEventListener("pointerdown", (event) => this.#press(event), true);
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, (e) => this.#lift(e));
    node.addEventListener("wheel", () => this.#holdWhileScrolling(), { passive: true });
    node.addEventListener("pointermove", (e) => this.#hovered ?? events.point(this.#place(e), e));
    node.addEventListener("pointerleave", () => events.point(null));
    for (const name of TOOLS) {
      byId(`tool-${name}`).onclick = () => {
        this.#useTool(name === this.#tool ? null : name);
        events.rest();
      };
    }
    byId("whole-map").onclick = () => events.zoom(null);
    // On a phone a drag must scroll the page, until its owner picks a tool.
    this.#useTool(matchMedia("(pointer: coarse)").matches ? null : "lasso");
  }

  get dragMode() {
    return this.#tool !== "unit" && (this.#tool ?? false);
  }

  /** Plotly gives a node its `on` with the first plot. */
  listenToPlot() {
    const on = (name, listener) => this.node.on(`plotly_${name}`, listener);
    const positionOf = ({ points: [point] }) => point.data.customdata[point.pointIndex];
    on("hover", (found) => this.events.hover((this.#hovered = positionOf(found)), found.event));
    on("unhover", () => this.events.hover((this.#hovered = null)));
    on("click", (found) => this.#tool === "unit" || this.events.clickRow(positionOf(found)));
    on("selected", (found) => {
      const { x, y } = found?.lassoPoints ?? {};
      if (x) this.events.lasso(x.map((cornerX, i) => [cornerX, y[i]]));
    });
    on("relayout", (change) => {
      const { xaxis, yaxis } = this.node.layout;
      if (!Object.keys(change).some((key) => key.includes("axis.range"))) return;
      this.events.zoom({ x: [...xaxis.range], y: [...yaxis.range] });
    });
    for (const name of ["doubleclick", "deselect"]) on(name, () => this.events.reset());
  }

  #useTool(tool) {
    this.#tool = tool;
    for (const name of TOOLS) byId(`tool-${name}`).ariaPressed = name === tool;
  }

  /** The pointer's place on the map, or null outside it. */
  #place({ clientX, clientY }) {
    const box = this.node.querySelector(".nsewdrag")?.getBoundingClientRect();
    if (!box) return null;
    const shares = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
    if (shares.some((share) => share < 0 || share > 1)) return null;
    const { xaxis, yaxis } = this.node.layout;
    return [xaxis, yaxis].map(({ range: [from, to] }, axis) => from + shares[axis] * (to - from));
  }

  #press(event) {
    this.isHeld = true;
    this.#pressedAt = { event, isOnRow: this.#hovered !== null };
  }

  #lift(event) {
    if (!this.#pressedAt) return;
    const { event: press, isOnRow } = this.#pressedAt;
    this.#pressedAt = null;
    const moved = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    const place = event.type === "pointerup" && moved < CLICK_PIXELS && this.#place(event);
    if (place) this.events.clickPlace(place, { isOnRow, withUnitTool: this.#tool === "unit" });
    setTimeout(() => this.#rest());
  }

  #rest() {
    this.isHeld = false;
    this.events.rest();
  }

  #holdWhileScrolling() {
    this.isHeld = true;
    clearTimeout(this.#scrollTimer);
    this.#scrollTimer = setTimeout(() => this.#rest(), SCROLL_REST_MS);
  }
}
