// Keeps the page alive while the server is away: a callback waits for it, then is sent again.

import { sleep, toast } from "../shared/dom.js";
import { currentView } from "../state/view.js";

const RETRY_MS = 1000;
const PROXY_HAS_NO_SERVER = [502, 503, 504];
const plainFetch = window.fetch.bind(window);
/** @type {Promise<void> | null} */
let returning = null;

/** Once the token has changed, a reload asks for the new one and keeps the view. @type {typeof fetch} */
async function fetchOrRejoin(address, options) {
  const reply = await plainFetch(address, options);
  if (reply.status !== 401) return reply;
  location.reload();
  return new Promise(() => {});
}

const isUp = () => fetchOrRejoin("api/access").then((reply) => reply.ok, () => false);

async function waitForServer() {
  do {
    const advice = currentView().notebook ? "If the kernel has restarted, run this cell again." : "Reconnecting…";
    toast(`The server is not answering. ${advice}`, 3 * RETRY_MS);
    await sleep(RETRY_MS);
  } while (!(await isUp()));
  toast("Connected again.");
  returning = null;
}

// Dash has no hook for a failed request, and would drop the change that caused it.
window.fetch = async (address, options) => {
  if (!/_dash-update-component|api\/watch/.test(String(address))) return fetchOrRejoin(address, options);
  for (let tries = 0; ; tries += 1) {
    const reply = await fetchOrRejoin(address, options).catch(() => null);
    if (reply && !PROXY_HAS_NO_SERVER.includes(reply.status)) return reply;
    // If the server is there, the request itself is at fault.
    if (tries && (await isUp())) return reply ?? Response.error();
    await (returning ??= waitForServer());
  }
};
