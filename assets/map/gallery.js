// Small maps side by side. Pointing at or selecting rows in one marks them in all.

import { button, byId, count, element, hint, onceEach, onThemeChange, showTip } from "../shared/dom.js";
import { clusterNames, onClusterNames, renameCluster } from "../state/cluster_names.js";
import { onSelection, select, selectedRows } from "../state/selection.js";
import { fetchMessages } from "../state/stream.js";
import { pageSignal } from "../state/view.js";
import { bulkExtent, positions, unitAt } from "./geometry.js";
import { MapGestures } from "./gestures.js";
import { NO_GROUP, groupOf, namesOf } from "./layers.js";
import { entry, renamable } from "./legend.js";
import { pictureOf, positionsOf, rowsTaken } from "./picture.js";
import { rowSummary } from "./row_summary.js";
import { MapView } from "./view.js";

/**
 * What `components/shared/gallery.py` sends.
 * @typedef {{ panels: Panel[], points: Layer, columns: number, thumbnails: string | null }} Content
 * @typedef {object} Panel
 * @property {string} title
 * @property {string} [run] A finished run or method. Without one, `caption` says why the panel is blank.
 * @property {string} caption
 * @property {string} [href]
 * @property {Layer} [points] With these it has a legend of its own.
 * @property {Layer} [regions]
 * @typedef {{ view: MapView, rows: Ground & Placed, points: Layer, regions?: Layer }} SmallMap
 */

/** @type {Content} */
const EMPTY = { panels: [], points: { source: null }, columns: 1, thumbnails: null };

class Gallery {
  /** The rows that the page lists. @type {number[] | null} */
  listed = null;
  /** Those that the person has picked instead. @type {number[] | null} */
  picked = selectedRows();
  /** Those picked out in a table. @type {number[]} */
  ringed = [];
  /** @type {string | null} */
  #thumbnails = null;
  /** @type {number[][]} */
  #shades = [];
  /** The rows whose activation is shown. @type {number[]} */
  #asked = [];
  /** @type {Map<string, HTMLElement>} */
  #figures = new Map();
  /** @type {Set<SmallMap>} */
  #maps = new Set();
  #grid = element("div", { className: "small-maps" });
  #legend = element("div", { className: "gallery-legend" });
  #unlabelled = element("div");
  #clear = button("", () => select([]));

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
    node.append(this.#grid, this.#legend);
    onThemeChange(() => this.paint(), pageSignal());
    onClusterNames(() => this.paint(), pageSignal());
    onSelection({ select: (picked) => mark({ picked, ringed: [] }), mark: (ringed) => mark({ ringed }) }, pageSignal());
  }

