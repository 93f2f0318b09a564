// Small helpers for the parts of a page that the browser fills in itself.

/** An element that the page's layout is known to have. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings among the children become text nodes, so users' text stays text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {string} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {() => void} listener @param {AbortSignal} [signal] */
export function onThemeChange(listener, signal) {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });
  signal?.addEventListener("abort", () => observer.disconnect());
}

/** @param {Element} node @param {() => void} listener @param {AbortSignal} signal */
export function onResize(node, listener, signal) {
  const observer = new ResizeObserver(listener);
  observer.observe(node);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** @param {string | object} id @param {object} props */
export const setProps = (id, props) => window.dash_clientside.set_props(id, props);

/** @param {string} id @param {unknown} data */
export const setStore = (id, data) => setProps(id, { data });

/** @param {string} id */
export const storeData = (id) => window.dash_component_api.getLayout(id)?.props.data;

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} milliseconds @returns {Promise<void>} */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

const TOAST_MS = 5000;
let toastTimer = 0;

/** @param {string} text */
export function toast(text, milliseconds = TOAST_MS) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), milliseconds);
}

/**
 * A line of text beside the pointer. An empty one hides it.
 * @param {string} text @param {{clientX?: number, clientY?: number}} pointer @param {string | null} picture
 */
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
