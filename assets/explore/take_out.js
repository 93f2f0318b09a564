import { byId } from "../shared/dom.js";

/** The open list would cover how much is left. Escape closes it, and keeps the focus. */
export const closeList = () =>
  void byId("regress_out").dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
