// Asks the server for the run that the view describes. Nothing else decides which run is watched.

import { post } from "../shared/dom.js";
import { TAB } from "../state/stream.js";
import { currentView } from "../state/view.js";

/** @typedef {Run | {error: string}} Answer */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let latest = 0;

/**
 * Null if a later question has replaced this one. They go one at a time, so that the server ends on the last.
 * @returns {Promise<Answer | null>}
 */
export function askForRun() {
  const number = (latest += 1);
  const body = JSON.stringify({ ...currentView(), selection: undefined });
  const answer = queue.then(async () => {
    const found = number === latest ? await post(`api/watch?tab=${TAB}`, body).catch(() => ({ error: "The server could not start this run." })) : null;
    return number === latest ? found : null;
  });
  queue = answer;
  return answer;
}
