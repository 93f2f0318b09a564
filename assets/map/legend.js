// The legend beside the map. Clicking a group selects its rows.

import { count, element } from "../shared/dom.js";
import { NO_GROUP, groupOf } from "./layers.js";

/** @typedef {{selectGroup(code: number): void, selectRegion(code: number): void, clearSelection(): void}} Actions */

export class Legend {
  #parts = { points: element("div"), units: element("div"), notes: element("div") };
  /** @type {Record<string, unknown[]>} */
  #shown = {};

  /** @param {HTMLElement} node @param {Actions} actions */
  constructor(node, actions) {
    this.actions = actions;
    node.append(...Object.values(this.#parts));
  }

  /**
   * Each part is rebuilt only when it changes, so that its buttons stay clickable during play.
   * @param {Picture} picture @param {Show} showing @param {number} selectedCount @param {string[]} remarks
   */
  show({ scene, layer, codes, shading, unitLayer }, showing, selectedCount, remarks) {
    const hasMissing = codes.includes(NO_GROUP);
    const hasHeldOut = scene.held_out_count > 0 && showing === "rows";
    this.#update("points", [layer, hasMissing, hasHeldOut], () => [
      ...this.#pointKey(layer, hasMissing),
      ...(hasHeldOut ? [markerKey()] : []),
    ]);
    this.#update("units", [unitLayer, shading?.low, shading?.high, shading?.colours[1][1]], () =>
      shading ? unitKey(unitLayer, shading, layer, this.actions.selectRegion) : [],
    );
    const notes = [
      ...(showing === "pies" ? ["Each pie sums up a unit's rows. On Automatic, zoom in to see them."] : []),
      ...(codes.length < scene.row_count ? [`Showing ${count(codes.length)} of ${count(scene.row_count)} rows.`] : []),
      ...new Set(remarks),
    ];
    this.#update("notes", [selectedCount, notes.join()], () => {
      const clear = element("button", { className: "text-button", onclick: this.actions.clearSelection });
      clear.append(`Clear ${count(selectedCount)} selected`);
      return [...(selectedCount ? [clear] : []), ...notes.map(note)];
    });
  }

  clear() {
    this.#shown = {};
    for (const part of Object.values(this.#parts)) part.replaceChildren();
  }

  /** @param {"points" | "units" | "notes"} name @param {unknown[]} causes @param {() => Node[]} build */
  #update(name, causes, build) {
    if (this.#shown[name]?.every((cause, i) => cause === causes[i])) return;
    this.#shown[name] = causes;
    this.#parts[name].replaceChildren(...build());
  }

  /** @param {Layer} layer @param {boolean} hasMissing */
  #pointKey(layer, hasMissing) {
    if (!layer.groups) return [];
    const codes = [...(layer.ends ? [] : layer.groups.keys()), ...(hasMissing ? [NO_GROUP] : [])];
    const buttons = codes.map((code) =>
      entry("button", groupOf(layer, code), "dot", { onclick: () => this.actions.selectGroup(code) }),
    );
    const colours = layer.groups.map((group) => group.colour);
    return [title(layer), ...(layer.ends ? [ramp(colours, layer.ends)] : []), ...buttons];
  }
}

/** @param {Layer} layer @param {Shading} shading @param {Layer} pointLayer @param {(code: number) => void} select */
function unitKey(layer, shading, pointLayer, select) {
  if (!layer.groups) {
    const ends = [shading.low, shading.high].map((end) => count(Number(end.toPrecision(3))));
    return [title(layer), ramp(shading.colours.map(([, colour]) => colour), ends)];
  }
  if (JSON.stringify(layer.groups) === JSON.stringify(pointLayer.groups)) {
    return [title(layer), note("Shaded in the colours above.")];
  }
  const buttons = layer.groups.map((group, code) => entry("button", group, "patch", { onclick: () => select(code) }));
  return [title(layer), ...buttons];
}

function markerKey() {
  /** @param {string} name @param {string} shape */
  const marker = (name, shape) => entry("div", { name, colour: "var(--muted)" }, shape);
  return element("div", { className: "markers" }, marker("training", "dot"), marker("held-out", "diamond"));
}

/** @param {"button" | "div"} tag @param {Group} group @param {string} shape @param {{onclick?: () => void}} properties */
export function entry(tag, { name, colour }, shape, properties = {}) {
  const swatch = element("span", { className: `swatch ${shape}` });
  swatch.style.background = colour;
  const label = element("span", { className: "name" }, name);
  return element(tag, { className: "entry", title: name, ...properties }, swatch, label);
}

/** @param {string[]} colours @param {string[]} ends */
function ramp(colours, ends) {
  const bar = element("div", { className: "ramp" });
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  const labels = ends.map((end) => element("span", {}, end));
  return element("div", {}, bar, element("div", { className: "ends" }, ...labels));
}

/** @param {Layer} layer */
const title = (layer) => element("h2", {}, layer.title ?? "");
/** @param {string} text */
const note = (text) => element("p", { className: "hint" }, text);
