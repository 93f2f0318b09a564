// The legend beside the map. Clicking a group selects its rows.

import { count, element } from "../shared/dom.js";
import { NO_GROUP, groupOf } from "./layers.js";

export class Legend {
  #parts = { points: element("div"), units: element("div"), notes: element("div") };
  #shown = {};

  constructor(node, { selectGroup, selectRegion, clearSelection }) {
    Object.assign(this, { selectGroup, selectRegion, clearSelection });
    node.append(...Object.values(this.#parts));
  }

  /** Each part is rebuilt only when it changes, so that its buttons stay clickable during play. */
  show({ scene, layer, codes, shading, unitLayer, showing, selectedCount, usesOtherWeights }) {
    const hasMissing = codes.includes(NO_GROUP);
    const hasHeldOut = scene.held_out_count > 0 && showing === "rows";
    this.#update("points", [layer, hasMissing, hasHeldOut], () => [
      ...this.#pointKey(layer, hasMissing),
      ...(hasHeldOut ? [markerKey()] : []),
    ]);
    this.#update("units", [unitLayer, shading?.low, shading?.high, shading?.colours[1][1]], () =>
      shading ? unitKey(unitLayer, shading, layer, this.selectRegion) : [],
    );
    this.#update("notes", [selectedCount, showing, codes.length, scene.row_count, usesOtherWeights], () => {
      const sampled = `Showing ${count(codes.length)} of ${count(scene.row_count)} rows.`;
      const stale = "Clusters, features and rows use the latest weights, not this frame's.";
      const clear = element("button", { className: "text-button", onclick: this.clearSelection });
      clear.append(`Clear ${count(selectedCount)} selected`);
      return [
        selectedCount && clear,
        showing === "pies" && note("Each pie sums up a unit's rows. On Automatic, zoom in to see them."),
        codes.length < scene.row_count && note(sampled),
        usesOtherWeights && note(stale),
      ].filter(Boolean);
    });
  }

  clear() {
    this.#shown = {};
    for (const part of Object.values(this.#parts)) part.replaceChildren();
  }

  #update(name, causes, build) {
    if (this.#shown[name]?.every((cause, i) => cause === causes[i])) return;
    this.#shown[name] = causes;
    this.#parts[name].replaceChildren(...build());
  }

  #pointKey(layer, hasMissing) {
    if (!layer.groups) return [];
    const codes = [...(layer.ends ? [] : layer.groups.keys()), ...(hasMissing ? [NO_GROUP] : [])];
    const buttons = codes.map((code) =>
      entry("button", groupOf(layer, code), "dot", { onclick: () => this.selectGroup(code) }),
    );
    const colours = layer.groups.map((group) => group.colour);
    return [title(layer), ...(layer.ends ? [ramp(colours, layer.ends)] : []), ...buttons];
  }
}

function unitKey(layer, shading, pointLayer, select) {
  if (!layer.groups) {
    const ends = [shading.low, shading.high].map((end) => count(Number(end.toPrecision(3))));
    return [title(layer), ramp(shading.colours.map(([, colour]) => colour), ends)];
  }
  if (JSON.stringify(layer.groups) === JSON.stringify(pointLayer.groups)) {
    return [title(layer), note("Shaded in the colours above.")];
  }
  const button = (group, code) => entry("button", group, "patch", { onclick: () => select(code) });
  return [title(layer), ...layer.groups.map(button)];
}

function markerKey() {
  const marker = (name, shape) => entry("div", { name, colour: "var(--muted)" }, shape);
  return element("div", { className: "markers" }, marker("training", "dot"), marker("held-out", "diamond"));
}

export function entry(tag, { name, colour }, shape, properties = {}) {
  const swatch = element("span", { className: `swatch ${shape}` });
  swatch.style.background = colour;
  const label = element("span", { className: "name" }, name);
  return element(tag, { className: "entry", title: name, ...properties }, swatch, label);
}

function ramp(colours, ends) {
  const bar = element("div", { className: "ramp" });
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  const labels = ends.map((end) => element("span", {}, end));
  return element("div", {}, bar, element("div", { className: "ends" }, ...labels));
}

const title = (layer) => element("h2", {}, layer.title);
const note = (text) => element("p", { className: "hint" }, text);
