// A presenter's page sends its view to the class, and says so. An upload's name lets the class read it, so each is agreed to first.

import { byId, setText, toast } from "../shared/dom.js";
import { forAnyLink, linkOf, withoutRoom } from "../state/link.js";
import { currentView, onView, updateView } from "../state/view.js";
import { addressOf, coalesced, isFollowable } from "./room.js";

const RETRY_MS = 1000;
const UPLOAD = /upload-[0-9a-f]+/g;

/** The presentation that this page leads now, if any. */
const led = () => (currentView().present && currentView().lead) || "";
const ownLink = () => `./${location.pathname.split("/").at(-1)}${linkOf(withoutRoom(currentView()))}`;
/** Their keys in the tab's storage. In the address, they would travel with every shared link. */
const uploadsOnShow = () => (ownLink().match(UPLOAD) ?? []).map((upload) => `shown/${led()}/${upload}`);
const isWithheld = () => uploadsOnShow().some((key) => !sessionStorage.getItem(key));

/** The presentation that the server was last told of, and its link. */
let sent = { name: "", link: "" };

/** @param {string} name @param {string} link */
async function send(name, link) {
  const reply = await fetch(addressOf(name), { method: "PUT", body: link }).catch(() => null);
  if (!reply || reply.status >= 500) return void setTimeout(lead, RETRY_MS);
  sent = { name: link && reply.ok ? name : "", link };
  if (reply.ok || !link) return;
  toast(`${(await reply.json()).error} Press Q to invite a class of your own.`);
  updateView({ lead: null });
}

const lead = coalesced(async () => {
  if (sent.name && sent.name !== led()) await send(sent.name, "");
  if (led() && isFollowable(location) && !isWithheld() && ownLink() !== sent.link) await send(led(), ownLink());
});

function update() {
  const asks = Boolean(led()) && isFollowable(location) && isWithheld();
  byId("leading").hidden = !led();
  byId("show-table").hidden = !asks;
  const state = isFollowable(location) ? "The class follows this page" : "Leading. The class keeps your last map";
  setText(byId("leading-state"), asks ? "Leading. The class cannot see this table" : state);
  if (led() && !sent.name) sent = { name: led(), link: "" }; // After a reload, Leave must still end it.
  if (sent.name) lead();
}

export function showTable() {
  for (const key of uploadsOnShow()) sessionStorage.setItem(key, "agreed");
  update();
}

/** The link for the QR code. A new class is invited to the table on show. */
export function invite() {
  if (!currentView().lead) {
    const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => (byte % 16).toString(16));
    updateView({ lead: digits.join("") }, { evenWhileLoading: true });
    showTable();
  }
  return isWithheld() ? new URL(`./learn${linkOf(forAnyLink(currentView()))}`, location.href).href : location.href;
}

export function start() {
  onView("change", update);
  // An edited lesson opens at the same link, which the class must hear again.
  onView("open", () => (sent.link = ""));
  update();
}
