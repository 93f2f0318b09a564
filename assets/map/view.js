// The live map: draws a picture of a frame, and keeps the zoom across frames.

import { PLOT_CONFIG } from "../shared/dom.js";
import { wholeMap } from "./geometry.js";
import { mapLayout, markTraces, pointTraces, shadingTrace } from "./figure.js";
import { MapGestures } from "./gestures.js";
import { unitPicture } from "./unit_picture.js";

const CONFIG = { ...PLOT_CONFIG, scrollZoom: true, doubleClick: false };
const MOST_ROWS_IN_SIGHT = 12_000; // Beyond this they hide each other, and draw slowly.

export class MapView {
  /** Axis ranges, or null for the whole map. */
  zoom = null;
  /** What is drawn: "rows", "pies" or "pictures". */
  showing = "rows";
  #picture = null;
  #drawn = [];
  #isListening = false;

  /** `events` has those of `MapGestures` but `rest`, and `drawn`. */
  constructor(node, events) {
    this.node = node;
    this.onDrawn = events.drawn;
    this.gestures = new MapGestures(node, { ...events, rest: () => this.redraw() });
    new ResizeObserver(() => this.redraw()).observe(node);
  }

  /** `picture` is made by `Explore`; null clears. */
  draw(picture) {
    this.#picture = picture;
    this.redraw();
  }

  redraw() {
    const { node, gestures } = this;
    node.style.visibility = this.#picture ? "" : "hidden";
    const causes = [this.#picture, this.zoom, gestures.dragMode, node.clientWidth, node.clientHeight];
    if (!this.#picture || gestures.isHeld || causes.every((c, i) => c === this.#drawn[i])) return;
    this.#drawn = causes;
    Plotly.react(node, ...this.#figure(this.#picture), CONFIG);
    if (!this.#isListening) gestures.listenToPlot();
    this.#isListening = true;
    this.onDrawn();
  }

  #figure(picture) {
    const { scene, places, shading, selection } = picture;
    const ranges = this.zoom ?? wholeMap(scene);
    const { clientWidth: width, clientHeight: height } = this.node;
    const { x, y } = ranges;
    const cell = Math.min(width / (x[1] - x[0]), height / (y[0] - y[1]));
    // Rows out of sight are left out only where they would cost something.
    const isInSight = (i) => places.x[i] > x[0] && places.x[i] < x[1] && places.y[i] > y[1] && places.y[i] < y[0];
    const all = [...places.x.keys()];
    const members = all.length > MOST_ROWS_IN_SIGHT ? all.filter(isInSight) : all;
    const crowded = members.length > MOST_ROWS_IN_SIGHT ? "pies" : "rows";
    const show = (this.showing = picture.show === "auto" ? crowded : picture.show);

    const size = pointSize(cell, frameDensity(picture));
    const isHeatmap = show === "rows" && !scene.hexagonal;
    const traces = [
      ...(shading && isHeatmap ? [shadingTrace(scene.grid, shading)] : []),
      ...(show === "rows" ? pointTraces({ ...picture, members, size }) : []),
      ...markTraces(picture, size),
    ];
    const images = isHeatmap ? [] : [unitPicture(picture, { ranges, cell, show, selection })];
    return [traces, { ...mapLayout(ranges), width, height, images, dragmode: this.gestures.dragMode }];
  }
}

const frameDensity = ({ frame }) => frame.units.length / frame.hits.length;

/** Points share out the room: large for Iris, specks for MNIST, larger again when zoomed in. */
const pointSize = (cell, rowsPerCell) => Math.max(2, Math.min(12, 1.8 * Math.sqrt(cell / Math.sqrt(rowsPerCell))));
