// The images beneath the live map's traces: islands, backgrounds, prototypes, and rows too many to be traces.

import { element, onceEach } from "../shared/dom.js";
import { paintRows } from "./paint_rows.js";
import { cleared, paintCells, paintPrototypes, smoothGround } from "./paint_units.js";

/** @import { Viewport } from "./viewport.js" */

const addressOf = onceEach((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/** @param {string} source @param {Point[]} corners */
function image(source, [[left, top], [right, bottom]]) {
  return { source, xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: bottom - top, sizing: "stretch", layer: "below" };
}

export class Backdrop {
  #context = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d", { willReadFrequently: true }));
  /** @type {{causes: unknown[], source: string, showing: Showing} | null} */
  #painted = null;

  /**
   * Smooth ground is a small image of the whole map. What must be sharp is painted for the part in sight.
   * @param {Drawing} shown @param {Drawing} goal Where `shown` glides to. @param {Viewport} viewport @param {boolean} withRows
   * @returns {{images: object[], showing: Showing}}
   */
  of(shown, goal, viewport, withRows) {
    const ground = smoothGround(shown.unitLayer.isIslands ? shown : goal);
    const images = ground ? [image(addressOf(ground), shown.scene.extent)] : [];
    const withCells = !ground && shown.shading !== null;
    if (!withCells && !withRows) return { images, showing: "points" };
    const { source, showing } = this.#paint(withRows && !shown.sheet ? shown : goal, viewport, withCells, withRows);
    return { images: [...images, image(source, [viewport.toPlace(0, 0), viewport.toPlace(viewport.width, viewport.height)])], showing };
  }

  /** @param {Drawing} picture @param {Viewport} viewport @param {boolean} withCells @param {boolean} withRows */
  #paint(picture, viewport, withCells, withRows) {
    const causes = [picture, JSON.stringify(viewport), withRows];
    if (this.#painted?.causes.every((cause, i) => cause === causes[i])) return this.#painted;
    const context = cleared(this.#context, viewport);
    if (withCells) paintCells(context, viewport, picture);
    if (picture.sheet) paintPrototypes(context, viewport, picture, picture.sheet);
    const showing = picture.sheet ? "pictures" : withRows ? paintRows(context, viewport, picture) : "points";
    return (this.#painted = { causes, showing, source: context.canvas.toDataURL() });
  }
}
