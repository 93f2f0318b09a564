// Small helpers for the parts of a page that the browser fills in itself.

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so users' text stays text. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function onThemeChange(listener) {
  new MutationObserver(listener).observe(document.documentElement, {
    attributeFilter: ["data-mantine-color-scheme"],
  });
}

export function setStore(id, data) {
  window.dash_clientside.set_props(id, { data });
}

export const count = (number) => number.toLocaleString("en");

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

const TOAST_MS = 5000;
let toastTimer = null;

export function toast(text, milliseconds = TOAST_MS) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), milliseconds);
}

/** A line of text beside the pointer. An empty one hides it. */
export function showTip(text, { clientX = 0, clientY = 0 } = {}, picture = null) {
  const tip = byId("tip");
  tip.textContent = text;
  if (!text) return;
  if (picture) tip.prepend(element("img", { src: picture, alt: "" }));
  const left = Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4);
  Object.assign(tip.style, { left: `${left}px`, top: `${clientY + 14}px` });
}

/** A hidden tab never paints, so the wait is bounded. */
export const afterPaint = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]).then(() => sleep(0));
