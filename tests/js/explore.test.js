import assert from "node:assert/strict";
import { test } from "node:test";

import { isOnShow } from "../../assets/explore/shown_frame.js";
import { between } from "../../assets/explore/scrub.js";
import { regionsOf, withoutOverlap } from "../../assets/map/names.js";
import { binRows } from "../../assets/map/paint_rows.js";
import { pictureOf, rowsTaken, withoutWeights } from "../../assets/map/picture.js";
import { rowSummary } from "../../assets/map/row_summary.js";
import { Viewport } from "../../assets/map/viewport.js";

// Three rows of ten are in this frame; row 9 is drawn only on the finished map.
const scene = { rows: Uint32Array.of(7, 2, 5, 9), labels: Int16Array.of(0, 1, -1, 1), extent: [[0, 0], [3, 2]] };
const frame = { units: Uint16Array.of(0, 2, 2), predicted: Int16Array.of(0, 0, 1) };
const places = { x: Float32Array.of(0, 2, 2.2), y: Float32Array.of(0, 0, 1) };
const none = { source: null };
const marks = { selection: null, marked: [], pinned: null };
const lookOf = (points) => ({ points, units: none, prototypes: none, nearest: [2, 9, 5], sheet: null });
const picture = (points, more) => pictureOf({ scene, frame, places }, lookOf(points), { ...marks, ...more });

test("a gesture takes the rows that are drawn there", () => {
  const drawn = picture({ source: "correct" });
  assert.deepEqual(rowsTaken(drawn, { polygon: [[1, -1], [3, -1], [3, 0.5], [1, 0.5]] }), [2]);
  assert.deepEqual(rowsTaken(drawn, { units: [2] }), [2, 5]);
  assert.deepEqual([0, 1, -1].map((group) => rowsTaken(drawn, { group })), [[7], [2], [5]]);
});

test("on an earlier frame only a class or a column reaches rows that are not drawn", () => {
  assert.deepEqual(rowsTaken(picture({ source: "labels" }), { group: 1 }), [2, 9]);
  assert.deepEqual(rowsTaken(picture({ source: "predicted" }), { group: 1 }), [5]);
});

test("a cluster's name goes with its row, whatever the cluster's number", () => {
  const groups = ["a", "b"].map((name) => ({ name, colour: "" }));
  const names = (values) => picture({ source: "units", values, groups, isClusters: true }, { clusterNames: [[5, "mine"]] }).layer.groups.map((g) => g.name);
  assert.deepEqual([names([0, 0, 1]), names([1, 1, 0])], [["a", "mine"], ["mine", "b"]]);
});

test("only rows of the frame are marked", () => {
  const { selection, ringed, nearest } = picture(none, { selection: [0, 5, 9], marked: [9, 7], pinned: 2 });
  assert.deepEqual([[...selection], ringed, nearest], [[0, 0, 1], [1, 0], [1, 2]]);
  assert.deepEqual(picture(none, { pinned: 5 }).nearest, []);
});

test("without its weights a look keeps only what any frame has", () => {
  assert.equal(withoutWeights(lookOf({ source: "units", usesWeights: true })).points.source, null);
  assert.equal(withoutWeights(lookOf({ source: "labels" })).points.source, "labels");
});

test("an answer is on show only for its own run and frame", () => {
  const resting = { run: { id: "a" }, isPlaying: false, isLive: false, index: 3 };
  const shown = { run: "a", frame: 3, isLive: false };
  assert.ok(isOnShow(shown, resting));
  for (const other of [{ run: "b" }, { frame: 4 }, { isLive: true }]) assert.ok(!isOnShow({ ...shown, ...other }, resting));
  assert.ok(!isOnShow({ ...shown, isLive: true }, { ...resting, isPlaying: true }));
  assert.ok(isOnShow({ ...shown, isLive: true }, { ...resting, isPlaying: true, isLive: true }));
});