  /** Panels that have not changed keep their canvas, so a filling sweep does not flicker. @param {Content} content */
  show(content) {
    const { panels, points, columns } = content;
    this.#thumbnails = content.thumbnails;
    [this.#shades, this.#asked] = [[], []];
    const keys = panels.map((panel, place) => JSON.stringify([place, panel]));
    const figures = keys.map((key, i) => this.#figures.get(key) ?? this.#figure(panels[i], content));
    this.#figures = new Map(keys.map((key, i) => [key, figures[i]]));
    this.#grid.style.setProperty("--columns", String(columns));
    this.#grid.replaceChildren(...figures);
    for (const map of this.#maps) if (!map.view.isConnected) this.#maps.delete(map);
    const shared = panels.some((panel) => panel.points) ? [] : (points.groups ?? []);
    const marker = entry("div", { name: "held-out", colour: "" }, "diamond hollow");
    const keyed = [...this.#classButtons(shared, () => [...this.#maps][0]), this.#unlabelled, marker, this.#clear];
    this.#legend.replaceChildren(...(panels.length ? keyed : []));
    this.paint();
  }

  /** One value a unit for each panel in turn, such as a row's activation. @param {number[][]} shades @param {number[]} asked */
  shade(shades, asked) {
    [this.#shades, this.#asked] = [shades, asked];
    if (shades.length && this.picked) select([]); // A selection would fade the answer.
    this.paint();
  }

  paint() {
    for (const map of this.#maps) this.#draw(map);
    this.#clear.hidden = !this.picked;
    this.#clear.textContent = `Clear ${count(this.picked?.length ?? 0)} selected`;
  }

  /** @param {Panel} panel @param {Content} content */
  #figure(panel, content) {
    const title = panel.href ? element("a", { href: panel.href }, panel.title) : panel.title;
    const frame = element("div", { className: "canvas-frame" });
    const caption = hint(panel.caption);
    const figure = element("figure", {}, element("h2", {}, title), frame, caption);
    const points = panel.points ?? content.points;
    const classes = points.groups ?? [];
    /** @type {SmallMap | undefined} */
    let map;
    if (panel.points) {
      const buttons = this.#classButtons(classes, () => map);
      figure.append(element("div", { className: "gallery-legend" }, ...buttons));
    }
    if (!panel.run) return figure;
    /** @type {Promise<[Ground & Placed]>} */
    const messages = fetchMessages(`api/runs/${panel.run}/points?format=2`);
    messages.then(
      ([rows]) => {
        if (!figure.isConnected) return;
        rows.extent ??= bulkExtent(positions(rows, rows));
        const view = Object.assign(new MapView(), { ariaLabel: panel.title });
        map = { view, rows, points, regions: panel.regions };
        frame.append(view);
        this.#maps.add(map);
        if (classes.length && rows.labels.includes(NO_GROUP)) this.#unlabelled.replaceChildren(entry("div", groupOf(points, NO_GROUP), "dot"));
        this.#listen(map);
        this.#draw(map);
      },
      () => (caption.textContent = "Could not load. Reload the page."),
    );
    return figure;
  }

  /** @param {Group[]} classes @param {() => SmallMap | undefined} mapOf */
  #classButtons(classes, mapOf) {
    const take = (/** @type {number} */ code, /** @type {boolean} */ adds) => {
      const picture = mapOf()?.view.picture;
      select(picture ? rowsTaken(picture, { group: code }) : [], adds);
    };
    return classes.map((group, code) => entry("button", group, "dot", { onclick: ({ shiftKey }) => take(code, shiftKey) }));
  }

  /** @param {SmallMap} map */
  #draw({ view, rows, points, regions }) {
    const values = this.#shades[[...this.#grid.children].findIndex((figure) => figure.contains(view))];
    const marks = { selection: this.picked ?? this.listed, marked: [...this.ringed, ...this.#asked], clusterNames: clusterNames() };
    view.draw(pictureOf({ scene: rows, frame: rows }, { points, units: regions ?? { source: "units", values, shade: "accent", isIslands: !values } }, marks));
    if (regions && view.picture) this.#nameClusters(view.picture);
  }

  /** Beside their descriptions, where `components/clusters/regions.py` leaves room. @param {Drawing} picture */
  #nameClusters(picture) {
    for (const node of document.querySelectorAll("[data-cluster]")) {
      const code = Number(node.getAttribute("data-cluster"));
      const name = picture.unitLayer.groups?.[code]?.name ?? "";
      if (node.textContent === name || node.querySelector("input")) continue;
      const rename = (/** @type {string} */ given) => {
        // A pencil outlasts a change of k or κ, so it must not go by the picture that it was made for.
        const shown = [...this.#maps].find((map) => map.regions)?.view.picture;
        if (shown) renameCluster(shown, shown.unitLayer, code, given);
        this.paint();
      };
      node.replaceChildren(renamable(element("h2", {}, name), name, rename));
    }
  }

  /** @param {SmallMap} map */
  #listen({ view, rows, points, regions }) {
    /** @param {import("./picture.js").Gesture} gesture @param {boolean} adds */
    const take = (gesture, adds) => select(view.picture ? rowsTaken(view.picture, gesture) : [], adds);
    new MapGestures(view, {
      hover: (position, event) => {
        const pointed = position === null ? [] : [rows.rows[position]];
        const text = position === null ? "" : rowSummary({ scene: rows, frame: rows }, position, namesOf(points));
        showTip(text, event, this.#thumbnails && this.#thumbnails + pointed[0]);
        for (const other of this.#maps) other.view.mark({ pointed: positionsOf(other.rows, pointed) });
      },
      click: ({ place, position, adds }) => {
        const clusters = regions?.values;
        if (!clusters) return select(position === null ? [] : [rows.rows[position]], adds);
        const cluster = clusters[unitAt(rows, ...place) ?? -1];
        take({ units: [...clusters.keys()].filter((unit) => clusters[unit] === cluster) }, adds);
      },
      lasso: (polygon, adds) => take({ polygon }, adds),
    });
    view.style.touchAction = "pan-y";
  }
}

const galleryIn = onceEach((/** @type {HTMLElement} */ node) => new Gallery(node));

/** The gallery of the page on show, if it has one. */
const gallery = () => (byId("gallery") ? galleryIn(byId("gallery")) : undefined);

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

export const repaint = () => mark({});

/** @param {{shades: number[][], ringed: number[]} | null} answer */
export const shade = (answer) => gallery()?.shade(answer?.shades ?? [], answer?.ringed ?? []);
