// The bar under the map, and the curtain over it while there is nothing to draw.

import { byId, count, element, setText } from "../shared/dom.js";

/** @import { Player } from "./player.js" */

export class PlaybackBar {
  #timeline = element("input", { type: "range", min: "0", max: "100", value: "0", ariaLabel: "Frame" });

  /** @param {() => Player | null} currentPlayer */
  constructor(currentPlayer) {
    /** @param {HTMLElement} node @param {string} event @param {(player: Player) => void} act */
    const on = (node, event, act) =>
      node.addEventListener(event, () => {
        const player = currentPlayer();
        if (player) act(player);
      });
    byId("timeline").append(this.#timeline);
    for (const name of ["input", "change"]) on(this.#timeline, name, (player) => player.seek(this.#timeline.valueAsNumber));
    on(byId("play"), "click", (player) => (player.isPlaying ? player.pause() : player.play()));
    on(byId("step"), "click", (player) => player.step());
    on(byId("rewind"), "click", (player) => player.seek(0));
    on(byId("cancel"), "click", (player) => player.pause("cancel"));
  }

  get isDragged() {
    return this.#timeline.matches(":active");
  }

  /** @param {Player | null} player @param {boolean} isRefused @param {boolean} hasLayers */
  show(player, isRefused, hasLayers) {
    byId("playback").inert = !player;
    setText(byId("progress"), player ? progressText(player) : "");
    const [kind, text] = curtain(player, isRefused, hasLayers);
    byId("curtain").dataset.kind = kind;
    setText(byId("curtain"), text);
    if (!player) return;
    const { scene, frames, report } = player.stream;
    const last = (scene?.frame_count ?? 2) - 1;
    Object.assign(this.#timeline, { max: last, value: player.index });
    this.#timeline.style.setProperty("--played", `${(100 * player.index) / last}%`);
    this.#timeline.style.setProperty("--trained", `${(100 * (frames.length - 1)) / last}%`);
    const action = player.isPlaying ? "Pause" : "Play";
    Object.assign(byId("play"), { title: action, ariaLabel: action });
    Object.assign(byId("playback").dataset, {
      run: player.run.id,
      status: report.status,
      frame: player.frame ? player.index : "",
      playing: player.isPlaying,
    });
  }
}

/** @param {Player} player */
function progressText({ stream, frame }) {
  const { report, scene } = stream;
  const left = report.seconds_left ? `${duration(report.seconds_left)} left` : "";
  if (report.stall) return "stalled";
  const queued = report.place ? `number ${report.place} in line` : "queued";
  const state = { queued, running: left, done: "", paused: "paused", cancelled: "cancelled", failed: "failed" }[report.status];
  const parts = [stream.isOffline ? "reconnecting…" : state];
  if (scene && frame) {
    /** @param {number} epochs */
    const shown = (epochs) => (scene.epochs < 20 ? epochs.toFixed(1) : count(Math.round(epochs)));
    const epoch = (scene.epochs * frame.step) / scene.steps;
    parts.unshift(`epoch ${shown(epoch)} / ${shown(scene.epochs)}`);
  }
  return parts.filter(Boolean).join(" · ");
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${count(Math.round(seconds / 60))} min`;
}

/** @param {RunReport} report */
function queueText({ place, seconds_to_turn = 0 }) {
  const line = place ? `\nYou are number ${place} in line: about ${duration(seconds_to_turn)}.` : "";
  return `Waiting for a worker…${line}`;
}

/** @param {Player | null} player @param {boolean} isRefused @param {boolean} hasLayers @returns {[kind: string, text: string]} */
function curtain(player, isRefused, hasLayers) {
  if (!player) return isRefused ? ["empty", "No map yet. The message above says what it needs."] : ["wait", "Loading…"];
  const { report } = player.stream;
  if (report.status === "failed") return ["failed", `This run failed. ${report.error}\nChange a setting, or press Train.`];
  if (report.stall) return ["failed", report.stall];
  if (player.frame) return hasLayers ? ["", ""] : ["wait", "Loading…"];
  if (report.status === "queued") return ["wait", queueText(report)];
  if (report.status === "running") return ["wait", report.reading ?? "Preparing the data…"];
  return report.status === "done" ? ["wait", "Loading…"] : ["empty", `This run is ${report.status}. Press Train.`];
}
