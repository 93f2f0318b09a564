// The live measures: figures for the frame on show, and curves up to it.

import { PLOT_CONFIG, byId, count, onResize, setText, themeColour } from "../shared/dom.js";

/** @typedef {{scene: Scene, frames: Frame[]}} History A run's frames up to the one on show. */

const CURVES = ["csi", "reconstruction_error", "classification_error", "r2"];
/** @type {[Part, string][]} */
const PARTS = [["train", "training"], ["held_out", "held-out"]];
const CURVE_PAUSE_MS = 300;
/** Any other measure is a percentage. @type {Record<string, number>} */
const DECIMALS = { csi: 2, r2: 2, reconstruction_error: 4, quantization_error: 3 };

/** What each curve shows now. @type {WeakMap<HTMLElement, string>} */
const drawn = new WeakMap();

/** @param {string} measure @param {number} value */
const figure = (measure, value) => (measure in DECIMALS ? value.toFixed(DECIMALS[measure]) : `${(100 * value).toFixed(1)}%`);

export class Measures {
  /** @type {History | null} */
  #history = null;
  #drawnAt = 0;
  #timer = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const curves = CURVES.map((measure) => byId(`curve-${measure}`));
    onResize(byId("measures"), () => this.#drawSoon(), signal);
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      curves.forEach((node) => Plotly.purge(node));
    });
  }

  /** @param {Picture | null} picture @param {History | null} history @param {number} kappa That of the frame. */
  show(picture, history, kappa = 0) {
    for (const node of byId("measures").querySelectorAll("span")) {
      const { measure, part } = node.dataset;
      if (!measure) continue;
      const shown = picture && served(measure, kappa);
      const value = shown ? picture.frame[/** @type {Part} */ (part)][shown] : null;
      setText(node, value == null ? "–" : figure(measure, value));
    }
    if (picture) {
      const [hasLabel, isNumber] = [picture.scene.class_names.length > 0, picture.frame.train.r2 != null];
      const applies = { csi: hasLabel, classification_error: hasLabel && !isNumber, r2: isNumber };
      for (const [measure, does] of Object.entries(applies)) byId(`card-${measure}`).hidden = !does;
    }
    setText(byId("measured-on"), picture ? caveats(picture.scene, picture.frame) : "");
    if (history?.scene !== this.#history?.scene) {
      // The map goes first, and until then no other run's curves stand beside it.
      this.#drawnAt = performance.now();
      for (const measure of CURVES) byId(`curve-${measure}`).style.visibility = "hidden";
    }
    this.#history = history;
    this.#drawSoon();
  }

  /** Curves cost as much to draw as a small map, and need not keep up with it. */
  #drawSoon() {
    const history = this.#history;
    clearTimeout(this.#timer);
    if (!history) return;
    this.#timer = setTimeout(() => {
      for (const measure of CURVES) drawCurve(measure, history);
      this.#drawnAt = performance.now();
    }, this.#drawnAt + CURVE_PAUSE_MS - performance.now());
  }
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

/** @param {string} measure @param {Scene} scene */
function remark(measure, scene) {
  const shown = served(measure, scene.kappa);
  return shown === measure ? "" : shown ? "By unit vote: no classifier at κ = 0" : "The decoder is untrained at κ = 1";
}

/** @param {string} measure @param {History} history */
function drawCurve(measure, { scene, frames }) {
  const node = byId(`curve-${measure}`);
  if (node.parentElement?.hidden) return;
  node.style.visibility = "";
  const epochs = frames.map((frame) => (scene.epochs * frame.step) / scene.steps);
  const format = measure === "classification_error" ? ".0%" : ".2~r";
  /** @type {(name: string, x: number[], y: (number | null)[], style: object) => Plotly.Data} */
  const line = (name, x, y, style) => ({
    x,
    y,
    mode: "lines",
    line: style,
    hovertemplate: `${name} %{y:${format}}<extra></extra>`,
  });
  const [chance, shown] = [measure === "r2" ? 0 : scene.chance[measure], served(measure, scene.kappa)];
  const traces = [
    line("chance", [0, scene.epochs], [chance, chance], {
      color: themeColour("muted"),
      dash: "dot",
      width: 1.5,
    }),
    ...PARTS.map(([part, name]) =>
      line(name, epochs, frames.map((frame) => (shown ? frame[part][shown] : null)), { color: themeColour(part) }),
    ),
  ];
  node.dataset.remark = remark(measure, scene);
  const layout = curveLayout(node, scene.epochs, format, measure !== "csi");
  // Plotly takes nearly as long over a curve that is out of sight, or the same as before.
  const wanted = JSON.stringify([traces, layout]);
  if (!layout.width || wanted === drawn.get(node)) return;
  drawn.set(node, wanted);
  Plotly.react(node, traces, layout, PLOT_CONFIG);
}

/** @param {HTMLElement} node @param {number} epochs @param {string} format @param {boolean} startsAtZero
 * @returns {Partial<Plotly.Layout>} */
function curveLayout(node, epochs, format, startsAtZero) {
  return {
    width: node.clientWidth,
    height: node.clientHeight,
    margin: { l: 38, r: 2, t: 6, b: 6 },
    font: { size: 11, color: themeColour("muted"), family: themeColour("font") },
    xaxis: { range: [0, epochs], visible: false, fixedrange: true, hoverformat: ".3~r" },
    yaxis: {
      tickformat: format,
      nticks: node.clientHeight < 60 ? 3 : 4,
      fixedrange: true,
      rangemode: startsAtZero ? "tozero" : "normal",
      gridcolor: themeColour("line"),
      zerolinecolor: themeColour("line"),
    },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    hovermode: "x",
  };
}
