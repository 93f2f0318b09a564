// The header: theme, sharing and progress.

import "./connection.js";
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

export async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    const isOwn = currentView().data?.startsWith("upload-");
    toast(`Link copied. It opens this very view${isOwn ? ", and lets whoever has it read your table" : ""}.`);
  } catch {
    // Browsers keep the clipboard from plain-HTTP pages on other machines.
    prompt("This link opens this very view:", location.href);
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
