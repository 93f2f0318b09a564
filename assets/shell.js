// The header: theme and sharing.

import { byId } from "./dom.js";
import { fromLink, updateLink } from "./link.js";

const TOAST_MS = 2500;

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

export function toast(text) {
  byId("toast").textContent = text;
  setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}
