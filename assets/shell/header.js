// The header: theme, sharing and moving between pages.

import "./connection.js";
import { toast } from "../shared/dom.js";
import { currentView, updateView } from "../state/view.js";

const PROGRESS_MS = 700;
const CARRIED = new Set(
  "data label features terms partitioned kappa grid hexagonal epochs n0 n_inf sigma prototype_rate output_rate anchor seed held_out shuffled".split(" "),
);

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

export const complain = ({ text }) => void toast(text);

/** A choice of data or label opens the page again. Other data starts from its own defaults. */
export function reopen(_values, { triggered, triggered_id }) {
  if (!triggered_id || !triggered[0].value) return;
  const query = new URLSearchParams(location.search);
  if (triggered_id.opens === "data") for (const name of CARRIED) name === "kappa" || query.delete(name);
  query.set(triggered_id.opens, triggered[0].value);
  location.search = query;
}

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

// Another page opens on the same data and settings; the rest of a view belongs to its own page.
addEventListener("click", ({ target }) => {
  if (!target.matches?.("nav a")) return;
  const query = [...new URLSearchParams(location.search)];
  target.search = new URLSearchParams(query.filter(([name]) => CARRIED.has(name)));
});
