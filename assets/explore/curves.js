// The live curves: a small Plotly figure for each measure, up to the frame on show.

import { afterPaint, byId, element, sleep, themeColour } from "../shared/dom.js";
import { CLEAR, CONFIG, loadPlotly } from "../shared/plotly.js";
import { DECIMALS, figure, served } from "./measures.js";

/** @typedef {{scene: Scene, frames: Frame[]}} History A run's frames up to the one on show. */

const MEASURES = ["csi", "reconstruction_error", "classification_error", "r2"];
const PARTS = /** @type {const} */ ([["train", "training"], ["held_out", "held-out"]]);
/** @type {Record<string, string>} */
const STAND_INS = { unit_vote_error: "By unit vote: no classifier at κ = 0", prototype_error: "By the prototypes: no decoder at κ = 1" };
const PAUSE_MS = 150; // The map comes first, and needs most of the time.

export class Curves {
  /** @type {History | null} */
  #history = null;
  #isStale = false;
  #isDrawing = false;
  #plots = new Map(MEASURES.map((measure) => [measure, byId(`curve-${measure}`).appendChild(element("div", { ariaHidden: "true" }))]));

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    const sizes = new ResizeObserver(() => this.draw(this.#history));
    for (const plot of this.#plots.values()) sizes.observe(plot);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      for (const plot of this.#plots.values()) window.Plotly?.purge(plot);
    });
  }

  /** Null hides them. @param {History | null} history */
  async draw(history) {
    [this.#history, this.#isStale] = [history, true];
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    const plotly = await loadPlotly().catch(() => null); // The map says so.
    while (plotly && this.#isStale) {
      await afterPaint();
      if (this.signal.aborted) return;
      this.#isStale = false;
      for (const [measure, plot] of this.#plots) drawCurve(plotly, plot, measure, this.#history);
      await sleep(PAUSE_MS);
    }
    this.#isDrawing = false;
  }
}

/** @param {PlotlyApi} plotly @param {HTMLElement} plot @param {string} measure @param {History | null} history */
function drawCurve(plotly, plot, measure, history) {
  const node = byId(`curve-${measure}`);
  node.style.visibility = history ? "" : "hidden";
  if (!history) return;
  const { scene, frames } = history;
  const [chance, shown] = [measure === "r2" ? 0 : scene.chance[measure], served(measure, scene.kappa)];
  node.dataset.remark = STAND_INS[shown] ?? "";
  const { clientWidth: width, clientHeight: height } = plot;
  if (width < 10 || height < 10) return;
  const [family, muted, surface] = ["font", "muted", "surface"].map(themeColour);
  const x = frames.map(({ step }) => (scene.epochs * step) / scene.steps);
  const lines = PARTS.map(([part, name]) => {
    const y = frames.map((frame) => frame[part][shown] ?? null);
    const hovertext = y.map((value) => (value === null ? "" : `${name} ${figure(measure, value)}`));
    return { name, x, y, mode: "lines", line: { color: themeColour(part), width: 2 }, hovertext, hoverinfo: "x+text" };
  });
  const level = { name: "chance", x: [0, scene.epochs], y: [chance, chance], mode: "lines", line: { color: muted, width: 1.5, dash: "2px,4px" }, hoverinfo: "skip" };
  plotly.react(plot, [level, ...lines], {
    width,
    height,
    margin: { l: 41, r: 0, t: 5, b: 5, pad: 3 },
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    font: { family, size: 11, color: muted },
    showlegend: false,
    dragmode: false,
    hovermode: "x",
    hoverlabel: { bordercolor: surface, font: { family, size: 12, color: surface } },
    xaxis: { range: [0, scene.epochs], fixedrange: true, showticklabels: false, showgrid: false, zeroline: false, tickprefix: "epoch ", hoverformat: ",.1~f" },
    yaxis: {
      fixedrange: true,
      rangemode: measure === "csi" ? "normal" : "tozero",
      ticklabeloverflow: "allow",
      nticks: height > 60 ? 4 : height > 45 ? 3 : 2,
      tickformat: measure in DECIMALS ? "~g" : "~%",
      gridcolor: themeColour("page"),
      zeroline: false,
    },
  }, CONFIG);
}
