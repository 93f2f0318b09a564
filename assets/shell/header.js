// The header: theme, sharing and progress.

import "./connection.js";
import "./notebook.js";
import "./presenter.js";
import { toast } from "../shared/dom.js";
import { currentView, updateView } from "../state/view.js";

const PROGRESS_MS = 700;

/** @param {number | undefined} clicks */
export function switchTheme(clicks) {
  if (!clicks) {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const options = [currentView().theme, localStorage.getItem("theme"), system];
    return options.find((option) => option === "light" || option === "dark");
  }
  const theme = document.documentElement.dataset.mantineColorScheme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  updateView({ theme });
  return theme;
}

/** @type {{needsToken?: boolean, publicUrl?: string | null}} */
let access = {};
// Asked ahead, because Safari lends the clipboard only while a click is being handled.
fetch("api/access").then((reply) => reply.json()).then((found) => (access = found), () => {});

export async function share() {
  const page = location.href.slice(new URL(".", location.href).href.length);
  const link = access.publicUrl ? access.publicUrl + page : location.href;
  const served = access.needsToken ? "for people who have this server's token" : "on this machine only";
  const where = currentView().notebook ? "while the kernel runs" : served;
  const isOwn = currentView().data?.startsWith("upload-");
  const effect = `opens this very view, ${where}${isOwn ? ", and lets its holder read your table" : ""}`;
  try {
    await navigator.clipboard.writeText(link);
    toast(`Link copied. It ${effect}.`);
  } catch {
    // Browsers keep the clipboard from plain-HTTP pages on other machines.
    prompt(`This link ${effect}:`, link);
  }
}

/** @param {{text: string}} complaint */
export const complain = ({ text }) => void toast(text);

// Dash marks what a callback has yet to fill. If that lasts, the server may know how far it is.
let wasWaiting = false;
setInterval(async () => {
  const isWaiting = document.querySelector("[data-dash-is-loading=true]") !== null;
  const hasLasted = isWaiting && wasWaiting;
  wasWaiting = isWaiting;
  if (!hasLasted) return;
  const { text } = await fetch("api/progress").then((reply) => reply.json()).catch(() => ({}));
  if (text) toast(text, 2 * PROGRESS_MS);
}, PROGRESS_MS);