test("between two stops the points are part of the way, and the run is the nearer one", () => {
  const stop = (kappa, x) => ({ kappa, run: `at ${kappa}`, places: { x: Float32Array.of(x), y: Float32Array.of(0) } });
  const stops = [stop(0, 0), stop(0.5, 4), stop(1, 12)];
  const found = [0, 0.125, 0.875, 1].map((kappa) => between(stops, kappa, scene));
  assert.deepEqual(found.map(({ places, run }) => [places.x[0], run]), [[0, "at 0"], [1, "at 0"], [10, "at 1"], [12, "at 1"]]);
});

const wide = new Viewport({ x: [0, 4], y: [2, 0] }, 410, 310);

test("pointing always finds a row, and a tap only within reach", () => {
  assert.equal(wide.nearest(places, wide.toPixel(2.1, 0.7)), 2);
  assert.equal(wide.nearest(places, wide.toPixel(0.9, 0)), 0);
  assert.equal(wide.nearest(places, wide.toPixel(0.9, 0), 50), null);
});

test("a zoom keeps the place under the pointer", () => {
  const zoomed = new Viewport(wide.moved(2, [105, 55]), 410, 310);
  assert.deepEqual([...zoomed.toPixel(...wide.toPlace(105, 55)), zoomed.xScale].map(Math.round), [105, 55, 200]);
});

const spread = (count, step, from, width) => Array.from({ length: count }, (_, i) => from + ((i * step) % 1) * width);

test("a density counts every row", () => {
  const many = { x: Float32Array.from(spread(50_000, 0.7549, 0, 4)), y: Float32Array.from(spread(50_000, 0.5698, 0, 2)) };
  const { sums } = binRows(wide, { scene, places: many, codes: new Int16Array(50_000) }, [[0, 0, 0], [2, 0, 0]], null);
  assert.deepEqual([3, 0].map((part) => sums.reduce((sum, value, i) => sum + (i % 4 === part ? value : 0), 0)), [50_000, 100_000]);
});

test("each island is named on itself, and mixed ground is not named", () => {
  const islands = [0, 4, 8].flatMap((left) => spread(200, 0.7549, left, 2));
  const rows = { x: Float32Array.from(islands), y: Float32Array.from(spread(600, 0.5698, 0, 2)) };
  const named = (code) => regionsOf(rows, islands.map(code), [[0, 0], [10, 5]]).map(({ code, x }) => [Math.round(x), code]).sort();
  assert.deepEqual(named((x) => Number(x > 3 && x < 7)), [[1, 0], [5, 1], [9, 0]]);
  assert.deepEqual(named((_, i) => i % 5), []);
});

test("names move apart, stay in the frame, and give way when there is no room", () => {
  const box = { left: 5, top: 30, width: 80, height: 20 };
  assert.deepEqual(withoutOverlap(Array(5).fill(box), 80, 60).map(({ left, top }) => [left, top]), [[40, 30], [40, 10], [40, 50]]);
});

test("a row is told by its class or, for a number, in the label's units", () => {
  const ground = { ...scene, is_held_out: Uint8Array.of(0, 1, 0, 0) };
  assert.equal(rowSummary({ scene: ground, frame }, 1, ["a", "b"]), "Row 3 · b · predicted a · held-out");
  const numeric = { scene: { ...ground, numbers: Float32Array.of(2573.3, 0, NaN) }, frame: { ...frame, predicted_numbers: Float32Array.of(25801.6, 0, 0.123456) } };
  assert.equal(rowSummary(numeric, 0, ["a", "b"]), "Row 8 · actual 2,573.3 · predicted 25,802 · residual −23,228");
  assert.equal(rowSummary(numeric, 2, ["a", "b"]), "Row 6 · predicted 0.1235");
});

test("a name steps aside from an island that it would hide, but not from a large region", () => {
  const [name, island] = [{ left: 50, top: 50, width: 30, height: 10 }, Array(10).fill([50, 50])];
  assert.equal(withoutOverlap([{ ...name, size: 10 }], 100, 100, island)[0].top, 40);
  assert.equal(withoutOverlap([{ ...name, size: 100 }], 100, 100, island)[0].top, 50);
});
