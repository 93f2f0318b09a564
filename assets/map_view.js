// The live map: draws a frame, and keeps zoom, selection and the pinned row across frames.

import { PLOT_CONFIG, byId } from "./dom.js";
import { mapLayout, pointTraces, ringShape, shadingTrace, wholeMap } from "./map_figure.js";

const TOOLS = ["lasso", "zoom", "pan"];
const CONFIG = { ...PLOT_CONFIG, scrollZoom: true, doubleClick: false };

export class MapView {
  /** Axis ranges, or null for the whole map. */
  zoom = null;
  /** The selected rows, as positions in the scene, or null. They stay selected as they move. */
  selection = null;
  #tool = false;
  #picture = null;
  #isHeld = false;
  #isListening = false;
  #scrollTimer = null;

  /** `events` has `hover`, `click`, `zoom` and `select`. */
  constructor(node, events) {
    this.node = node;
    this.events = events;
    new ResizeObserver(() => this.redraw()).observe(node);
    // Redrawing under a drag would end the gesture.
    node.addEventListener("pointerdown", () => (this.#isHeld = true), true);
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, () => this.#isHeld && setTimeout(() => this.#release()));
    }
    node.addEventListener("wheel", () => this.#holdWhileScrolling(), { passive: true });
    for (const name of TOOLS) {
      byId(`tool-${name}`).onclick = () => this.#useTool(name !== this.#tool && name);
    }
    byId("whole-map").onclick = () => this.setZoom(null);
    // On a phone a drag must scroll the page, until its owner picks a tool.
    this.#useTool(!matchMedia("(pointer: coarse)").matches && "lasso");
  }

  /** `picture` has `scene`, `layer`, `codes`, `places`, `shading` and `pinned`; null clears. */
  draw(picture) {
    this.#picture = picture;
    this.redraw();
  }

  redraw() {
    this.node.style.visibility = this.#picture ? "" : "hidden";
    if (!this.#picture || this.#isHeld) return;
    const { scene, places, shading, pinned } = this.#picture;
    const size = this.#pointSize();
    const traces = pointTraces({ ...this.#picture, selection: this.selection, size });
    if (shading) traces.unshift(shadingTrace(scene.grid, shading));
    const layout = {
      ...mapLayout(this.zoom ?? wholeMap(scene.grid)),
      width: this.node.clientWidth,
      height: this.node.clientHeight,
      dragmode: this.#tool,
      shapes: pinned in places.x ? [ringShape(places.x[pinned], places.y[pinned], size)] : [],
    };
    Plotly.react(this.node, traces, layout, CONFIG);
    if (!this.#isListening) this.#listen();
  }

  select(positions) {
    this.selection = positions?.length ? new Set(positions) : null;
    this.events.select(this.selection);
    // Not inside Plotly's own event, which goes on to use the outline that a redraw removes.
    setTimeout(() => this.redraw());
  }

  setZoom(zoom) {
    this.zoom = zoom;
    this.events.zoom(zoom);
    setTimeout(() => this.redraw());
  }

  /** What a drag does: "lasso", "zoom" or "pan". Pressing a tool again puts it down. */
  #useTool(tool) {
    this.#tool = tool;
    for (const name of TOOLS) byId(`tool-${name}`).ariaPressed = name === tool;
    this.redraw();
  }

  #listen() {
    this.#isListening = true;
    const on = (name, listener) => this.node.on(`plotly_${name}`, listener);
    const positionOf = (point) => point.data.customdata[point.pointIndex];
    on("hover", ({ points, event }) => this.events.hover(positionOf(points[0]), event));
    on("unhover", () => this.events.hover(null));
    on("click", ({ points }) => this.events.click(positionOf(points[0])));
    on("selected", (found) => {
      if (found?.lassoPoints || found?.range) this.select(found.points.map(positionOf));
    });
    on("relayout", (change) => {
      const { xaxis, yaxis } = this.node.layout;
      if (Object.keys(change).some((key) => key.includes("axis.range"))) {
        this.setZoom({ x: [...xaxis.range], y: [...yaxis.range] });
      }
    });
    for (const name of ["doubleclick", "deselect"]) {
      on(name, () => (this.selection ? this.select(null) : this.setZoom(null)));
    }
  }

  #release() {
    this.#isHeld = false;
    this.redraw();
  }

  #holdWhileScrolling() {
    this.#isHeld = true;
    clearTimeout(this.#scrollTimer);
    this.#scrollTimer = setTimeout(() => this.#release(), 200);
  }

  /** Points share out the room: large for Iris, specks for MNIST, larger again when zoomed in. */
  #pointSize() {
    const { scene, codes } = this.#picture;
    const [rows, columns] = scene.grid;
    const { x, y } = this.zoom ?? wholeMap(scene.grid);
    const { clientWidth, clientHeight } = this.node;
    const cell = Math.min(clientWidth / Math.abs(x[1] - x[0]), clientHeight / Math.abs(y[1] - y[0]));
    const room = cell * Math.sqrt((rows * columns) / codes.length);
    return Math.max(2, Math.min(12, 1.8 * Math.sqrt(room)));
  }
}
