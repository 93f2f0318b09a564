// Rows sorted into tiles of the map, so that drawing a part of it visits only the rows there.

import { onceEach } from "../shared/dom.js";

const SIDE = 128;

export class RowIndex {
  /** @type {WeakMap<Places, RowIndex>} */
  static #known = new WeakMap();
  sorted = onceEach((/** @type {Int16Array} */ codes) => codes.map((_, at) => codes[this.order[at]]));

  /** @param {Drawing} picture */
  static of({ places, scene }) {
    const index = RowIndex.#known.get(places) ?? new RowIndex(places, scene.extent);
    RowIndex.#known.set(places, index);
    return index;
  }

  /** @param {Places} places @param {Cells["extent"]} extent */
  constructor({ x, y }, extent) {
    this.extent = extent;
    const tiles = new Uint16Array(x.length);
    const starts = (this.starts = new Uint32Array(SIDE * SIDE + 1));
    for (let i = 0; i < x.length; i += 1) {
      tiles[i] = this.#tile(y[i], 1) * SIDE + this.#tile(x[i], 0);
      starts[tiles[i] + 1] += 1;
    }
    for (let tile = 1; tile < starts.length; tile += 1) starts[tile] += starts[tile - 1];
    const [next, order] = [starts.slice(), new Uint32Array(x.length)];
    for (let i = 0; i < x.length; i += 1) order[next[tiles[i]]++] = i;
    /** Each sorted row's position in the picture. */
    this.order = order;
    this.x = x.map((_, at) => x[order[at]]);
    this.y = y.map((_, at) => y[order[at]]);
  }

  /** The stretches of sorted rows that hold all those in a box. @param {Point} least @param {Point} most */
  stretches(least, most) {
    const [left, right, top, bottom] = [0, 1].flatMap((axis) => [this.#tile(least[axis], axis), this.#tile(most[axis], axis)]);
    return Array.from({ length: bottom - top + 1 }, (_, i) => [left, right + 1].map((column) => this.starts[(top + i) * SIDE + column]));
  }

  /** The rows in a box in the picture's order, or null if they are over `limit`. @param {Point} least @param {Point} most @param {number} limit */
  within(least, most, limit) {
    const { x, y, order } = this;
    const found = [];
    for (const [start, end] of this.stretches(least, most)) {
      for (let at = start; at < end; at += 1) {
        if (x[at] > least[0] && x[at] < most[0] && y[at] > least[1] && y[at] < most[1] && found.push(order[at]) > limit) return null;
      }
    }
    return Uint32Array.from(found).sort();
  }

  /** What lies beyond the map goes to its outer tiles. @param {number} at @param {number} axis */
  #tile(at, axis) {
    const share = (at - this.extent[0][axis]) / (this.extent[1][axis] - this.extent[0][axis]);
    return Math.max(0, Math.min(SIDE - 1, share * SIDE)) | 0;
  }
}
