// What a presenter's page and a student's have in common.

import { byId, sleep } from "../shared/dom.js";
import { isPageCurrent } from "../state/view.js";

const CHECK_MS = 25;
const PAGES = ["", "learn"];

/** @param {string} name */
export const addressOf = (name) => `api/presentations/${encodeURIComponent(name)}`;

/** @param {{pathname: string}} url */
export const isFollowable = (url) => PAGES.some((name) => new URL(`./${name}`, location.href).pathname === url.pathname);

/** @param {() => unknown} condition */
export async function until(condition) {
  while (!condition()) await sleep(CHECK_MS);
}

/** Until the server has answered for its run, a page's view is not complete. */
export const whenSettled = () => until(() => isPageCurrent() && (!byId("playback") || byId("playback").dataset.run || byId("problem").firstChild));

/** Runs `task` one at a time, and once more if it was asked for meanwhile. @param {() => Promise<void>} task */
export function coalesced(task) {
  let [queue, isQueued] = [Promise.resolve(), false];
  return () => {
    if (isQueued) return;
    isQueued = true;
    queue = queue.then(whenSettled).then(() => ((isQueued = false), task())).catch(reportError);
  };
}
