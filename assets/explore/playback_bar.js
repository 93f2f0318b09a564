// The bar under the map, and the curtain over it while there is nothing to draw.

import { byId, count, element, setText } from "../shared/dom.js";

export class PlaybackBar {
  #timeline = element("input", { type: "range", min: 0, max: 100, value: 0, ariaLabel: "Frame" });

  constructor(currentPlayer) {
    const on = (node, event, act) =>
      node.addEventListener(event, () => currentPlayer() && act(currentPlayer()));
    byId("timeline").append(this.#timeline);
    on(this.#timeline, "input", (player) => player.seek(this.#timeline.valueAsNumber));
    on(byId("play"), "click", (player) => (player.isPlaying ? player.pause() : player.play()));
    on(byId("step"), "click", (player) => player.step());
    on(byId("rewind"), "click", (player) => player.seek(0));
    on(byId("cancel"), "click", (player) => player.pause("cancel"));
  }

  show(player) {
    byId("playback").inert = !player;
    setText(byId("progress"), player ? progressText(player) : "");
    showCurtain(player);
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

function progressText({ stream, frame }) {
  const { report, scene } = stream;
  const left = report.seconds_left ? `${duration(report.seconds_left)} left` : "";
  if (report.stall) return "stalled";
  const queued = report.place ? `number ${report.place} in line` : "queued";
  const state = { queued, running: left, done: "" }[report.status] ?? report.status;
  const parts = [stream.isOffline ? "reconnecting…" : state];
  if (frame) {
    const shown = (epochs) => (scene.epochs < 20 ? epochs.toFixed(1) : count(Math.round(epochs)));
    const epoch = (scene.epochs * frame.step) / scene.steps;
    parts.unshift(`epoch ${shown(epoch)} / ${shown(scene.epochs)}`);
  }
  return parts.filter(Boolean).join(" · ");
}

function duration(seconds) {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${count(Math.round(seconds / 60))} min`;
}

function queueText({ place, seconds_to_turn }) {
  const line = place ? `\nYou are number ${place} in line: about ${duration(seconds_to_turn)}.` : "";
  return `Waiting for a worker…${line}`;
}

function showCurtain(player) {
  const report = player?.stream.report;
  const waits = { queued: report && queueText(report), running: "Preparing the data…", done: "Loading…" };
  let [kind, text] = ["", ""];
  if (!player) [kind, text] = ["empty", "No map yet. The message above says what it needs."];
  else if (report.status === "failed") {
    [kind, text] = ["failed", `This run failed. ${report.error}\nChange a setting, or press Train.`];
  } else if (report.stall) [kind, text] = ["failed", report.stall];
  else if (!player.frame && report.status in waits) [kind, text] = ["wait", waits[report.status]];
  else if (!player.frame) [kind, text] = ["empty", `This run is ${report.status}. Press Train.`];
  byId("curtain").dataset.kind = kind;
  setText(byId("curtain"), text);
}
