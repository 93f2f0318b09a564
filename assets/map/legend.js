// What stands beside a map in words: colour scales, notes and, where no Plotly legend lists them, its groups.

import { button, count, element, hint } from "../shared/dom.js";
import { MOST_KEYS, NO_GROUP, groupOf, hasKeyOfItsOwn } from "./layers.js";

/**
 * @typedef {object} Actions
 * @property {(code: number, adds: boolean) => void} [selectGroup] With this, the groups are listed.
 * @property {() => void} clearSelection
 * @property {(clusters: Layer, code: number, name: string) => void} [rename]
 */

export class Legend {
  #parts = { points: element("div"), units: element("div"), names: element("div"), notes: element("div") };
  /** @type {Record<string, unknown[]>} */
  #shown = {};

  /** @param {HTMLElement} node @param {Actions} actions */
  constructor(node, actions) {
    this.actions = actions;
    node.append(...Object.values(this.#parts));
  }

  /**
   * Each part is rebuilt only when it changes, so that its buttons stay clickable during play.
   * @param {Drawing & {scene: Pick<Scene, "row_count" | "held_out_count">}} picture
   * @param {Showing} showing @param {number} selectedCount @param {string[]} remarks
   */
  show({ scene, layer, codes, shading, unitLayer }, showing, selectedCount, remarks) {
    const { selectGroup, rename } = this.actions;
    const hasMissing = codes.includes(NO_GROUP);
    const hasHeldOut = scene.held_out_count > 0 && showing === "points";
    /** @param {Layer} of */
    const key = (of) => JSON.stringify([of.title, of.groups, of.ends, of.missing, of.isClusters && of.values]);
    this.#update("points", [key(layer), hasMissing, hasHeldOut], () => [
      ...(layer.ends ? [title(layer), ramp((layer.groups ?? []).map((group) => group.colour), layer.ends)] : []),
      ...(selectGroup ? [...groupKey(layer, hasMissing, selectGroup), ...(hasHeldOut ? [markerKey()] : [])] : []),
    ]);
    this.#update("units", [key(unitLayer), key(layer), shading?.low, shading?.high, shading?.colours[1]], () =>
      shading ? unitKey(unitLayer, shading, layer) : [],
    );
    const clusters = [layer, unitLayer].find(({ isClusters }) => isClusters);
    this.#update("names", [clusters && JSON.stringify(clusters.values), clusters?.groups?.length], () =>
      clusters && rename ? [nameFields(clusters, rename)] : [],
    );
    this.#parts.names.querySelectorAll("input").forEach((field, code) => field.matches(":focus") || (field.value = clusters?.groups?.[code].name ?? ""));
    const groupCount = layer.ends ? 0 : (layer.groups?.length ?? 0);
    const notes = [
      ...(!selectGroup && groupCount > MOST_KEYS ? [`The key lists ${MOST_KEYS} of ${count(groupCount)}. Search finds the rest.`] : []),
      ...(showing === "density" ? [`Density of ${count(codes.length)} rows. Zoom in for points.`] : []),
      ...(codes.length < scene.row_count ? [`Showing ${count(codes.length)} of ${count(scene.row_count)} rows.`] : []),
      ...new Set(remarks),
    ];
    const clear = () => button(`Clear ${count(selectedCount)} selected`, this.actions.clearSelection);
    this.#update("notes", [selectedCount, notes.join()], () => [...(selectedCount ? [clear()] : []), ...notes.map((note) => hint(note))]);
  }

  clear() {
    this.#shown = {};
    for (const part of Object.values(this.#parts)) part.replaceChildren();
  }

  /** @param {"points" | "units" | "names" | "notes"} name @param {unknown[]} causes @param {() => Node[]} build */
  #update(name, causes, build) {
    if (this.#shown[name]?.every((cause, i) => cause === causes[i])) return;
    this.#shown[name] = causes;
    this.#parts[name].replaceChildren(...build());
  }
}

/** @param {Layer} layer @param {boolean} hasMissing @param {(code: number, adds: boolean) => void} select */
function groupKey(layer, hasMissing, select) {
  if (!layer.groups) return [];
  const codes = [...(layer.ends ? [] : layer.groups.keys()), ...(hasMissing ? [NO_GROUP] : [])];
  const buttons = codes.map((code) => entry("button", groupOf(layer, code), "dot", { onclick: ({ shiftKey }) => select(code, shiftKey) }));
  return layer.ends ? buttons : [title(layer), ...buttons];
}

/** @param {Layer} layer @param {Shading} shading @param {Layer} pointLayer */
function unitKey(layer, { low, high, colours }, pointLayer) {
  if (layer.groups) return hasKeyOfItsOwn(layer, pointLayer) ? [] : [title(layer), hint("Shaded in the colours above.")];
  return [title(layer), ramp(colours, layer.isRelief ? ["alike", "a gap"] : [low, high].map((end) => count(Number(end.toPrecision(3)))))];
}

/** @param {Layer} clusters @param {(clusters: Layer, code: number, name: string) => void} rename */
function nameFields(clusters, rename) {
  const fields = (clusters.groups ?? []).map(({ colour }, code) => {
    const field = element("input", { maxLength: 60, ariaLabel: `Name of cluster ${code + 1}`, onchange: () => rename(clusters, code, field.value) });
    field.style.borderLeftColor = colour;
    return field;
  });
  return element("details", { className: "cluster-names" }, element("summary", {}, "Name the clusters"), ...fields);
}

/** With a pencil that turns it into a field. @param {HTMLElement} shown @param {string} name @param {(name: string) => void} rename */
export function renamable(shown, name, rename) {
  const label = `Rename ${name}`;
  const pencil = element("button", { className: "rename", title: label, ariaLabel: label }, element("span", { className: "icon icon-rename" }));
  const line = element("div", { className: "renamable" }, shown, pencil);
  pencil.onclick = () => {
    const field = element("input", { value: name, maxLength: 60, ariaLabel: label });
    field.onblur = () => {
      field.onblur = null;
      line.replaceChildren(shown, pencil);
      if (field.value !== name) rename(field.value);
    };
    field.onkeydown = ({ key, isComposing }) => {
      if (key === "Escape") field.value = name;
      if (!isComposing && (key === "Enter" || key === "Escape")) field.blur();
    };
    line.replaceChildren(field);
    field.focus();
    field.select();
  };
  return line;
}

function markerKey() {
  /** @param {string} name @param {string} shape */
  const marker = (name, shape) => entry("div", { name, colour: "" }, `${shape} hollow`);
  return element("div", { className: "markers" }, marker("training", "dot"), marker("held-out", "diamond"));
}

/** @param {"button" | "div"} tag @param {Group} group @param {string} shape @param {{onclick?: (event: MouseEvent) => void}} properties */
export function entry(tag, { name, colour }, shape, properties = {}) {
  const swatch = element("span", { className: `swatch ${shape}` });
  swatch.style.background = colour;
  const label = element("span", { className: "name" }, ...name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]));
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
