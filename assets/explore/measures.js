// The live measures: figures for the frame on show, and curves up to it.

import { PLOT_CONFIG, byId, count, setText, themeColour } from "../shared/dom.js";

const CURVES = ["csi", "reconstruction_error", "classification_error"];
const PARTS = { train: "training", held_out: "held-out" };
const CURVE_PAUSE_MS = 300;

const percent = (value) => `${(100 * value).toFixed(1)}%`;
const FORMATS = {
  csi: (value) => value.toFixed(2),
  reconstruction_error: (value) => value.toFixed(4),
  quantization_error: (value) => value.toFixed(3),
};

export class Measures {
  #drawnAt = 0;
  #timer = null;

  constructor() {
    new ResizeObserver(() => this.#timer && this.show(this.player)).observe(byId("measures"));
  }

  showFigures(frame) {
    for (const node of byId("measures").querySelectorAll("[data-measure]")) {
      const { measure, part } = node.dataset;
      const value = frame?.[part][measure];
      setText(node, value == null ? "–" : (FORMATS[measure] ?? percent)(value));
    }
  }

  show(player) {
    if (player && player !== this.player) this.#drawnAt = performance.now(); // The map goes first.
    this.player = player;
    const frame = player?.frame;
    this.showFigures(frame);
    setText(byId("measured-on"), frame ? caveats(player.stream.scene, frame) : "");
    // Curves cost as much to draw as a small map, and need not keep up with it.
    clearTimeout(this.#timer);
    const wait = this.#drawnAt + CURVE_PAUSE_MS - performance.now();
    this.#timer = setTimeout(() => {
      for (const measure of CURVES) drawCurve(measure, player);
      this.#drawnAt = performance.now();
    }, wait);
  }
}

function caveats(scene, frame) {
  const sampled = `Live figures use ${count(frame.measured_rows)} of the rows.`;
  return [
    frame.measured_rows < scene.row_count && sampled,
    !scene.held_out_count && "No rows are held out, so nothing here is tested on unseen rows.",
  ]
    .filter(Boolean)
    .join(" ");
}

function remark(measure, scene) {
  if (measure === "reconstruction_error") {
    return scene.kappa === 1 ? "The decoder is untrained at κ = 1" : "";
  }
  if (!scene.class_names.length) return "Needs a label";
  const isUntrained = measure === "classification_error" && scene.kappa === 0;
  return isUntrained ? "The classifier is untrained at κ = 0" : "";
}

function drawCurve(measure, player) {
  const node = byId(`curve-${measure}`);
  node.style.visibility = player?.frame ? "" : "hidden";
  if (!player?.frame) return;
  const { scene } = player.stream;
  const frames = player.stream.frames.slice(0, player.index + 1);
  const epochs = frames.map((frame) => (scene.epochs * frame.step) / scene.steps);
  const format = measure === "classification_error" ? ".0%" : ".2~r";
  const line = (name, x, y, style) => ({
    x,
    y,
    mode: "lines",
    line: style,
    hovertemplate: `${name} %{y:${format}}<extra></extra>`,
  });
  const chance = scene.chance[measure];
  const traces = [
    line("chance", [0, scene.epochs], [chance, chance], {
      color: themeColour("muted"),
      dash: "dot",
      width: 1.5,
    }),
    ...Object.entries(PARTS).map(([part, name]) =>
      line(name, epochs, frames.map((frame) => frame[part][measure]), { color: themeColour(part) }),
    ),
  ];
  node.dataset.remark = remark(measure, scene);
  const layout = curveLayout(node, scene.epochs, format, measure !== "csi");
  Plotly.react(node, traces, layout, PLOT_CONFIG);
}

function curveLayout(node, epochs, format, startsAtZero) {
  return {
    width: node.clientWidth,
    height: node.clientHeight,
    margin: { l: 38, r: 2, t: 6, b: 6 },
    font: { size: 11, color: themeColour("muted"), family: themeColour("font") },
    xaxis: { range: [0, epochs], visible: false, fixedrange: true, hoverformat: ".3~r" },
    yaxis: {
      tickformat: format,
      nticks: 4,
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
