// Joins a frame, its layers and the marked rows into one picture. Nothing here knows of runs or of Dash.

import { pointCodes, unitShading } from "./layers.js";

/** @typedef {Pick<Layers, "show" | "points" | "units" | "prototypes" | "nearest"> & {sheet: HTMLImageElement | null}} Look */
/** @typedef {{selection: number[] | null, marked: number[], pinned: number | null}} Marks Row numbers. */

/** @type {Layer} */
const WITHHELD = { source: null, note: "What comes from the prototypes is drawn when the map stands still." };

/** @param {Pick<Picture, "scene" | "frame" | "places">} map @param {Look} look @param {Marks} marks @returns {Picture} */
export function pictureOf({ scene, frame, places }, look, { selection, marked, pinned }) {
  /** @param {number[]} rows */
  const drawn = (rows) => positionsOf(scene, rows).filter((i) => i < places.x.length);
  return {
    scene,
    frame,
    places,
    show: look.show === "pictures" && !look.sheet ? "auto" : look.show,
    sheet: look.sheet,
    isInk: look.prototypes.isInk ?? false,
    layer: look.points,
    codes: pointCodes(look.points, scene, frame),
    unitLayer: look.units,
    shading: unitShading(look.units, frame),
    selection: selection && new Set(drawn(selection)),
    ringed: drawn(pinned === null ? marked : [pinned, ...marked]),
    nearest: pinned !== null && pinned === look.nearest[0] && drawn([pinned]).length ? drawn(look.nearest) : [],
  };
}

/** The part of a look that holds for any frame. @param {Look} look @returns {Look} */
export function withoutWeights(look) {
  const [points, units, prototypes] = [look.points, look.units, look.prototypes].map((layer) =>
    layer.usesWeights ? WITHHELD : layer,
  );
  return { ...look, points, units, prototypes, sheet: null };
}

/** @type {WeakMap<Scene, Map<number, number>>} */
const indexes = new WeakMap();

/** Row numbers as positions in a scene. Rows that are not drawn have none. @param {Scene} scene @param {number[]} rows */
function positionsOf(scene, rows) {
  if (rows.length && !indexes.has(scene)) indexes.set(scene, new Map(Array.from(scene.rows, (row, i) => [row, i])));
  return rows.flatMap((row) => indexes.get(scene)?.get(row) ?? []);
}
