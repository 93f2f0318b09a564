// Sends a person's edits of their labels, one at a time and in order.

import { currentView } from "../state/view.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let unsaved = 0;
const otherTabs = new BroadcastChannel("labels");

/** Rejects with the server's words. @param {string} address @param {object} body */
export async function post(address, body) {
  const reply = await fetch(address, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (!reply?.ok) throw new Error(answer?.error ?? "The server did not answer, so that was not saved.");
  return answer;
}

/**
 * `details` is read when its turn comes, after the answers to the earlier ones.
 * @param {"read" | "assign" | "undo" | "redo"} action @param {() => object} details @param {(labels: Labels) => void} onAnswer
 */
export function send(action, details, onAnswer) {
  const { data, label } = currentView();
  unsaved += Number(action !== "read");
  const done = queue.then(async () => {
    onAnswer(await post(`api/labels/${action}`, { data, label, ...details() }));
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
