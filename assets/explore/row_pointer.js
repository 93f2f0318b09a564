// The row under the pointer and the pinned row. The server describes them in the row panel.

import { byId, count, setStore, showTip } from "../shared/dom.js";
import { updateView } from "../state/view.js";

const SETTLE_MS = 60; // A pointer that only passes over a row asks the server nothing.

export class RowPointer {
  hovered = null;
  #timer = null;

  constructor(pinned) {
    this.pinned = pinned ?? null;
    this.#markPinned();
  }

  /** With no row under the pointer the panel keeps the last one, unless a row is pinned. */
  hover(position, event, { scene, frame, thumbnails }) {
    clearTimeout(this.#timer);
    if (position === null) {
      showTip("");
      if (this.pinned !== null) this.#setHovered(null);
      return;
    }
    const row = scene.rows[position];
    const [label, predicted] = [scene.labels, frame.predicted].map(
      (codes) => scene.class_names[codes[position]],
    );
    const parts = [
      `Row ${count(row + 1)}`,
      label,
      predicted !== label && `predicted ${predicted}`,
      scene.is_held_out[position] && "held-out",
    ];
    showTip(parts.filter(Boolean).join(" · "), event, thumbnails && thumbnails + row);
    this.#timer = setTimeout(() => this.#setHovered(row), SETTLE_MS);
  }

  pin(row) {
    this.#setHovered(null);
    if (row === this.pinned) return;
    this.pinned = row;
    setStore("pinned", row);
    window.dash_clientside.set_props("step-row", { value: row === null ? "" : row + 1 });
    this.#markPinned();
  }

  #markPinned() {
    updateView({ row: this.pinned === null ? null : this.pinned + 1 });
    byId("unpin").hidden = this.pinned === null;
  }

  #setHovered(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    setStore("hovered", row);
  }
}
