// Tells Dash what is on show, so that it works out layers and panels for that run and frame.

import { setStore } from "../shared/dom.js";

/** @import { Player } from "./player.js" */

const REST_MS = 120; // A frame that is only passed over asks the server nothing.
const LIVE_PAUSE_MS = 1000;

/** Whether what Dash worked out for a frame describes the frame on show. @param {ShownFrame} shown @param {Player} player */
export function isOnShow({ run, frame, isLive }, player) {
  if (run !== player.run.id) return false;
  return player.isPlaying ? isLive && player.isLive : !isLive && frame === player.index;
}

export class FrameReporter {
  /** @type {ShownFrame | null} */
  #asked = null;
  #askedAt = 0;
  #timer = 0;
  /** @type {Record<string, string>} */
  #told = {};

  /** @param {AbortSignal} signal */
  constructor(signal) {
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** @param {Player} player @param {ShownFrame | undefined} answered @param {boolean} usesWeights */
  tell(player, answered, usesWeights) {
    const { id, report } = player.stream;
    this.#set("run", { id, status: report.status === "queued" ? "running" : report.status });
    if (player.frame) this.#set("inspected", id);
    const isResting = !player.isPlaying && player.restsAt === null;
    const shown = { run: id, frame: player.frame ? player.index : null, isLive: !isResting || !player.frame };
    clearTimeout(this.#timer);
    if (this.#asked?.run !== id || (this.#asked.frame === null && usesWeights && player.frame)) return this.#ask(shown);
    if (isResting) this.#timer = setTimeout(() => this.#ask(shown), REST_MS);
    // Dash drops a reply that a newer request has overtaken, so wait for the last one.
    const isAnswered = answered?.run === id && answered.frame === this.#asked.frame;
    if (player.isLive && usesWeights && isAnswered && performance.now() - this.#askedAt > LIVE_PAUSE_MS) this.#ask(shown);
  }

  /** @param {ShownFrame} shown */
  #ask(shown) {
    if (this.#set("shown-frame", shown)) [this.#asked, this.#askedAt] = [shown, performance.now()];
  }

  /** @param {string} store @param {unknown} data */
  #set(store, data) {
    const text = JSON.stringify(data);
    if (text === this.#told[store]) return false;
    this.#told[store] = text;
    setStore(store, data);
    return true;
  }
}
