// The live measures: figures for the frame on show.

import { byId, count, setText } from "../shared/dom.js";

/** Any other measure is a percentage. @type {Record<string, number>} */
export const DECIMALS = { csi: 2, r2: 2, reconstruction_error: 4, quantization_error: 3 };

/** @param {string} measure @param {number} value */
export const figure = (measure, value) => (measure in DECIMALS ? value.toFixed(DECIMALS[measure]) : `${(100 * value).toFixed(1)}%`);

/** @param {Picture | null} picture @param {number} kappa That of the frame. */
export function showMeasures(picture, kappa = 0) {
  for (const node of byId("measures").querySelectorAll("span")) {
    const { measure, part } = node.dataset;
    if (!measure) continue;
    const value = picture?.frame[/** @type {Part} */ (part)][served(measure, kappa)];
    setText(node, value == null ? "–" : figure(measure, value));
  }
  setText(byId("measured-on"), picture ? caveats(picture.scene, picture.frame) : "");
  if (!picture) return;
  const [hasLabel, isNumber] = [picture.scene.class_names.length > 0, picture.frame.train.r2 != null];
  const applies = { csi: hasLabel, classification_error: hasLabel && !isNumber, r2: isNumber };
  for (const [measure, does] of Object.entries(applies)) byId(`card-${measure}`).hidden = !does;
}

/** @param {Scene} scene @param {Frame} frame */
function caveats(scene, frame) {
  const sampled = `Live figures use ${count(frame.measured_rows)} of the rows.`;
  return [
    frame.measured_rows < scene.row_count && sampled,
    !scene.held_out_count && "No rows are held out, so nothing here is tested on unseen rows.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** An untrained head's error says nothing of the map, so what stands in for it is shown. @param {string} measure @param {number} kappa */
export function served(measure, kappa) {
  if (measure === "classification_error" && kappa === 0) return "unit_vote_error";
  return measure === "reconstruction_error" && kappa === 1 ? "prototype_error" : measure;
}
