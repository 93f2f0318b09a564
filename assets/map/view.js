// The one renderer: an element that draws a picture on a canvas, at any size and for any number of rows.

import { contextOf, element, themeColour } from "../shared/dom.js";
import { mix, partWay, wholeMap } from "./geometry.js";
import { MOST_ROWS, withoutOverlap } from "./names.js";
import { MOST_POINTS, paintRows, pointRadius } from "./paint_rows.js";
import { paintBackground, paintPrototypes } from "./paint_units.js";
import { positionsOf } from "./picture.js";
import { Viewport } from "./viewport.js";

const GLIDE_MS = 320;
const LONGEST_NAME = 26;
const WANTS_LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @typedef {object} Marks
 * @property {number[]} [pointed] The positions of rows under the pointer.
 * @property {Point[] | null} [outline] Of a drag, in pixels.
 * @property {Map<number, number>} [votes] How many people point at each row, by its number.
 */

export class MapView extends HTMLElement {
  /** @type {Drawing | null} */
  picture = null;
  /** Null for the whole map. @type {Ranges | null} */
  zoom = null;
  /** As last drawn. @type {Viewport | null} */
  viewport = null;
  /** @type {"points" | "density" | "pictures"} */
  showing = "points";
  /** The names that found room, in pixels. @type {(Name & {left: number, top: number, width: number, height: number})[]} */
  written = [];
  /** Called after each drawing. */
  onDrawn = () => {};
  #canvas = element("canvas");
  /** All but the pointer's marks, so that pointing repaints little. */
  #backdrop = element("canvas");
  /** @type {Marks} */
  #marks = {};
  /** The picture with its rows where they now are. @type {Drawing | null} */
  #shown = null;
  /** @type {{from: Drawing, began: number} | null} */
  #glide = null;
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

