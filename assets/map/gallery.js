// Small maps side by side. Pointing at or selecting rows in one marks them in all.

import { byId, count, element, onThemeChange, setStore, showTip } from "../shared/dom.js";
import { entry } from "./legend.js";
import { SmallMap } from "./small_map.js";
import { fetchMessages } from "../state/stream.js";

const CLICK_PIXELS = 4;

class Gallery {
  /** The rows that the page lists, and those that the person has picked instead. */
  listed = null;
  picked = null;
  /** Those picked out in a table. */
  ringed = [];
  #hovered = null;
  #thumbnails = null;
  #shades = [];
  #lasso = null;
  #figures = new Map();
  #maps = new Set();
  #grid = element("div", { className: "small-maps" });
  #legend = element("div", { className: "gallery-legend" });
  #clear = element("button", { className: "text-button", onclick: () => this.pick(null) });
  #sizes = new ResizeObserver((changes) => this.#layOut(changes.map(({ target }) => target)));

  constructor(node) {
    this.node = node;
    node.append(this.#grid, this.#legend);
    onThemeChange(() => this.#layOut([...this.#maps].map((map) => map.node)));
  }

  /** Panels that have not changed keep their canvas, so a filling sweep does not flicker. */
  show(content) {
    const { panels = [], classes = [], columns = 1 } = content ?? {};
    this.#thumbnails = content?.thumbnails;
    this.#shades = [];
    const keys = panels.map((panel, place) => JSON.stringify([place, panel]));
    const figures = keys.map((key, i) => this.#figures.get(key) ?? this.#figure(panels[i], content));
    this.#figures = new Map(keys.map((key, i) => [key, figures[i]]));
    this.#grid.style.setProperty("--columns", columns);
    this.#grid.replaceChildren(...figures);
    for (const map of this.#maps) {
      if (!map.node.isConnected) [this.#maps.delete(map), this.#sizes.unobserve(map.node)];
    }
    const shared = panels.some((panel) => panel.classes) ? [] : classes;
    const marker = entry("div", { name: "held-out", colour: "var(--muted)" }, "diamond");
    const keyed = [...this.#classButtons(shared, () => [...this.#maps][0]), marker, this.#clear];
    this.#legend.replaceChildren(...(panels.length ? keyed : []));
    this.paint();
  }

  /** One value a unit for each panel in turn, such as a row's activation. */
  shade(shades) {
    this.#shades = shades ?? [];
    this.#layOut([...this.#maps].map((map) => map.node));
  }

  pick(rows) {
    setStore("selection", rows?.length ? rows : null);
  }

  paint() {
    const marks = this.picked ?? this.listed;
    for (const map of this.#maps) {
      map.paint({ marks, ringed: [...this.ringed, this.#hovered], lasso: this.#lasso?.map === map && this.#lasso.corners });
    }
    this.#clear.hidden = !this.picked;
    this.#clear.textContent = `Clear ${count(this.picked?.length ?? 0)} selected`;
  }

  #figure(panel, content) {
    const title = panel.href ? element("a", { href: panel.href }, panel.title) : panel.title;
    const frame = element("div", { className: "canvas-frame" });
    const caption = element("p", { className: "hint" }, panel.caption);
    const figure = element("figure", {}, element("h2", {}, title), frame, caption);
    const classes = panel.classes ?? content.classes;
    let map = null;
    if (panel.classes) {
      const buttons = this.#classButtons(classes, () => map);
      figure.append(element("div", { className: "gallery-legend" }, ...buttons));
    }
    if (!panel.run) return figure;
    fetchMessages(`api/runs/${panel.run}/points`).then(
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

  #classButtons(classes, mapOf) {
    const select = (code) => {
      const points = mapOf()?.points;
      this.pick(points && [...points.rows].filter((_, i) => points.labels[i] === code));
    };
    return classes.map((group, code) => entry("button", group, "dot", { onclick: () => select(code) }));
  }

  #layOut(nodes) {
    for (const map of this.#maps) {
      const place = [...this.#grid.children].indexOf(map.node.closest("figure"));
      if (nodes.includes(map.node)) map.layOut(this.#shades[place]);
    }
    this.paint();
  }

  #listen(map, classes) {
    const at = (event) => [event.offsetX, event.offsetY];
    const hover = (position, event) => {
      const row = map.points.rows[position] ?? null;
      const name = classes[map.points.labels[position]]?.name;
      showTip(row === null ? "" : [`Row ${count(row + 1)}`, name].filter(Boolean).join(" · "), event, this.#thumbnails && this.#thumbnails + row);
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
    map.node.onpointerleave = () => hover(null);
    map.node.onpointercancel = () => (this.#lasso = null);
    map.node.onpointerup = () => {
      const corners = this.#lasso?.corners;
      this.#lasso = null;
      if (!corners) return;
      const [x, y] = corners[0];
      const isDrag = corners.some(([cx, cy]) => Math.hypot(cx - x, cy - y) > CLICK_PIXELS);
      const clicked = map.nearest(corners[0]);
      if (isDrag) this.pick(map.rowsInside(corners));
      else if (map.cells) this.pick(map.rowsOfClusterAt(corners[0]));
      else this.pick(clicked === null ? null : [map.points.rows[clicked]]);
      this.paint();
    };
  }
}

let gallery = null;

export function show(content, listed) {
  gallery ??= new Gallery(byId("gallery"));
  gallery.listed = listed ?? null;
  gallery.show(content);
  return content?.panels.filter((panel) => panel.run).length ?? 0;
}

export const shade = (shades) => void gallery?.shade(shades);

export function setSelection(rows) {
  Object.assign(gallery, { picked: rows ?? null, ringed: [] }).paint();
}

export function markRows(rows) {
  Object.assign(gallery, { ringed: rows }).paint();
}
