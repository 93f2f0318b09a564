// The live map: draws a picture of a frame, and keeps the zoom across frames.

import { PLOT_CONFIG, onResize } from "../shared/dom.js";
import { mapLayout, markTraces, pointTraces, shadingTrace } from "./figure.js";
import { wholeMap } from "./geometry.js";
import { MapGestures } from "./gestures.js";
import { unitPicture } from "./unit_picture.js";

/** @type {Partial<Plotly.Config>} */
const CONFIG = { ...PLOT_CONFIG, scrollZoom: true, doubleClick: false };
const MOST_ROWS_IN_SIGHT = 12_000; // Beyond this they hide each other, and draw slowly.

export class MapView {
  /** Null for the whole map. @type {Ranges | null} */
  zoom = null;
  /** @type {Show} */
  showing = "rows";
  /** @type {Picture | null} */
  #picture = null;
  /** @type {unknown[]} */
  #drawn = [];

  /** @param {HTMLElement} node @param {import("./gestures.js").MapEvents & {drawn(): void}} events @param {AbortSignal} signal */
  constructor(node, events, signal) {
    this.node = node;
    this.onDrawn = events.drawn;
    this.gestures = new MapGestures(node, events, () => this.redraw(), signal);
    this.draw(null);
    onResize(node, () => this.redraw(), signal);
    signal.addEventListener("abort", () => {
      this.#picture = null;
      // A browser has only a few WebGL contexts, so the plot is freed, but not before it is out of sight.
      const observer = new MutationObserver(() => node.isConnected || [Plotly.purge(node), observer.disconnect()]);
      observer.observe(document.body, { childList: true, subtree: true });
    });
  }

  /** Null clears. @param {Picture | null} picture */
  draw(picture) {
    this.#picture = picture;
    this.node.style.visibility = picture ? "" : "hidden";
    this.redraw();
  }

  redraw() {
    const { node, gestures } = this;
    const causes = [this.#picture, this.zoom, gestures.dragMode, node.clientWidth, node.clientHeight];
    if (!this.#picture || gestures.isHeld || causes.every((c, i) => c === this.#drawn[i])) return;
    const { traces, layout } = this.#figure(this.#picture);
    // Plotly's typings lack some of what it takes, such as typed arrays for `customdata`.
    Plotly.react(node, /** @type {Plotly.Data[]} */ (traces), /** @type {Plotly.Layout} */ (layout), CONFIG);
    if (!this.#drawn.length) gestures.listenToPlot();
    this.#drawn = causes;
    this.onDrawn();
  }

  /** @param {Picture} picture @returns {{traces: object[], layout: object}} */
  #figure(picture) {
    const { scene, frame, places, shading } = picture;
    const ranges = this.zoom ?? wholeMap(scene);
    const { clientWidth: width, clientHeight: height } = this.node;
    const { x, y } = ranges;
    const cell = Math.min(width / (x[1] - x[0]), height / (y[0] - y[1]));
    // Rows out of sight are left out only where they would cost something.
    /** @param {number} i */
    const isInSight = (i) => places.x[i] > x[0] && places.x[i] < x[1] && places.y[i] > y[1] && places.y[i] < y[0];
    const all = [...places.x.keys()];
    const members = all.length > MOST_ROWS_IN_SIGHT ? all.filter(isInSight) : all;
    const crowded = members.length > MOST_ROWS_IN_SIGHT ? "pies" : "rows";
    const show = (this.showing = picture.show === "auto" ? crowded : picture.show);

    const size = pointSize(cell, frame.units.length / frame.hits.length);
    const isHeatmap = show === "rows" && !scene.hexagonal;
    const traces = [
      ...(shading && isHeatmap ? [shadingTrace(scene.grid, shading)] : []),
      ...(show === "rows" ? pointTraces(picture, members, size) : []),
      ...markTraces(picture, size),
    ];
    const images = isHeatmap ? [] : [unitPicture(picture, ranges, cell, show)];
    return { traces, layout: { ...mapLayout(ranges), width, height, images, dragmode: this.gestures.dragMode } };
  }
}

/**
 * Points share out the room: large for Iris, specks for MNIST, larger again when zoomed in.
 * @param {number} cell @param {number} rowsPerCell
 */
const pointSize = (cell, rowsPerCell) => Math.max(2, Math.min(12, 1.8 * Math.sqrt(cell / Math.sqrt(rowsPerCell))));
