// Plays one run's frames at a watchable pace, and steers the run to match.

import { sleep } from "../shared/dom.js";
import { streamOf } from "../state/stream.js";

const PLAYBACK_MS = 4000;
const POLL_MS = { first: 20, live: 100, idle: 1000 };
const EAGER_POLLS = 15;
const WANTS_LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class Player {
  isPlaying = true;
  #position = 0;
  #stopAt = Infinity;
  #skipsPlayback;
  #isClosed = false;
  #isTicking = false;
  #steering = Promise.resolve();
  #steers = 0;
  #wake = () => {};
  #announceFrame;
  hasFrame = new Promise((resolve) => (this.#announceFrame = resolve));

  /** `onChange` is called whenever there may be something new to show. */
  constructor(run, onChange, { skipsPlayback }) {
    this.#skipsPlayback = skipsPlayback || WANTS_LESS_MOTION.matches;
    this.run = run;
    this.stream = streamOf(run.id);
    this.onChange = onChange;
    if (run.seenBefore) this.#position = Math.max(this.#lastIndex, 0);
    this.#poll();
  }

  get index() {
    return Math.floor(this.#position);
  }

  get frame() {
    return this.stream.frames[this.index];
  }

  get isAtLatest() {
    return this.index >= this.#lastIndex;
  }

  get #lastIndex() {
    return this.stream.frames.length - 1;
  }

  play(stopAt = Infinity) {
    if (this.stream.isComplete && this.isAtLatest) this.#position = 0;
    this.#skipsPlayback = false;
    this.isPlaying = true;
    this.#stopAt = stopAt;
    this.#steer("resume");
    this.#tick();
  }

  pause(action = "pause") {
    this.#skipsPlayback = false;
    this.isPlaying = false;
    this.#steer(action);
    this.onChange();
  }

  /** Looking back leaves the training running. */
  seek(index) {
    this.#skipsPlayback = false;
    this.isPlaying = false;
    this.#position = Math.max(0, Math.min(index, this.#lastIndex));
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

  #steer(action) {
    if (this.stream.isComplete) return;
    this.#steers += 1;
    // One after another, so that a quick pause and play reach the server in that order.
    this.#steering = this.#steering
      .then(() => this.#isClosed || this.stream.steer(action, this.run.tab))
      .then(() => this.#wake());
  }

  async #poll() {
    for (let polls = 0; !this.#isClosed; polls += 1) {
      const steers = this.#steers;
      await this.#steering;
      if (!this.stream.isComplete) await this.stream.pull();
      if (this.#isClosed) return;
      const skipsAhead = this.#skipsPlayback || (polls === 0 && this.run.seenBefore);
      if (skipsAhead) this.#position = Math.max(this.#lastIndex, 0);
      if (steers === this.#steers) this.#followReport();
      this.onChange();
      this.#tick();
      if (this.frame) this.#announceFrame();
      if (this.stream.isComplete) return;
      await Promise.race([sleep(this.#pollDelay(polls)), new Promise((go) => (this.#wake = go))]);
    }
  }

  #followReport() {
    const { status, claimed } = this.stream.report;
    if (status === "done" || !this.isPlaying) return;
    // Another tab of this browser has moved on and dropped the claim that they shared.
    if (claimed === false && status !== "failed") this.#steer("resume");
    else if (status !== "queued" && status !== "running") this.isPlaying = false;
  }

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
      const wanted = this.#position + ((now - before) / PLAYBACK_MS) * this.stream.scene.frame_count;
      this.#position = Math.min(wanted, this.#lastIndex, this.#stopAt);
      before = now;
      if (this.index >= this.#stopAt) this.pause();
      this.onChange();
    }
    this.#isTicking = false;
    if (this.isPlaying && this.stream.isComplete && this.isAtLatest) {
      this.isPlaying = false;
      this.onChange();
    }
  }
}
