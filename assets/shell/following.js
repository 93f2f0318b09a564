// A student's page takes on the presenter's view until the student steps away.

import { byId, setText, toast } from "../shared/dom.js";
import { differences, forAnyLink, viewOf, withoutRoom } from "../state/link.js";
import { keepUp } from "../state/updates.js";
import { currentView, onView, pageSignal, replacePage, updateView } from "../state/view.js";
import { addressOf, coalesced, isFollowable, whenSettled } from "./room.js";

/** The presenter's link. @type {URL | null} */
let shown = null;
/** The one that this page was last built for. @type {URL | null} */
let opened = null;
/** That of the presenter's lesson, until this page has been checked against it. @type {string | undefined} */
let lessonVersion;
let listening = { name: "", ended: new AbortController() };
/** Whether the person has touched the page since it last took the presenter's view. */
let hasTouched = false;

/** What the presenter shows otherwise, or null if it is on another page. @param {URL} url */
const behind = (url) => (url.pathname === location.pathname ? differences(currentView(), viewOf(url)) : null);

/** Whether the page is built again, because the lecturer has edited its lesson. @param {URL} url */
function reopenEditedLesson(url) {
  const [latest, own] = [lessonVersion, document.querySelector(".guide")?.getAttribute("data-version")];
  lessonVersion = undefined;
  if (!latest || !own || latest === own || viewOf(url).lesson !== currentView().lesson) return false;
  replacePage(currentView(), location.pathname);
  return true;
}

const follow = coalesced(async () => {
  const [url, signal] = [shown, pageSignal()];
  const page = byId("playback") ? await import("../explore/page.js") : null;
  if (!url || signal.aborted || reopenEditedLesson(url) || currentView().away) return;
  const changes = behind(url);
  if (changes && !Object.keys(changes).length) return;
  hasTouched = false;
  // Where this page cannot end on the presenter's view, one try is enough.
  if ((changes && page?.takeOn(changes)) || url === opened) return;
  opened = url;
  if (!changes || "step" in changes) scrollTo(0, 0);
  replacePage({ ...forAnyLink(currentView()), ...withoutRoom(viewOf(url)) }, url.pathname);
});

/** @param {{link: string | null, lessonVersion?: string}} state */
function hear({ link, lessonVersion: version }) {
  lessonVersion = version;
  const url = URL.canParse(link ?? "", location.href) ? new URL(link ?? "", location.href) : null;
  shown = link && url && isFollowable(url) ? url : null;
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
    const { follow: name = "" } = currentView();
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
