// Plays one run's frames at a watchable pace, and steers the run to match.

import { sleep } from "../shared/dom.js";
import { streamOf } from "../state/stream.js";

const PLAYBACK_MS = 4000;
const POLL_MS = { first: 20, live: 100, idle: 1000 };
const LIVE_LAG = 3;
const EAGER_POLLS = 15;
const WANTS_LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** @typedef {{skipsPlayback?: boolean, restsAt?: number | null, replays?: boolean}} Start `restsAt` is a frame to wait for. */

export class Player {
  /** Whether the server has been asked about the run. */
  hasPolled = false;
  /** Playback waits until the page can draw it, or a slow server would hide the forming. */
  isHeld = false;
  #jumpsAhead;
  #position = 0;
  #stopAt = Infinity;
  #skipsPlayback;
  #isClosed = false;
  #isTicking = false;
  #steering = Promise.resolve();
  #steers = 0;
  #wake = () => {};

  /**
   * `onChange` is called whenever there may be something new to show.
   * @param {Run} run @param {() => void} onChange @param {Start} start
   */
  constructor(run, onChange, { skipsPlayback = false, restsAt = null, replays = false }) {
    this.#skipsPlayback = !replays && (skipsPlayback || WANTS_LESS_MOTION.matches);
    this.#jumpsAhead = run.seenBefore && !replays;
    this.restsAt = restsAt;
    this.isPlaying = restsAt === null;
    this.run = run;
    this.stream = streamOf(run.id);
    this.onChange = onChange;
    this.#catchUp();
    this.#poll();
  }

  get index() {
    return Math.floor(this.#position);
  }

  /** @returns {Frame | undefined} */
  get frame() {
    return this.stream.frames[this.index];
  }

  get isAtLatest() {
    return this.index >= this.#lastIndex;
  }

  /** Whether it keeps up with a run that is still training. */
  get isLive() {
    return this.isPlaying && this.stream.report.status === "running" && this.#lastIndex - this.index <= LIVE_LAG;
  }

  get isAtEnd() {
    return this.stream.isComplete && this.isAtLatest;
  }

  get #lastIndex() {
    return this.stream.frames.length - 1;
  }

  play(stopAt = Infinity) {
    if (this.isAtEnd) this.#position = 0;
    this.#takeOver(true);
    this.#stopAt = stopAt;
    this.#steer("resume");
    this.onChange();
    this.#tick();
  }

  pause(action = "pause") {
    this.#takeOver(false);
    this.#steer(action);
    this.onChange();
  }

  /** Looking back leaves the training running. @param {number} index */
  seek(index) {
    this.#takeOver(false);
    this.#position = Math.max(0, Math.min(index, this.#lastIndex));
    this.onChange();
  }

  /** Goes to a frame, even one that has yet to arrive. @param {number} index */
  restAt(index) {
    this.#takeOver(false);
    this.restsAt = index;
    this.#catchUp();
    this.onChange();
  }

  step() {
    if (this.isAtLatest && !this.stream.isComplete) return this.play(this.index + 1);
    this.seek(this.index + 1);
    this.pause();
  }

  restart() {
    this.#position = 0;
    this.play();
  }

  close() {
    this.#isClosed = true;
  }

  /** A person's own action ends whatever the player was to do by itself. @param {boolean} isPlaying */
  #takeOver(isPlaying) {
    [this.isPlaying, this.#skipsPlayback, this.#jumpsAhead, this.restsAt] = [isPlaying, false, false, null];
  }

  #catchUp() {
    if (this.restsAt === null && !(this.isPlaying && (this.#skipsPlayback || this.#jumpsAhead))) return;
    this.#position = Math.max(0, Math.min(this.#lastIndex, this.restsAt ?? Infinity));
    if (this.frame && (this.index === this.restsAt || this.stream.isComplete)) this.restsAt = null;
  }

  /** @param {string} action */
  #steer(action) {
    if (this.stream.isComplete) return;
    this.#steers += 1;
    // One after another, so that a quick pause and play reach the server in that order.
    this.#steering = this.#steering
      .then(() => (this.#isClosed ? undefined : this.stream.steer(action)))
      .then(() => this.#wake());
  }

  async #poll() {
    for (let polls = 0; !this.#isClosed; polls += 1) {
      const steers = this.#steers;
      await this.#steering;
      if (!this.stream.isComplete) await this.stream.pull();
      if (this.#isClosed) return;
      this.#catchUp();
      [this.#jumpsAhead, this.hasPolled] = [false, true];
      if (steers === this.#steers) this.#followReport();
      this.onChange();
      this.#tick();
      if (this.stream.isComplete) return;
      await Promise.race([sleep(this.#pollDelay(polls)), new Promise((go) => (this.#wake = () => go(null)))]);
    }
  }

  #followReport() {
    const { status, claimed } = this.stream.report;
    if (status === "done" || !this.isPlaying) return;
    // Another tab of this browser has moved on and dropped the claim that they shared.
    if (claimed === false && status !== "failed") this.#steer("resume");
    else if (status !== "queued" && status !== "running") this.isPlaying = false;
  }

  /** @param {number} polls */
  #pollDelay(polls) {
    const isMoving = ["queued", "running"].includes(this.stream.report.status);
    if (!isMoving || this.stream.isOffline || document.hidden) return POLL_MS.idle;
    return !this.frame && polls < EAGER_POLLS ? POLL_MS.first : POLL_MS.live;
  }

  /** Time drives the playhead, so a slow screen skips frames and still ends on time. */
  async #tick() {
    if (this.#isTicking) return;
    this.#isTicking = true;
    for (let before = performance.now(); this.isPlaying && !this.isAtLatest; ) {
      await new Promise(requestAnimationFrame);
      if (this.#isClosed || !this.isPlaying) break;
      const now = performance.now();
      const elapsed = this.isHeld ? 0 : now - before;
      const wanted = this.#position + (elapsed / PLAYBACK_MS) * (this.stream.scene?.frame_count ?? 0);
      this.#position = Math.min(wanted, this.#lastIndex, this.#stopAt);
      before = now;
      if (this.index >= this.#stopAt) this.pause();
      this.onChange();
    }
    this.#isTicking = false;
    if (this.isPlaying && this.isAtEnd) {
      this.isPlaying = false;
      this.onChange();
    }
  }
}
