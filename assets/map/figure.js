// The live map: a Plotly figure that each frame updates.

import { element, toast } from "../shared/dom.js";
import { CONFIG, loadPlotly } from "../shared/plotly.js";
import { Backdrop } from "./figure_backdrop.js";
import { legendLayout, legendRoom, mapLayout } from "./figure_layout.js";
import { pathTraces } from "./figure_paths.js";
import { keyTraces, markTraces, rowTraces, tracedRows } from "./figure_traces.js";
import { wholeMap } from "./geometry.js";
import { Glide } from "./glide.js";
import { writtenNames } from "./lettering.js";
import { pointRadius } from "./paint_rows.js";
import { Viewport } from "./viewport.js";

export class MapFigure extends HTMLElement {
  /** @type {Picture | null} */
  picture = null;
  /** Null for the whole map. @type {Ranges | null} */
  zoom = null;
  /** The plot without its legend, as last drawn. @type {Viewport | null} */
  viewport = null;
  /** @type {Showing} */
  showing = "points";
  /** A finger cannot hover, though a tap makes Plotly think so. */
  isTouched = false;
  /** @type {WrittenName[]} */
  written = [];
  /** @type {() => "lasso" | "zoom" | "pan" | false} */
  dragMode = () => false;
  plot = /** @type {Plot} */ (element("div"));
  /** @type {PlotlyApi | null} */
  plotly = null;
  /** @type {import("./figure_traces.js").Marks} */
  #marks = {};
  /** The position of the row under the pointer. @type {number | null} */
  #pointed = null;
  /** It is no trace, so that pointing draws nothing again. */
  #ring = element("div", { className: "ring", hidden: true });
  #backdrop = new Backdrop();
  #glide = new Glide();
  #hasTracedRows = false;
  #isHeld = false;
  #request = 0;
  #sizes = new ResizeObserver(() => this.redrawSoon());

  connectedCallback() {
    this.role = "group";
    this.append(this.plot, this.#ring);
    this.#sizes.observe(this);
    loadPlotly().then((plotly) => {
      this.plotly = plotly;
      this.redrawSoon();
    }, ({ message }) => toast(message));
  }

  /** A page can hold only a few WebGL contexts. */
  disconnectedCallback() {
    this.#sizes.disconnect();
    this.plotly?.purge(this.plot);
  }

  /** The picture with its rows where they are seen, which is what a gesture means. */
  get shown() {
    return /** @type {Picture | null} */ (this.#glide.shown);
  }

  /** Whether Plotly finds and labels the row under the pointer. Rows that are too many for traces are in the image. */
  get labelsRows() {
    return this.#hasTracedRows && !this.isTouched;
  }

  /** Rows glide from where they are. Null clears. @param {Picture | null} picture */
  draw(picture) {
    this.picture = picture;
    this.#glide.aim(picture, true);
    if (!picture) this.style.visibility = "hidden";
    this.redrawSoon();
  }

  /** @param {import("./figure_traces.js").Marks} marks */
  mark(marks) {
    this.#marks = marks;
    this.redrawSoon();
  }

  /** Rings a row, and lights its path. @param {number | null} position */
  pointAt(position) {
    const before = this.#litPath();
    this.#pointed = position;
    this.#moveRing();
    if (this.#litPath() !== before) this.redrawSoon();
  }

  #litPath() {
    const { shown } = this;
    return (shown?.steps.get(this.#pointed ?? -1) ?? shown?.steps.get(shown.ringed[0]))?.path;
  }

  #moveRing() {
    const [{ shown, viewport }, i] = [this, this.#pointed ?? -1];
    const at = shown && viewport?.toPixel(shown.places.x[i], shown.places.y[i]);
    this.#ring.hidden = !at || !viewport?.holds(at);
    if (!at || !viewport) return;
    Object.assign(this.#ring.style, { left: `${at[0]}px`, top: `${at[1]}px`, padding: `${Math.max(2, pointRadius(viewport, shown)) + 2}px` });
  }

  /** A new drawing would end Plotly's drag, so the map waits while it is held. @param {boolean} isHeld */
  hold(isHeld) {
    this.#isHeld = isHeld;
    if (!isHeld && this.ariaBusy === "true") this.redrawSoon();
  }

  redrawSoon() {
    this.ariaBusy = "true";
    this.#request ||= requestAnimationFrame(() => this.redraw());
  }

  redraw() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const [{ picture, plotly }, viewport] = [this, this.currentViewport()];
    if (!picture || !plotly || !viewport || this.#isHeld) return;
    const shown = /** @type {Picture} */ (this.#glide.advance());
    const rows = tracedRows(shown, viewport);
    const { images, showing } = this.#backdrop.of(shown, picture, viewport, !rows);
    Object.assign(this, { viewport, showing, written: writtenNames(viewport, shown) });
    this.#hasTracedRows = rows !== null;
    const room = legendRoom(this, picture);
    const { beneath, above } = pathTraces(shown, viewport, room, this.#litPath());
    const traces = [beneath, rowTraces(shown, viewport, rows ?? [], room), keyTraces(shown, showing, room), above, markTraces(shown, viewport, this.#marks)].flat();
    const modes = { dragmode: this.dragMode(), hovermode: this.labelsRows && "closest" };
    const layout = { ...mapLayout(viewport, this.written), ...legendLayout(viewport, room), images, ...modes };
    plotly.react(this.plot, traces, layout, { ...CONFIG, scrollZoom: true });
    this.#moveRing();
    this.style.visibility = "";
    this.toggleAttribute("data-zoomed", this.zoom !== null);
    this.ariaBusy = "false";
    if (this.#glide.isMoving) this.redrawSoon();
    this.dispatchEvent(new Event("drawn"));
  }

  /** It follows a zoom that has yet to be drawn. */
  currentViewport() {
    if (!this.picture || !this.isConnected) return null;
    const { beside, below } = legendRoom(this, this.picture);
    const [width, height] = [this.clientWidth - beside, this.clientHeight - below];
    return Math.min(width, height) > 20 ? new Viewport(this.zoom ?? wholeMap(this.picture.scene), width, height) : null;
  }
}

customElements.define("map-figure", MapFigure);
