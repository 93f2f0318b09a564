// Small maps side by side. Pointing at or selecting rows in one marks them in all.

import { byId, count, element, onThemeChange, setStore, showTip } from "../shared/dom.js";
import { entry } from "./legend.js";
import { SmallMap } from "./small_map.js";
import { fetchMessages } from "../state/stream.js";
import { pageSignal } from "../state/view.js";

/**
 * What `components/shared/gallery.py` sends.
 * @typedef {{ panels: Panel[], classes: Group[], neutral: string, columns: number, thumbnails: string | null }} Content
 * @typedef {object} Panel
 * @property {string} title
 * @property {string | null} run
 * @property {string} caption
 * @property {string} [href]
 * @property {Group[]} [classes]
 * @property {import("./small_map.js").Regions} [cells]
 */

const CLICK_PIXELS = 4;
/** @type {Content} */
const EMPTY = { panels: [], classes: [], neutral: "", columns: 1, thumbnails: null };

class Gallery {
  /** The rows that the page lists. @type {number[] | null} */
  listed = null;
  /** Those that the person has picked instead. @type {number[] | null} */
  picked = null;
  /** Those picked out in a table. @type {number[]} */
  ringed = [];
  /** @type {number | null} */
  #hovered = null;
  /** @type {string | null} */
  #thumbnails = null;
  /** @type {number[][]} */
  #shades = [];
  /** @type {{ map: SmallMap, corners: Point[] } | null} */
  #lasso = null;
  /** @type {Map<string, HTMLElement>} */
  #figures = new Map();
  /** @type {Set<SmallMap>} */
  #maps = new Set();
  #grid = element("div", { className: "small-maps" });
  #legend = element("div", { className: "gallery-legend" });
  #clear = element("button", { className: "text-button", onclick: () => this.pick(null) });
  #sizes = new ResizeObserver((changes) => this.#layOut(changes.map(({ target }) => target)));

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
    node.append(this.#grid, this.#legend);
    onThemeChange(() => this.#layOut([...this.#maps].map((map) => map.node)), pageSignal());
    pageSignal().addEventListener("abort", () => this.#sizes.disconnect());
  }

  /** Panels that have not changed keep their canvas, so a filling sweep does not flicker. @param {Content} content */
  show(content) {
    const { panels, classes, columns } = content;
    this.#thumbnails = content.thumbnails;
    this.#shades = [];
    const keys = panels.map((panel, place) => JSON.stringify([place, panel]));
    const figures = keys.map((key, i) => this.#figures.get(key) ?? this.#figure(panels[i], content));
    this.#figures = new Map(keys.map((key, i) => [key, figures[i]]));
    this.#grid.style.setProperty("--columns", String(columns));
    this.#grid.replaceChildren(...figures);
    for (const map of this.#maps) {
      if (map.node.isConnected) continue;
      this.#maps.delete(map);
      this.#sizes.unobserve(map.node);
    }
    const shared = panels.some((panel) => panel.classes) ? [] : classes;
    const marker = entry("div", { name: "held-out", colour: "var(--muted)" }, "diamond");
    const keyed = [...this.#classButtons(shared, () => [...this.#maps][0]), marker, this.#clear];
    this.#legend.replaceChildren(...(panels.length ? keyed : []));
    this.paint();
  }

  /** One value a unit for each panel in turn, such as a row's activation. @param {number[][] | null} shades */
  shade(shades) {
    this.#shades = shades ?? [];
    this.#layOut([...this.#maps].map((map) => map.node));
  }

  /** @param {number[] | null} rows */
  pick(rows) {
    setStore("selection", rows?.length ? rows : null);
  }

  paint() {
    const marks = this.picked ?? this.listed;
    const ringed = this.#hovered === null ? this.ringed : [...this.ringed, this.#hovered];
    for (const map of this.#maps) {
      map.paint(marks, ringed, this.#lasso?.map === map ? this.#lasso.corners : null);
    }
    this.#clear.hidden = !this.picked;
    this.#clear.textContent = `Clear ${count(this.picked?.length ?? 0)} selected`;
  }

  /** @param {Panel} panel @param {Content} content */
  #figure(panel, content) {
    const title = panel.href ? element("a", { href: panel.href }, panel.title) : panel.title;
    const frame = element("div", { className: "canvas-frame" });
    const caption = element("p", { className: "hint" }, panel.caption);
    const figure = element("figure", {}, element("h2", {}, title), frame, caption);
    const classes = panel.classes ?? content.classes;
    /** @type {SmallMap | undefined} */
    let map;
    if (panel.classes) {
      const buttons = this.#classButtons(classes, () => map);
      figure.append(element("div", { className: "gallery-legend" }, ...buttons));
    }
    if (!panel.run) return figure;
    /** @type {Promise<[import("./small_map.js").Points]>} */
    const messages = fetchMessages(`api/runs/${panel.run}/points`);
    messages.then(
      ([points]) => {
        if (!figure.isConnected) return;
        map = new SmallMap(points, (i) => classes[points.labels[i]]?.colour ?? content.neutral, panel.cells);
        map.node.ariaLabel = panel.title;
        frame.append(map.node);
        this.#maps.add(map);
        this.#sizes.observe(map.node);
        this.#listen(map, classes);
      },
      () => (caption.textContent = "Could not load. Reload the page."),
    );
    return figure;
  }

  /** @param {Group[]} classes @param {() => SmallMap | undefined} mapOf */
  #classButtons(classes, mapOf) {
    const select = (/** @type {number} */ code) => {
      const points = mapOf()?.points;
      this.pick(points ? [...points.rows].filter((_, i) => points.labels[i] === code) : null);
    };
    return classes.map((group, code) => entry("button", group, "dot", { onclick: () => select(code) }));
  }

  /** @param {Element[]} nodes */
  #layOut(nodes) {
    for (const map of this.#maps) {
      const place = [...this.#grid.children].findIndex((figure) => figure.contains(map.node));
      if (nodes.includes(map.node)) map.layOut(this.#shades[place]);
    }
    this.paint();
  }

  /** @param {SmallMap} map @param {Group[]} classes */
  #listen(map, classes) {
    /** @param {PointerEvent} event @returns {Point} */
    const at = (event) => [event.offsetX, event.offsetY];
    /** @param {number | null} position @param {PointerEvent} event */
    const hover = (position, event) => {
      const row = position === null ? null : map.points.rows[position];
      const name = position === null ? "" : classes[map.points.labels[position]]?.name;
      const text = row === null ? "" : [`Row ${count(row + 1)}`, name].filter(Boolean).join(" · ");
      showTip(text, event, this.#thumbnails && this.#thumbnails + row);
      if (row === this.#hovered) return;
      this.#hovered = row;
      this.paint();
    };
    map.node.onpointerdown = (event) => {
      map.node.setPointerCapture(event.pointerId);
      this.#lasso = { map, corners: [at(event)] };
    };
    map.node.onpointermove = (event) => {
      if (!this.#lasso) return hover(map.nearest(at(event)), event);
      this.#lasso.corners.push(at(event));
      this.paint();
    };
    map.node.onpointerleave = (event) => hover(null, event);
    map.node.onpointercancel = () => (this.#lasso = null);
    map.node.onpointerup = () => {
      const corners = this.#lasso?.corners;
      this.#lasso = null;
      if (!corners) return;
      const [x, y] = corners[0];
      const isDrag = corners.some(([cx, cy]) => Math.hypot(cx - x, cy - y) > CLICK_PIXELS);
      const clicked = map.nearest(corners[0]);
      if (isDrag) this.pick(map.rowsInside(corners));
      else if (map.regions) this.pick(map.rowsOfClusterAt(corners[0]));
      else this.pick(clicked === null ? null : [map.points.rows[clicked]]);
      this.paint();
    };
  }
}

/** @type {WeakMap<HTMLElement, Gallery>} */
const galleries = new WeakMap();

/** The gallery of the page on show, if it has one. */
function gallery() {
  const node = byId("gallery");
  if (node && !galleries.has(node)) galleries.set(node, new Gallery(node));
  return galleries.get(node);
}

/** @param {Partial<Pick<Gallery, "listed" | "picked" | "ringed">>} marks */
function mark(marks) {
  const shown = gallery();
  if (shown) Object.assign(shown, marks).paint();
}

/** @param {Content | null} content @param {number[] | null} listed */
export function show(content, listed) {
  // Rings belong to the list that they were picked from.
  if (String(listed ?? null) !== String(gallery()?.listed)) mark({ listed: listed ?? null, ringed: [] });
  gallery()?.show(content ?? EMPTY);
  return content?.panels.filter((panel) => panel.run).length ?? 0;
}

/** @param {number[][] | null} shades */
export const shade = (shades) => gallery()?.shade(shades);

/** @param {number[] | null} rows */
export const setSelection = (rows) => mark({ picked: rows ?? null, ringed: [] });

/** @param {number[]} rows */
export const markRows = (rows) => mark({ ringed: rows });
