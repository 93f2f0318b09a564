// The names that a person gives to clusters. The view holds each as `name-ROW`, for the cluster that has that row.

import { currentView, updateView } from "./view.js";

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
  const replaced = clusterNames().filter(([row]) => rows.has(row)).map(([row]) => [`name-${row + 1}`, null]);
  updateView({ ...Object.fromEntries(replaced), [`name-${scene.rows[middle] + 1}`]: name.trim() });
}
