// A presenter's page sends its view, and a student's page takes it on until the student steps away.

import { byId, setText, sleep, toast } from "../shared/dom.js";
import { differences, forAnyLink, linkOf, viewOf, withoutRoom } from "../state/link.js";
import { keepUp } from "../state/updates.js";
import { currentView, isPageCurrent, onView, pageSignal, replacePage, updateView } from "../state/view.js";

const CHECK_MS = 25;
const RETRY_MS = 1000;
const PAGES = ["", "learn"];

const pageName = () => location.pathname.split("/").at(-1) ?? "";
/** @param {string} name */
const addressOf = (name) => `api/presentations/${encodeURIComponent(name)}`;

/** Until the server has answered for its run, a page's view is not complete. */
async function whenSettled() {
  const isSettled = () => !byId("playback") || byId("playback").dataset.run || byId("problem").firstChild;
  while (!isPageCurrent() || !isSettled()) await sleep(CHECK_MS);
}

/** Runs `task` one at a time, and once more if it was asked for meanwhile. @param {() => Promise<void>} task */
function coalesced(task) {
  let [queue, isQueued] = [Promise.resolve(), false];
  return () => {
    if (isQueued) return;
    isQueued = true;
    queue = queue.then(whenSettled).then(() => ((isQueued = false), task())).catch(reportError);
  };
}

let sent = "";

const lead = coalesced(async () => {
  const { lead: name, present } = currentView();
  const link = present ? `./${pageName()}${linkOf(withoutRoom(currentView()))}` : "";
  if (!name || (link && name + link) === sent) return;
  const reply = await fetch(addressOf(name), { method: "PUT", body: link }).catch(() => null);
  if (!reply || reply.status >= 500) return void setTimeout(lead, RETRY_MS);
  sent = link && name + link;
  if (reply.ok) return;
  toast(`${(await reply.json()).error} Press Q to invite a class of your own.`);
  updateView({ lead: null });
});

/** The presenter's link. @type {URL | null} */
let shown = null;
/** The one that this page was last built for. @type {URL | null} */
let opened = null;
let listening = { name: "", ended: new AbortController() };
/** Whether the person has touched the page since it last took the presenter's view. */
let hasTouched = false;

/** What the presenter shows otherwise, or null if it is on another page. @param {URL} url */
const behind = (url) => (url.pathname === location.pathname ? differences(currentView(), viewOf(url)) : null);

const follow = coalesced(async () => {
  const [url, signal] = [shown, pageSignal()];
  const page = byId("playback") ? await import("../explore/page.js") : null;
  if (!url || currentView().away || signal.aborted) return;
  const changes = behind(url);
  if (changes && !Object.keys(changes).length) return;
  hasTouched = false;
  // Where this page cannot end on the presenter's view, one try is enough.
  if ((changes && page?.takeOn(changes)) || url === opened) return;
  opened = url;
  if (!changes || "step" in changes) scrollTo(0, 0);
  replacePage({ ...forAnyLink(currentView()), ...withoutRoom(viewOf(url)) }, url.pathname);
});

/** @param {{link: string | null}} state */
function hear({ link }) {
  const url = URL.canParse(link ?? "", location.href) ? new URL(link ?? "", location.href) : null;
  shown = link && PAGES.some((name) => new URL(`./${name}`, location.href).pathname === url?.pathname) ? url : null;
  showStatus();
  follow();
}

function showStatus() {
  const { follow: name, away } = currentView();
  byId("following").hidden = !name || !shown;
  byId("following").dataset.away = String(Boolean(away));
  setText(byId("following-state"), away ? "On your own" : "Following the presenter");
  setText(byId("switch-following"), away ? "Follow again" : "Step away");
}

export async function switchFollowing() {
  const away = currentView().away ? null : 1;
  await whenSettled();
  [hasTouched, opened] = [false, null];
  updateView({ away });
  follow();
}

/** A change that the student makes is their stepping away. */
function noticeOwnChange() {
  if (!hasTouched || !shown || currentView().away) return;
  const changes = behind(shown);
  if (changes && !Object.keys(changes).length) return;
  hasTouched = false;
  updateView({ away: 1 }, { evenWhileLoading: true });
}

export function start() {
  /** @param {Event} event */
  const touch = ({ target, type }) => {
    const isAside = /** @type {Element} */ (target).closest?.("#answering, #following");
    hasTouched = type !== "pointercancel" && !isAside;
  };
  for (const type of ["pointerdown", "pointerup", "pointercancel", "keydown", "wheel"]) addEventListener(type, touch, { capture: true, passive: true });
  const update = () => {
    const { follow: name = "", lead: own } = currentView();
    if (own) lead();
    if (name !== listening.name) {
      listening.ended.abort();
      [listening, shown] = [{ name, ended: new AbortController() }, null];
      if (name) keepUp(addressOf(name), hear, toast, listening.ended.signal);
    }
    noticeOwnChange();
    showStatus();
  };
  onView("change", update);
  onView("open", follow);
  addEventListener("popstate", () => (opened = null));
  update();
}
