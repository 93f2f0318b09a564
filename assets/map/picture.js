// Joins a frame, its layers and the marked rows into one picture. Nothing here knows of runs or of Dash.

import { onceEach } from "../shared/dom.js";
import { insideOf, positions } from "./geometry.js";
import { pointCodes, unitShading } from "./layers.js";
import { regionsOf } from "./names.js";

/**
 * @typedef {Pick<Layers, "points" | "units"> & Partial<Pick<Layers, "prototypes" | "nearest" | "paths"> & {sheet: HTMLImageElement | null}>} Look
 * @typedef {{selection?: number[] | null, marked?: number[], pinned?: number | null, clusterNames?: [row: number, name: string][]}} Marks
 *   Rows are given by number. A cluster's name goes with one of its rows, so it stays true as κ or k changes.
 * @typedef {{polygon: Point[]} | {units: number[]} | {group: number} | {region: number} | {isHeldOut: number}} Gesture
 *   A group is a code of the points' colours, and a region one of the background's.
 */

/** @type {Layer} */
const WITHHELD = { source: null, note: "What comes from the prototypes is drawn when the map stands still." };

/**
 * @template {Ground} S @template {Placed} F
 * @param {{scene: S, frame: F, places?: Places}} map @param {Look} look @param {Marks} marks @returns {Drawing & {scene: S, frame: F}}
 */
export function pictureOf({ scene, frame, places = positions(scene, frame) }, look, marks = {}) {
  const { selection = null, marked = [], pinned = null, clusterNames = [] } = marks;
  const count = places.x.length;
  /** @param {number[]} rows */
  const drawn = (rows) => positionsOf(scene, rows).filter((i) => i < count);
  /** @param {Layer} layer @returns {Layer} */
  const renamed = (layer) => {
    if (!layer.isClusters || !clusterNames.length) return layer;
    const given = new Map(clusterNames.flatMap(([row, name]) => drawn([row]).map((i) => [layer.values?.[frame.units[i]], name])));
    return { ...layer, groups: layer.groups?.map((group, code) => ({ ...group, name: given.get(code) ?? group.name })) };
  };
  const [layer, unitLayer] = [renamed(look.points), renamed(look.units)];
  const codes = pointCodes(layer, scene, frame, count);
  const named = [unitLayer.isClusters && unitLayer, layer.named, layer].find(Boolean) || layer;
  const regions = named.ends ? [] : regionsOf(places, named === layer ? codes : pointCodes(named, scene, frame, count), scene.extent);
  const mask = selection && new Uint8Array(count);
  if (mask) for (const i of drawn(selection)) mask[i] = 1;
  const nearest = look.nearest ?? [];
  const { rows: paths = [], captions = [] } = look.paths ?? {};
  const steps = paths.flatMap((rows, path) => rows.flatMap((row, step) => drawn([row]).map((i) => /** @type {const} */ ([i, { path, caption: captions[path][step] }]))));
  return {
    paths: paths.map(drawn),
    steps: new Map(steps),
    scene,
    frame,
    places,
    sheet: look.sheet ?? null,
    isInk: look.prototypes?.isInk ?? false,
    layer,
    codes,
    unitLayer,
    shading: unitShading(unitLayer, frame),
    names: regions.flatMap((region) => {
      const group = named.groups?.[region.code];
      return group?.name ? { ...region, text: group.name, colour: group.colour } : [];
    }),
    selection: mask,
    // One selected row would be lost among the faded ones.
    ringed: drawn([pinned ?? [], marked, selection?.length === 1 ? selection : []].flat()),
    nearest: pinned !== null && pinned === nearest[0] && drawn([pinned]).length ? drawn(nearest) : [],
  };
}

/** The part of a look that holds for any frame. @param {Required<Look>} look @returns {Required<Look>} */
export function withoutWeights(look) {
  const [points, units, prototypes] = [look.points, look.units, look.prototypes].map((layer) =>
    layer.usesWeights ? WITHHELD : layer,
  );
  return { ...look, points, units, prototypes, sheet: null };
}

/** The rows that a gesture takes. A class or a column is known even of rows that a frame leaves out. @param {Drawing} picture @param {Gesture} gesture */
export function rowsTaken({ scene, frame, places, codes, layer, shading }, gesture) {
  if ("isHeldOut" in gesture) return [...scene.rows.filter((_, i) => scene.is_held_out[i] === gesture.isHeldOut)];
  if ("group" in gesture) {
    const isOfTable = layer.source === "labels" || layer.source === "rows";
    const all = isOfTable ? pointCodes(layer, scene, frame, scene.rows.length) : codes;
    return [...scene.rows.filter((_, i) => all[i] === gesture.group)];
  }
  const units = new Set("units" in gesture ? gesture.units : []);
  if ("region" in gesture) shading?.values.forEach((code, unit) => code === gesture.region && units.add(unit));
  const isInside = "polygon" in gesture && insideOf(gesture.polygon);
  /** @param {number} i */
  const takes = (i) => (isInside ? isInside(places.x[i], places.y[i]) : units.has(frame.units[i]));
  return [...scene.rows.subarray(0, places.x.length).filter((_, i) => takes(i))];
}

const indexOf = onceEach((/** @type {Uint32Array} */ rows) => {
  const index = new Int32Array(rows.reduce((a, b) => Math.max(a, b), 0) + 1).fill(-1);
  rows.forEach((row, i) => (index[row] = i));
  return index;
});

/** Row numbers as positions in a scene. Rows that are not drawn have none. @param {Ground} scene @param {number[]} numbers */
export function positionsOf({ rows }, numbers) {
  if (!numbers.length) return [];
  const index = indexOf(rows);
  return numbers.map((row) => index[row]).filter((i) => i >= 0);
}
