// Starts the run for a released κ ahead of Dash, whose round trip takes longer than a first frame.

import { byId, sleep } from "../shared/dom.js";

const LONGEST_MS = 200;

export class HeadStart {
  /** Settles when the run's first frame is drawn, or when Dash should wait no longer. */
  over = Promise.resolve();
  #tickets = 0;

  constructor(currentPlayer, watch) {
    Object.assign(this, { currentPlayer, watch });
  }

  take(kappa) {
    const shown = this.currentPlayer()?.run;
    // With a bad setting in the form, the run on show is not the one that the form describes.
    if (shown && !byId("problem").textContent) this.over = this.#start(shown, kappa);
  }

  /** Whether Dash is answering a release that a later one has replaced. */
  hasOvertaken(run) {
    const shown = this.currentPlayer()?.run;
    const isCurrent = shown?.kappa.toFixed(2) === byId("kappa-value").textContent;
    return isCurrent && run.family === shown.family && run.kappa !== shown.kappa;
  }

  async #start(shown, kappa) {
    const [ticket, link] = [++this.#tickets, { ...shown.link, kappa }];
    const request = { method: "POST", body: JSON.stringify(link) };
    // Dash asks next, and explains a refusal.
    const started = await fetch(`api/runs?tab=${shown.tab}`, request)
      .then((reply) => reply.ok && reply.json())
      .catch(() => null);
    if (!started || ticket !== this.#tickets || this.currentPlayer()?.run.family !== shown.family) return;
    this.watch({ ...shown, id: started.id, seenBefore: started.seen_before, kappa, link });
    await Promise.race([this.currentPlayer().hasFrame, sleep(LONGEST_MS)]);
  }
}
