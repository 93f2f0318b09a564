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

/** @param {(Node | string)[]} parts */
export const hint = (...parts) => element("p", { className: "hint" }, ...parts);

/** @param {string} text */
export const problem = (text) => element("div", { className: "problem", role: "alert" }, text);

/** @param {string} text @param {() => unknown} onclick */
export const button = (text, onclick, disabled = false) => element("button", { type: "button", className: "text-button", onclick, disabled }, text);

/** Rejects with the server's words. @param {string} address @param {string} body */
export async function post(address, body) {
  const reply = await fetch(address, { method: "POST", body }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (!reply?.ok) throw new Error(answer?.error ?? "The server did not answer, so that was not saved.");
  return answer;
}

/** Works `make` out once for each thing, and forgets it with the thing. @template {object} Key @template Value @param {(key: Key) => Value} make */
export function onceEach(make) {
  /** @type {WeakMap<Key, Value>} */
  const known = new WeakMap();
  return (/** @type {Key} */ key) => /** @type {Value} */ (known.get(key) ?? known.set(key, make(key)).get(key));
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
 * A line of text beside the pointer, and a picture. With neither it is hidden.
 * @param {string} text @param {{clientX?: number, clientY?: number}} pointer @param {string | null} picture
 */
export function showTip(text, { clientX = 0, clientY = 0 } = {}, picture = null) {
  const tip = byId("tip");
  tip.textContent = text;
  if (!text && !picture) return;
  if (picture) tip.prepend(element("img", { src: picture, alt: "" }));
  const left = Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4);
  Object.assign(tip.style, { left: `${left}px`, top: `${clientY + 14}px` });
}

/** A hidden tab never paints, so the wait is bounded. */
export const afterPaint = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]).then(() => sleep(0));
