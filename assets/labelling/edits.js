// Sends a person's edits of their labels, one at a time and in order.

import { post } from "../shared/dom.js";
import { currentView } from "../state/view.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let unsaved = 0;
const otherTabs = new BroadcastChannel("labels");

/**
 * `details` is read when its turn comes, after the answers to the earlier ones.
 * @param {"read" | "assign" | "undo" | "redo"} action @param {() => object} details @param {(labels: Labels) => void} onAnswer
 */
export function send(action, details, onAnswer) {
  const { data, label, only } = currentView();
  unsaved += Number(action !== "read");
  const done = queue.then(async () => {
    onAnswer(await post(`api/labels/${action}`, JSON.stringify({ data, label, only, ...details() })));
    if (action !== "read") otherTabs.postMessage(null);
  });
  queue = done.catch(() => {}).then(() => (unsaved -= Number(action !== "read")));
  return done;
}

addEventListener("beforeunload", (event) => void (unsaved && event.preventDefault()));

/** Settles once every edit so far has its answer. */
export const allSent = () => queue;

/** @param {() => void} listener @param {AbortSignal} signal */
export const onEditElsewhere = (listener, signal) => otherTabs.addEventListener("message", listener, { signal });
