// The row under the pointer and the pinned row. The server describes them in the row panel.

import { byId, count, setStore } from "./dom.js";
import { updateLink } from "./link.js";

const SETTLE_MS = 60; // A pointer that only passes over a row asks the server nothing.

export class RowPointer {
  hovered = null;
  #timer = null;

  constructor(pinned) {
    this.pinned = pinned ?? null;
    this.#markPinned();
  }

  /** With no row under the pointer the panel keeps the last one, unless a row is pinned. */
  hover(position, event, scene, frame) {
    const tip = byId("tip");
    clearTimeout(this.#timer);
    if (position === null) {
      tip.replaceChildren();
      if (this.pinned !== null) this.#setHovered(null);
      return;
    }
    const row = scene.rows[position];
    const [label, predicted] = [scene.labels, frame.predicted].map(
      (codes) => scene.class_names[codes[position]],
    );
    tip.textContent = [
      `Row ${count(row + 1)}`,
      label,
      predicted !== label && `predicted ${predicted}`,
      scene.is_held_out[position] && "held-out",
    ]
      .filter(Boolean)
      .join(" · ");
    const left = Math.min((event?.clientX ?? 0) + 14, innerWidth - tip.offsetWidth - 4);
    Object.assign(tip.style, { left: `${left}px`, top: `${(event?.clientY ?? 0) + 14}px` });
    this.#timer = setTimeout(() => this.#setHovered(row), SETTLE_MS);
  }

  pin(row) {
    this.#setHovered(null);
    if (row === this.pinned) return;
    this.pinned = row;
    setStore("pinned", row);
    this.#markPinned();
  }

  #markPinned() {
    updateLink({ row: this.pinned === null ? null : this.pinned + 1 });
    byId("unpin").hidden = this.pinned === null;
  }

  #setHovered(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    setStore("hovered", row);
  }
}