  /** Null clears. Rows glide from where they are if it `glides`. @param {Drawing | null} picture */
  draw(picture, { glides = false } = {}) {
    const [from, count] = [this.#shown, picture?.places.x.length ?? 0];
    const canGlide = from && from.places.x.length === count && count <= MOST_POINTS && !WANTS_LESS_MOTION.matches;
    if (picture?.places !== this.picture?.places) this.#glide = glides && canGlide ? { from, began: performance.now() } : null;
    this.picture = picture;
    this.style.visibility = picture ? "" : "hidden";
    if (picture && this.#glide) this.redrawSoon();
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
    const [shown, viewport] = [(this.#shown = this.#now()), (this.viewport = this.currentViewport())];
    this.toggleAttribute("data-zoomed", this.zoom !== null);
    if (!shown || !viewport) return;
    const context = cleared(this.#backdrop, viewport);
    paintBackground(context, viewport, shown);
    if (shown.sheet) paintPrototypes(context, viewport, shown, shown.sheet);
    this.showing = shown.sheet ? "pictures" : paintRows(context, viewport, shown);
    this.#write(context, viewport, shown.sheet ? [] : shown.names, shown.places);
    this.#paintMarks();
    if (this.#glide) this.redrawSoon();
    this.onDrawn();
  }

  /** It follows a zoom that has yet to be drawn. */
  currentViewport() {
    const { picture, clientWidth: width, clientHeight: height } = this;
    return picture && Math.min(width, height) > 20 ? new Viewport(this.zoom ?? wholeMap(picture.scene), width, height, !picture.scene.grid) : null;
  }

  #now() {
    const { picture } = this;
    const elapsed = (performance.now() - (this.#glide?.began ?? 0)) / GLIDE_MS;
    if (elapsed >= 1) this.#glide = null;
    if (!picture || !this.#glide) return picture;
    const [{ from }, share] = [this.#glide, 1 - (1 - elapsed) ** 3];
    const names = picture.names.map((name) => {
      const before = from.names.find(({ code, rank }) => code === name.code && rank === name.rank) ?? name;
      return { ...name, x: before.x + share * (name.x - before.x), y: before.y + share * (name.y - before.y) };
    });
    return { ...picture, places: partWay(from.places, picture.places, share), names };
  }

  /** @param {CanvasRenderingContext2D} context @param {Viewport} viewport @param {Name[]} names @param {Places} places */
  #write(context, { toPixel, width, height }, names, { x, y }) {
    const side = Math.min(width, height);
    // The more there is to write, the smaller.
    const length = names.reduce((sum, { text }) => sum + Math.min(text.length, LONGEST_NAME) + 2, 0);
    const size = Math.round(Math.max(11, Math.min(21, side / Math.max(26, Math.min(42, 3 * Math.sqrt(length))))));
    const [surface, ink] = [themeColour("surface"), themeColour("text")];
    Object.assign(context, { font: `700 ${size}px ${themeColour("font")}`, textAlign: "center", textBaseline: "middle" });
    const most = Math.min(LONGEST_NAME, Math.floor(side / size));
    const boxes = names.filter(({ rank }) => side > 260 || !rank).map((name) => {
      const letters = [...name.text.replace(/[\p{Cc}\s]+/gu, " ")];
      const text = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
      const [left, top] = toPixel(name.x, name.y);
      return { ...name, text, left, top, width: context.measureText(text).width + 0.7 * size, height: 1.35 * size };
    });
    this.written = withoutOverlap(boxes, width, height, Array.from(x.subarray(0, MOST_ROWS), (at, i) => toPixel(at, y[i])));
    for (const { text, colour, left, top, width: across, height: down } of this.written) {
      context.beginPath();
      context.roundRect(left - across / 2, top - down / 2, across, down, down / 2.6);
      context.fillStyle = `${surface}e0`;
      context.fill();
      context.fillStyle = mix(colour, ink, 0.45);
      context.fillText(text, left, top + 0.05 * size);
    }
  }

  /** Rings, lines from the pinned row to its nearest rows, and the outline. */
  #paintMarks() {
    const [shown, { viewport }] = [this.#shown, this];
    if (!shown || !viewport) return;
    const context = cleared(this.#canvas, viewport);
    context.drawImage(this.#backdrop, 0, 0, viewport.width, viewport.height);
    const radius = Math.max(2, pointRadius(viewport, shown));
    /** @param {number} i */
    const pixel = (i) => viewport.toPixel(shown.places.x[i], shown.places.y[i]);
    /** @param {number[]} rows @param {number} gap @param {number} lineWidth */
    const ring = (rows, gap, lineWidth) => {
      Object.assign(context, { strokeStyle: themeColour("text"), lineWidth });
      for (const i of rows) {
        context.beginPath();
        context.arc(...pixel(i), radius + gap, 0, 2 * Math.PI);
        context.stroke();
      }
    };
    const [pinned, ...others] = shown.nearest;
    ring(shown.ringed, 5, 2.5);
    ring(this.#marks.pointed ?? [], 3, 2);
    for (const [row, votes] of this.#marks.votes ?? []) {
      ring(positionsOf(shown.scene, [row]).filter((i) => i < shown.places.x.length), 9 * Math.sqrt(votes), 3.5);
    }
    ring(others, 2, 1.25);
    for (const other of others) context.stroke(pathThrough([pixel(pinned), pixel(other)]));
    context.setLineDash([4, 3]);
    context.stroke(pathThrough(this.#marks.outline ?? []));
    context.setLineDash([]);
  }
}

/** @param {HTMLCanvasElement} canvas @param {Viewport} viewport */
function cleared(canvas, { width, height }) {
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const context = contextOf(canvas);
  context.setTransform(size.width / width, 0, 0, size.height / height, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** @param {Point[]} corners */
function pathThrough(corners) {
  const path = new Path2D();
  for (const corner of corners) path.lineTo(...corner);
  path.closePath();
  return path;
}

customElements.define("map-view", MapView);
