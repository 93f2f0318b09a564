import assert from "node:assert/strict";
import { test } from "node:test";

import { isOnShow } from "../../assets/explore/moments.js";
import { between } from "../../assets/explore/scrub.js";
import { reachesUndrawnRows, rowsTaken } from "../../assets/explore/selecting.js";
import { nearestRow } from "../../assets/map/geometry.js";
import { pictureOf, withoutWeights } from "../../assets/map/picture.js";

// Three rows of ten are in this frame; row 9 is drawn only on the finished map.
const scene = { rows: Uint32Array.of(7, 2, 5, 9), labels: Int16Array.of(0, 1, -1, 1), row_count: 10 };
const frame = { units: Uint16Array.of(0, 2, 2), predicted: Int16Array.of(0, 0, 1) };
const places = { x: Float32Array.of(0, 2, 2.2), y: Float32Array.of(0, 0, 1) };
const none = { source: null };
const marks = { selection: null, marked: [], pinned: null };
const lookOf = (points) => ({ show: "auto", points, units: none, prototypes: none, nearest: [2, 9, 5], sheet: null });
const picture = (points, more) => pictureOf({ scene, frame, places }, lookOf(points), { ...marks, ...more });

test("a gesture takes the rows that are drawn there", () => {
  const drawn = picture({ source: "correct" });
  assert.deepEqual(rowsTaken(drawn, { polygon: [[1, -1], [3, -1], [3, 0.5], [1, 0.5]] }), [2]);
  assert.deepEqual(rowsTaken(drawn, { units: [2] }), [2, 5]);
  assert.deepEqual([0, 1, -1].map((group) => rowsTaken(drawn, { group })), [[7], [2], [5]]);
});

test("on an earlier frame only a class or a column reaches rows that are not drawn", () => {
  assert.ok(reachesUndrawnRows(picture({ source: "labels" }), { group: 1 }, false));
  assert.ok(!reachesUndrawnRows(picture({ source: "predicted" }), { group: 1 }, false));
  assert.ok(!reachesUndrawnRows(picture({ source: "labels" }), { units: [0] }, false));
  assert.ok(reachesUndrawnRows(picture({ source: "labels" }), { units: [0] }, true));
});

test("only rows of the frame are marked", () => {
  const { selection, ringed, nearest } = picture(none, { selection: [0, 5, 9], marked: [9, 7], pinned: 2 });
  assert.deepEqual([[...selection], ringed, nearest], [[2], [1, 0], [1, 2]]);
  assert.deepEqual(picture(none, { pinned: 5 }).nearest, []);
});

test("without its weights a look keeps only what any frame has", () => {
  assert.equal(withoutWeights(lookOf({ source: "units", usesWeights: true })).points.source, null);
  assert.equal(withoutWeights(lookOf({ source: "labels" })).points.source, "labels");
});

test("an answer is on show only for its own run and frame", () => {
  const resting = { run: { id: "a" }, isPlaying: false, isLive: false, index: 3 };
  const moment = { run: "a", frame: 3, isLive: false };
  assert.ok(isOnShow(moment, resting));
  for (const other of [{ run: "b" }, { frame: 4 }, { isLive: true }]) assert.ok(!isOnShow({ ...moment, ...other }, resting));
  assert.ok(!isOnShow({ ...moment, isLive: true }, { ...resting, isPlaying: true }));
  assert.ok(isOnShow({ ...moment, isLive: true }, { ...resting, isPlaying: true, isLive: true }));
});

test("between two stops the points are part of the way, and the run is the nearer one", () => {
  const stop = (kappa, x) => ({ kappa, run: `at ${kappa}`, places: { x: Float32Array.of(x), y: Float32Array.of(0) } });
  const stops = [stop(0, 0), stop(0.5, 4), stop(1, 12)];
  const found = [0, 0.125, 0.875, 1].map((kappa) => between(stops, kappa, scene));
  assert.deepEqual(found.map(({ places, run }) => [places.x[0], run]), [[0, "at 0"], [1, "at 0"], [10, "at 1"], [12, "at 1"]]);
});

test("a tap finds the nearest row within reach", () => {
  assert.equal(nearestRow(places, [2.1, 0.7], 1), 2);
  assert.equal(nearestRow(places, [1, 0], 0.5), null);
});
