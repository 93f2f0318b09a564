// Keeps up with something on the server, by a request that waits until it changes.

import { sleep } from "../shared/dom.js";

const RETRY_MS = 1000;

/**
 * A hidden tab asks nothing, because a browser has only six connections for all its tabs.
 * @template State
 * @param {string} address @param {(state: State) => void} onChange @param {(error: string) => void} onRefusal @param {AbortSignal} signal
 */
export async function keepUp(address, onChange, onRefusal, signal) {
  for (let seen = ""; !signal.aborted; ) {
    if (document.hidden) await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    const reply = await fetch(`${address}?seen=${seen}`, { signal }).catch(() => null);
    const state = await reply?.json().catch(() => null);
    if (signal.aborted) return;
    if (!reply || !state || reply.status >= 500) await sleep(RETRY_MS);
    else if (!reply.ok) return onRefusal(state.error);
    else if (state.version !== seen) {
      seen = state.version;
      onChange(state);
    }
  }
}
