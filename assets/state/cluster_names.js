// The names that a person gives to clusters. The view holds each as `name-ROW`, for the cluster that has that row,
// so a link carries them. The server keeps the person's own for when they come back to the same rows.

import { post, toast } from "../shared/dom.js";
import { currentView, updateView } from "./view.js";

const events = new EventTarget();
/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** When stored names have arrived. @param {() => void} listener @param {AbortSignal} signal */
export const onClusterNames = (listener, signal) => events.addEventListener("names", listener, { signal });

/** A link's own names stand, and so do those of a lesson or a presenter. @param {AbortSignal} signal */
export async function restoreClusterNames(signal) {
  const { data, only, lesson, follow } = currentView();
  if (lesson || follow || clusterNames().length) return;
  await saving;
  const names = await post("api/cluster-names", JSON.stringify({ data, only })).catch(() => ({}));
  if (signal.aborted || clusterNames().length || !Object.keys(names).length) return;
  updateView(inView(names));
  events.dispatchEvent(new Event("names"));
}

/** @param {Record<number, string | null>} names */
const inView = (names) => Object.fromEntries(Object.entries(names).map(([row, name]) => [`name-${Number(row) + 1}`, name]));

/** @returns {[row: number, name: string][]} */
export function clusterNames() {
  return Object.entries(currentView()).flatMap(([key, name = ""]) => (/^name-\d+$/.test(key) ? [[Number(key.slice(5)) - 1, name]] : []));
}

/** An empty name gives the cluster its number back. @param {Drawing} picture @param {Layer} clusters @param {number} code @param {string} name */
export function renameCluster({ scene, frame, places: { x, y } }, { values = [] }, code, name) {
  const members = [...x.keys()].filter((i) => values[frame.units[i]] === code);
  if (!members.length) return;
  // The row in its middle is the likeliest to stay in it.
  const [midX, midY] = [x, y].map((axis) => members.reduce((sum, i) => sum + axis[i], 0) / members.length);
  const middle = members.reduce((a, b) => (Math.hypot(x[a] - midX, y[a] - midY) <= Math.hypot(x[b] - midX, y[b] - midY) ? a : b));
  const rows = new Set(members.map((i) => scene.rows[i]));
  const replaced = clusterNames().filter(([row]) => rows.has(row)).map(([row]) => [row, null]);
  const names = { ...Object.fromEntries(replaced), [scene.rows[middle]]: name.trim() };
  const body = JSON.stringify({ data: currentView().data, only: currentView().only, names });
  updateView(inView(names));
  saving = saving.then(() => post("api/cluster-names", body)).catch((error) => toast(error.message));
}
