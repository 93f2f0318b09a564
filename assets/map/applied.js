// New rows on a trained map, for the Data page.

import { byId, onThemeChange, showTip } from "../shared/dom.js";
import { unpackText } from "../state/stream.js";
import { pageSignal } from "../state/view.js";
import { MapGestures } from "./gestures.js";
import { namesOf } from "./layers.js";
import { entry } from "./legend.js";
import { pictureOf } from "./picture.js";
import { rowSummary } from "./row_summary.js";
import { MapView } from "./view.js";

/**
 * A message is a scene and its frame in one. The map's own rows give the islands and their names.
 * @param {{message: string, landmarks: string | null, look: import("./picture.js").Look}} content
 */
export function show({ message, landmarks, look }) {
  const [rows] = /** @type {[Ground & Placed]} */ (unpackText(message));
  const view = Object.assign(new MapView(), { ariaLabel: "The new rows on the map" });
  const [own] = /** @type {(Ground & Placed)[]} */ (landmarks ? unpackText(landmarks) : []);
  const draw = () => {
    const [picture, beneath] = [pictureOf({ scene: rows, frame: rows }, look), own && pictureOf({ scene: own, frame: own }, look)];
    view.draw(beneath ? { ...picture, beneath, names: beneath.names } : picture);
  };
  new MapGestures(view, {
    hover: (i, event) => showTip(i === null ? "" : rowSummary({ scene: rows, frame: rows }, i, namesOf(look.points)), event),
  });
  byId("applied-map").replaceChildren(view);
  byId("applied-legend").replaceChildren(...(look.points.groups ?? []).map((group) => entry("div", group, "dot")));
  onThemeChange(draw, pageSignal());
  draw();
  return rows.rows.length;
}
