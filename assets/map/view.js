// A map painted on a plain canvas, where Plotly would be too heavy: small maps side by side, and the offline file.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { wholeMap } from "./geometry.js";
import { Glide } from "./glide.js";
import { writtenNames } from "./lettering.js";
import { paintRows, pointRadius } from "./paint_rows.js";
import { cleared, paintBackground } from "./paint_units.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {object} Marks
 * @property {number[]} [pointed] The positions of rows under the pointer.
 * @property {Point[] | null} [outline] Of a lasso, in pixels.
 */

export class MapView extends HTMLElement {
  /** @type {Drawing | null} */
  picture = null;
  /** Null for the whole map. @type {Ranges | null} */
  zoom = null;
  /** As last drawn. @type {Viewport | null} */
  viewport = null;
  /** @type {Showing} */
  showing = "points";
  /** @type {WrittenName[]} */
  written = [];
  /** Called after each drawing. */
  onDrawn = () => {};
  #canvas = element("canvas");
  /** All but the pointer's marks, so that pointing repaints little. */
  #backdrop = element("canvas");
  /** @type {Marks} */
  #marks = {};
  #glide = new Glide();
  #request = 0;
  #sizes = new ResizeObserver(() => this.redraw());

  connectedCallback() {
    this.role = "img";
    this.append(this.#canvas);
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }

  /** Rows glide from where they are if it `glides`. @param {Drawing} picture */
  draw(picture, { glides = false } = {}) {
    this.picture = picture;
    this.#glide.aim(picture, glides);
    if (this.#glide.isMoving) this.redrawSoon();
    else this.redraw();
  }

  /** @param {Marks} marks */
  mark(marks) {
    Object.assign(this.#marks, marks);
    this.#paintMarks();
  }

  redrawSoon() {
    this.#request ||= requestAnimationFrame(() => this.redraw());
  }

  redraw() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const [shown, viewport] = [this.#glide.advance(), (this.viewport = this.currentViewport())];
    this.toggleAttribute("data-zoomed", this.zoom !== null);
    if (!shown || !viewport) return;
    const context = cleared(contextOf(this.#backdrop), viewport);
    paintBackground(context, viewport, shown);
    this.showing = paintRows(context, viewport, shown);
    this.written = writtenNames(viewport, shown);
    for (const name of this.written) write(context, name);
    this.#paintMarks();
    if (this.#glide.isMoving) this.redrawSoon();
    this.onDrawn();
  }

  /** It follows a zoom that has yet to be drawn. */
  currentViewport() {
    const { picture, clientWidth: width, clientHeight: height } = this;
    return picture && Math.min(width, height) > 20 ? new Viewport(this.zoom ?? wholeMap(picture.scene), width, height, !picture.scene.grid) : null;
  }

  /** Rings, and the outline of a lasso. */
  #paintMarks() {
    const [{ shown }, { viewport }] = [this.#glide, this];
    if (!shown || !viewport) return;
    const context = cleared(contextOf(this.#canvas), viewport);
    context.drawImage(this.#backdrop, 0, 0, viewport.width, viewport.height);
    const radius = Math.max(2, pointRadius(viewport, shown));
    /** @param {number[]} rows @param {number} gap @param {number} lineWidth */
    const ring = (rows, gap, lineWidth) => {
      Object.assign(context, { strokeStyle: themeColour("text"), lineWidth });
      for (const i of rows) {
        context.beginPath();
        context.arc(...viewport.toPixel(shown.places.x[i], shown.places.y[i]), radius + gap, 0, 2 * Math.PI);
        context.stroke();
      }
    };
    ring(shown.ringed, 5, 2.5);
    ring(this.#marks.pointed ?? [], 3, 2);
    context.lineWidth = 1.25;
    context.setLineDash([4, 3]);
    context.beginPath();
    for (const corner of this.#marks.outline ?? []) context.lineTo(...corner);
    context.closePath();
    context.stroke();
    context.setLineDash([]);
  }
}

/** @param {CanvasRenderingContext2D} context @param {WrittenName} name */
function write(context, { text, colour, fontSize, left, top, width, height }) {
  Object.assign(context, { font: `700 ${fontSize}px ${themeColour("font")}`, textAlign: "center", textBaseline: "middle" });
  context.beginPath();
  context.roundRect(left - width / 2, top - height / 2, width, height, height / 2.6);
  context.fillStyle = `${themeColour("surface")}e0`;
  context.fill();
  context.fillStyle = colour;
  context.fillText(text, left, top + 0.05 * fontSize);
}

customElements.define("map-view", MapView);
