// The header: theme, sharing and moving between pages.

import { toast } from "./dom.js";
import { fromLink, updateLink } from "./link.js";

const CARRIED = new Set(
  "data label kappa grid epochs n0 n_inf sigma prototype_rate output_rate anchor seed held_out".split(" "),
);

export function switchTheme(clicks) {
  if (!clicks) {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const wishes = [fromLink("theme"), localStorage.getItem("theme"), system];
    return wishes.find((wish) => wish === "light" || wish === "dark");
  }
  const theme = document.documentElement.dataset.mantineColorScheme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  updateLink({ theme });
  return theme;
}

export async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It opens this very view.");
  } catch {
    // Browsers keep the clipboard from plain-HTTP pages on other machines.
    prompt("This link opens this very view:", location.href);
  }
}

export const complain = ({ text }) => void toast(text);

// Another page opens on the same data and settings; the rest of a view belongs to its own page.
addEventListener("click", ({ target }) => {
  if (!target.matches?.("nav a")) return;
  const query = [...new URLSearchParams(location.search)];
  target.search = new URLSearchParams(query.filter(([name]) => CARRIED.has(name)));
});
