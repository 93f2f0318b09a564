// The row under the pointer and the pinned row. The server describes them in the row panel.

import { rowSummary } from "../map/row_summary.js";
import { byId, setProps, setStore, showTip } from "../shared/dom.js";
import { currentView, updateView } from "../state/view.js";

const SETTLE_MS = 60; // A pointer that only passes over a row asks the server nothing.
const OF_PINNED_ROW = "activation";

export class RowPointer {
  /** @type {number | null} */
  hovered = null;
  pinned = currentView().row ? Number(currentView().row) - 1 : null;
  #timer = 0;
  #formerBackground = "islands";

  /** @param {AbortSignal} signal */
  constructor(signal) {
    byId("unpin").hidden = this.pinned === null;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  leave() {
    clearTimeout(this.#timer);
    showTip("");
    this.#setHovered(null);
  }

  /**
   * Plotly labels the rows of its traces. The tip adds what it cannot: a row's picture, or the words for a row of the image.
   * @param {number} position @param {import("../map/figure.js").MapFigure} map @param {string | null} thumbnails
   */
  hover(position, map, thumbnails) {
    const { shown, viewport } = map;
    if (!shown || !viewport) return;
    const [row, box] = [shown.scene.rows[position], map.getBoundingClientRect()];
    const [left, top] = viewport.toPixel(shown.places.x[position], shown.places.y[position]);
    const words = map.labelsRows ? "" : rowSummary(shown, position, shown.scene.class_names);
    showTip(words, { clientX: box.left + left, clientY: box.top + top }, thumbnails && thumbnails + row);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#setHovered(row), SETTLE_MS);
  }

  /** @param {number | null} row */
  pin(row) {
    this.#setHovered(null);
    if (row === this.pinned) return;
    this.pinned = row;
    const number = row === null ? "" : row + 1;
    updateView({ row: number });
    setStore("pinned", row);
    setProps("step-row", { value: number });
    byId("unpin").hidden = row === null;
    this.#switchBackground();
  }

  /** A pinned row shows as a choice of Background, so that any other choice takes its place. */
  #switchBackground() {
    const { background = "islands" } = currentView();
    if (background !== OF_PINNED_ROW) this.#formerBackground = background;
    const value = this.pinned === null ? this.#formerBackground : OF_PINNED_ROW;
    updateView({ background: value });
    setProps("background", { value });
  }

  /** @param {number | null} row */
  #setHovered(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    setStore("hovered", row);
  }
}
