// The live measures: figures for the frame on show, and curves up to it.

import { byId, count, setText } from "../shared/dom.js";

/** @typedef {{scene: Scene, frames: Frame[]}} History A run's frames up to the one on show. */

const CURVES = ["csi", "reconstruction_error", "classification_error", "r2"];
const PARTS = /** @type {const} */ (["train", "held_out"]);
const CURVE = `<span></span><span></span><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
  <polyline class="chance"/><polyline class="train"/><polyline class="held_out"/></svg>`;
/** Any other measure is a percentage. @type {Record<string, number>} */
const DECIMALS = { csi: 2, r2: 2, reconstruction_error: 4, quantization_error: 3 };


/** @param {string} measure @param {number} value */
const figure = (measure, value) => (measure in DECIMALS ? value.toFixed(DECIMALS[measure]) : `${(100 * value).toFixed(1)}%`);

/** @param {Picture | null} picture @param {History | null} history @param {number} kappa That of the frame. */
export function showMeasures(picture, history, kappa = 0) {
  for (const node of byId("measures").querySelectorAll("span")) {
    const { measure, part } = node.dataset;
    if (!measure) continue;
    const shown = picture && served(measure, kappa);
    const value = shown ? picture.frame[/** @type {Part} */ (part)][shown] : null;
    setText(node, value == null ? "–" : figure(measure, value));
  }
  for (const measure of CURVES) drawCurve(measure, history);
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

/** An untrained head's error says nothing of the map, so what stands in for it is shown, or nothing. @param {string} measure @param {number} kappa */
function served(measure, kappa) {
  if (measure === "classification_error" && kappa === 0) return "unit_vote_error";
  return measure === "reconstruction_error" && kappa === 1 ? null : measure;
}

/** Round numbers on either side of some values. @param {number[]} values */
export function axisEnds(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = 10 ** Math.floor(Math.log10((high - low || 1) / 2));
  return [Math.floor(low / step), Math.max(Math.ceil(high / step), Math.floor(low / step) + 1)].map((steps) => Number((steps * step).toPrecision(6)));
}

/** @param {string} measure @param {History | null} history */
function drawCurve(measure, history) {
  const node = byId(`curve-${measure}`);
  node.style.visibility = history ? "" : "hidden";
  if (!history) return;
  if (!node.firstChild) node.innerHTML = CURVE;
  const { scene, frames } = history;
  const [chance, shown] = [measure === "r2" ? 0 : scene.chance[measure], served(measure, scene.kappa)];
  node.dataset.remark = shown === measure ? "" : shown ? "By unit vote: no classifier at κ = 0" : "The decoder is untrained at κ = 1";
  const lines = [
    [0, scene.steps].map((step) => [step, chance]),
    ...PARTS.map((part) => frames.map((frame) => [frame.step, shown && frame[part][shown]])),
  ].map((line) => /** @type {Point[]} */ (line.filter(([, value]) => value != null)));
  const values = lines.flat().map(([, value]) => value);
  const [low, high] = axisEnds(measure === "csi" && values.length ? values : [0, ...values]);
  node.querySelectorAll("span").forEach((end, i) => setText(end, measure in DECIMALS ? `${[high, low][i]}` : `${Number((100 * [high, low][i]).toFixed(2))}%`));
  node.querySelectorAll("polyline").forEach((line, i) => {
    line.setAttribute("points", lines[i].map(([step, value]) => [(100 * step) / scene.steps, (100 * (high - value)) / (high - low)]).join(" "));
  });
}
