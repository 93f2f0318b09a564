// The buttons beside the map, which choose what a drag does.

import { byId } from "../shared/dom.js";

const TOOLS = /** @type {const} */ (["lasso", "unit", "zoom", "pan"]);

/** @param {import("../map/figure_gestures.js").FigureGestures} gestures */
export function connectTools(gestures) {
  /** @param {import("../map/figure_gestures.js").Tool} tool */
  const use = (tool) => {
    gestures.tool = tool;
    for (const name of TOOLS) byId(`tool-${name}`).ariaPressed = String(name === tool);
  };
  for (const name of TOOLS) byId(`tool-${name}`).onclick = () => use(name === gestures.tool ? null : name);
  byId("whole-map").onclick = () => gestures.zooming.zoomTo(null);
  // On a phone a drag must scroll the page, until its owner picks a tool.
  use(matchMedia("(pointer: coarse)").matches ? null : "lasso");
}
